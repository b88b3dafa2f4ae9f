"""A story's storyline: the best word of each sentence by RAKE (Rose et al. 2010)."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import Any

from ..networks.story.words import WORD
from .lexicon import STOP_WORDS

_WORD_OR_MARK = re.compile(rf"\d+(?:[.,:]\d+)+\w*|{WORD.pattern}|\S")


@lru_cache(maxsize=50_000)
def _is_content(token: str) -> bool:
    return token[0].isalnum() and token.lower().replace("’", "'") not in STOP_WORDS


def phrases(sentence: str) -> list[list[str]]:
    """RAKE's candidates: the runs of words between stop words and punctuation, as written."""
    return [list(run) for content, run in groupby(_WORD_OR_MARK.findall(sentence), _is_content) if content]


def storyline(sentences: Sequence[str]) -> list[str]:
    """One lower-case word a sentence, by degree over frequency in the whole story.

    Ties go to a word that the storyline lacks so far, then to the longer one, then to the earlier one.
    A sentence of only stop words gives its longest word.
    """
    candidates = [phrases(sentence.lower()) for sentence in sentences]
    degree: dict[str, int] = {}
    frequency: dict[str, int] = {}
    for phrase in chain.from_iterable(candidates):
        for word in phrase:
            degree[word] = degree.get(word, 0) + len(phrase)
            frequency[word] = frequency.get(word, 0) + 1
    keywords: list[str] = []
    used: set[str] = set()

    def rank(word: str) -> tuple[float, bool, int]:
        return degree.get(word, 0) / frequency.get(word, 1), word not in used, len(word)

    for sentence, each in zip(sentences, candidates, strict=True):
        choices = chain.from_iterable(each) if each else WORD.findall(sentence.lower()) or sentence.split()
        keywords.append(max(choices, key=rank))
        used.add(keywords[-1])
    return keywords


class StorylineAnalyzer:
    fingerprint = "rake-1 " + " ".join(sorted(STOP_WORDS))

    @property
    def features(self) -> dict[str, Any]:
        from datasets import List, Value

        return {"storyline": List(Value("string"))}

    def __call__(self, stories: Sequence[Sequence[str]]) -> dict[str, list[Any]]:
        return {"storyline": [storyline(story) for story in stories]}
