"""A happy and a sad ending for the first four sentences of human stories, under an independent judge."""

from pathlib import Path
from statistics import fmean

import transformers
import typer
from common import GPT2, first_stories, keep, print_table

from hf_storygen import load_writer, pipeline
from hf_storygen.bundled import DEFAULT_WRITER
from hf_storygen.evaluation import metrics
from hf_storygen.evaluation.likelihood import endings_that_fit

JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
VERDICT = {"happy": "POSITIVE", "sad": "NEGATIVE"}


def main(stories: Path, model: str = DEFAULT_WRITER, count: int = 500, save: Path | None = None) -> None:
    human = first_stories(stories, count)
    write = pipeline("story-generation", model)
    requests = [{"sentences": [*story[:4], None]} for story in human]
    results = {ending: write(requests, ending=ending, seed=0) for ending in VERDICT}
    keep(save, [story | {"ending": ending} for ending, found in results.items() for story in found])
    written = {ending: [story["sentences"] for story in found] for ending, found in results.items()}
    judge, gpt2 = transformers.pipeline("text-classification", JUDGE), load_writer(GPT2)
    columns = {}
    for name, each in ({"Human": human} | written).items():
        endings = [story[-1] for story in each]
        met = (
            fmean(found["label"] == VERDICT[name] for found in judge(endings, batch_size=32))
            if name in VERDICT
            else None
        )
        columns[name.capitalize()] = {
            "Met, by the judge": "" if met is None else f"{met:.1%}",
            "Names a feeling": f"{metrics.naming_a_feeling(endings):.1%}",
            "Distinct": f"{metrics.distinct_texts(endings):.1%}",
            "Likelier after its own beginning": f"{endings_that_fit(*gpt2, each):.1%}",
        }
    print_table(columns)


if __name__ == "__main__":
    typer.run(main)
