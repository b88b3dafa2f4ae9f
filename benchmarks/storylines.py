"""Stories written to the storylines of human stories, beside those stories."""

from pathlib import Path

import typer
from common import GPT2, first_stories, keep, print_table, random_storylines

from hf_storygen import load_writer, pipeline
from hf_storygen.bundled import DEFAULT_WRITER
from hf_storygen.evaluation import metrics
from hf_storygen.evaluation.likelihood import corpus_perplexity


def main(
    stories: Path,
    model: str = DEFAULT_WRITER,
    count: int = 500,
    sentences: int = 5,
    unforced: bool = True,
    save: Path | None = None,
) -> None:
    human = first_stories(stories, count, sentences)
    storylines = random_storylines(human)
    requests = [{"storyline": storyline, "sentences": sentences} for storyline in storylines]
    write = pipeline("story-generation", model)
    results = {model: write(requests, seed=0)}
    keep(save, results[model])
    if unforced:
        results["Guarantee off"] = write(requests, seed=0, guarantee=False)
    written = {name: [story["sentences"] for story in found] for name, found in results.items()}
    gpt2 = load_writer(GPT2)
    print_table(
        {
            name: {
                "Storylines followed": f"{metrics.storylines_followed(each, storylines):.1%}",
                "Sentences with their keyword": f"{metrics.keywords_held(each, storylines):.1%}",
                "GPT-2 perplexity": f"{corpus_perplexity(*gpt2, [' '.join(story) for story in each]):.1f}",
                "Keyword ends its sentence": f"{metrics.keywords_last(each, storylines):.1%}",
                "Stories that repeat a 4-gram": f"{metrics.repeating_stories(each):.1%}",
                "Words a sentence": f"{metrics.mean_sentence_words(each):.2f}",
                "Distinct bigrams": f"{metrics.distinct_ngrams(each):.1%}",
            }
            for name, each in ({"Human": human} | written).items()
        }
    )


if __name__ == "__main__":
    typer.run(main)
