"""Training the default writer further on a few hundred stories, with film plots' openings as a stand-in."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import typer
from common import print_table, random_storylines

from hf_storygen import pipeline, read_stories
from hf_storygen.bundled import DEFAULT_WRITER
from hf_storygen.evaluation.likelihood import perplexity
from hf_storygen.evaluation.metrics import mean_sentence_words, storylines_followed
from hf_storygen.networks.story.formats import prompt_for
from hf_storygen.networks.story.request import make_request


def main(training_plots: Path, test_plots: Path, count: int = 300, test_count: int = 64) -> None:
    """The plots go in whole, and training cuts them. The test openings are the first five sentences of other plots."""
    openings = (story.sentences[:5] for story in read_stories(test_plots) if len(story.sentences) >= 5)
    held_out = list(islice(openings, test_count))
    storylines = random_storylines(held_out)
    with tempfile.TemporaryDirectory() as folder:
        corpus, output = Path(folder, "plots.jsonl"), Path(folder, "mine")
        plots = islice(read_stories(training_plots), count)
        corpus.write_text("\n".join(json.dumps({"title": plot.title, "sentences": plot.sentences}) for plot in plots))
        started = time.perf_counter()
        arguments = ["train", DEFAULT_WRITER, "--data", corpus, "--from", DEFAULT_WRITER, "--output", output]
        subprocess.run([sys.executable, "-m", "hf_storygen", *arguments], check=True)
        print(f"Labelling and training took {(time.perf_counter() - started) / 60:.1f} minutes.")
        columns = {}
        for name, model in {"Before": DEFAULT_WRITER, "After": output}.items():
            write = pipeline("story-generation", model)
            stories = [story["sentences"] for story in write([{"storyline": each} for each in storylines], seed=0)]
            prompt = prompt_for(write.model, write.tokenizer)
            rows = [prompt.whole_story(make_request(), story)[:2] for story in held_out]
            columns[name] = {
                "Held-out perplexity": f"{perplexity(write.model, rows):.1f}",
                "Storylines followed": f"{storylines_followed(stories, storylines):.1%}",
                "Words a sentence": f"{mean_sentence_words(stories):.1f}",
            }
            print(f"{name}: {' '.join(stories[0])}")
    print_table(columns)


if __name__ == "__main__":
    typer.run(main)
