"""The request that a training story answers: its own controls, varied and dropped at random."""

import random
from collections.abc import Mapping
from typing import Any

from ..analysis.lexicon import names_a_feeling
from ..analysis.storyline import phrases
from ..corpora.story import ENDING_OF_VALENCE, VALENCES
from ..networks.story.request import MAX_KEYWORD_CHARACTERS, Request
from ..networks.story.words import as_whole_word, words

_NAMED_FEELING = 0.35  # so that "sad" does not come to mean "He was sad."


def random_request(story: Mapping[str, Any], rng: random.Random) -> Request:
    sentences = story["sentences"]
    keywords = varied_keywords(story, rng.choices([1.0, 0.5, 0.0], weights=[55, 25, 20])[0], rng)
    title = story["title"] if rng.random() < 0.3 else None
    if title and title.islower() and rng.random() < 0.5:
        title = title.title()
    return Request(tuple(keywords), _fixed(sentences, rng), clear_ending(story, rng, _NAMED_FEELING), title)


def varied_keywords(story: Mapping[str, Any], share_of_slots: float, rng: random.Random) -> list[str | None]:
    return [
        _keyword(sentence, rake_word, rng) if rng.random() < share_of_slots else None
        for sentence, rake_word in zip(story["sentences"], story["storyline"], strict=True)
    ]


def _keyword(sentence: str, rake_word: str, rng: random.Random) -> str | None:
    """Users pick names, nouns and phrases that RAKE would not, and type them in either case."""
    content = [word for phrase in phrases(sentence) for word in phrase]
    kind = rng.choices(["rake", "content", "span"], weights=[25, 63, 12])[0]
    if kind == "content" and content:
        keyword = rng.choice(content)
    elif kind == "span":
        runs = [phrase for phrase in phrases(sentence) if len(phrase) > 1]
        run = rng.choice(runs) if runs and rng.random() < 0.6 else sentence.split()
        length = min(rng.choice([1, 2, 2, 2, 3, 3, 4]), len(run))
        start = rng.randrange(len(run) - length + 1)
        keyword = " ".join(run[start : start + length]).strip('.,!?;:"()')
    else:
        keyword = rake_word
    if not keyword or len(keyword) > MAX_KEYWORD_CHARACTERS:
        return None
    if keyword.lower() not in words(sentence) and not as_whole_word(keyword).search(sentence):  # the first is quicker
        return None
    return keyword.lower() if rng.random() < 0.6 else keyword


def clear_ending(story: Mapping[str, Any], rng: random.Random, named_feeling: float = 1.0) -> str | None:
    """Kept mostly where the analyzer is sure of it, and `named_feeling` times as often if it names a feeling."""
    valence = VALENCES[story["valence"]]
    keep = 0.85 * story["valence_scores"][story["valence"]] ** (2 if valence == "cannotTell" else 8)
    if names_a_feeling(story["sentences"][-1]):
        keep *= named_feeling
    return ENDING_OF_VALENCE[valence] if rng.random() < keep else None


def _fixed(sentences: list[str], rng: random.Random) -> tuple[str | None, ...]:
    """Now and then a later sentence is known in advance, as when one is rewritten or the last is given."""
    fixed: list[str | None] = [None] * len(sentences)
    if len(sentences) > 1 and rng.random() < 0.14:
        known = rng.randrange(1, len(sentences))
        fixed[known] = sentences[known]
        if rng.random() < 0.25 and known > 2:  # the free run starts after a given first sentence
            fixed[0] = sentences[0]
    return tuple(fixed)
