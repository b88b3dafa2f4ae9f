"""Test stories and storylines for the benchmarks."""

import json
import random
from itertools import islice
from pathlib import Path

from hf_storygen import read_stories
from hf_storygen.analysis.storyline import phrases, storyline
from hf_storygen.networks.story.words import as_whole_word

GPT2 = "openai-community/gpt2"


def first_stories(path: Path, count: int, sentences: int = 5) -> list[list[str]]:
    """Other lengths than five are made by running the stories together and cutting anew."""
    stream = (sentence for story in read_stories(path) for sentence in story.sentences)
    stories = [list(islice(stream, sentences)) for _ in range(count)]
    if len(stories[-1]) < sentences:
        raise SystemExit(f"{path} is too short for {count} stories of {sentences} sentences.")
    return stories


def random_storylines(stories: list[list[str]]) -> list[list[str]]:
    """A content word drawn from each sentence, in lower case."""
    rng = random.Random(0)

    def draw(sentence: str, fallback: str) -> str:
        content = [word for phrase in phrases(sentence) for word in phrase if as_whole_word(word).search(sentence)]
        return rng.choice(content or [fallback]).lower()

    return [list(map(draw, story, storyline(story))) for story in stories]


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for measure in next(iter(columns.values())):
        print(f"| {measure} | " + " | ".join(column[measure] for column in columns.values()) + " |")


def keep(path: Path | None, records: list[dict]) -> None:
    if path:
        path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
