"""A story, as every reader yields it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

VALENCES = ("happyEnding", "sadEnding", "cannotTell")
ENDING_OF_VALENCE = dict(zip(VALENCES, ("happy", "sad", "neutral"), strict=True))


@dataclass(frozen=True, slots=True)
class Story:
    sentences: list[str]
    title: str | None = None
    valence: str | None = None  # a label that came with the story
    wrong_ending: str | None = None  # Story Cloze only
    split: str | None = None  # the split that its file or data set is named as
    storyline: list[str | None] | None = None  # what its writer was asked for, as `write --json` records it
    ending: str | None = None  # likewise
    genres: list[str] | None = None  # None if its file tells no genres


def story_key(sentences: Sequence[str]) -> str:
    """A hash of the text that ignores case, spacing and punctuation, so that copies of a story match."""
    letters = re.sub(r"\W+", "", "".join(sentences).casefold())
    return hashlib.sha256(letters.encode()).hexdigest()[:16]
