"""Measures of stories that need no model. A story is a list of sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from sacrebleu import BLEU

from ..analysis.lexicon import names_a_feeling
from ..errors import InputError
from ..networks.story.words import as_whole_word, ngrams, words

Stories = Sequence[Sequence[str]]
Storylines = Sequence[Sequence[str | None]]


def _slots(stories: Stories, storylines: Storylines) -> Iterator[tuple[str, str]]:
    """Each keyword with the sentence that should hold it; an empty one where the story is too short."""
    for story, storyline in zip(stories, storylines, strict=True):
        for index, keyword in enumerate(storyline):
            if keyword:
                yield story[index] if index < len(story) else "", keyword


def keywords_held(stories: Stories, storylines: Storylines) -> float:
    """The share of keywords that stand in their own sentence as whole words."""
    return fmean(bool(as_whole_word(keyword).search(sentence)) for sentence, keyword in _slots(stories, storylines))


def keywords_used(stories: Stories, storylines: Storylines) -> float:
    """The share of keywords that stand anywhere in their story as whole words."""
    return fmean(
        bool(as_whole_word(keyword).search(" ".join(story)))
        for story, storyline in zip(stories, storylines, strict=True)
        for keyword in storyline
        if keyword
    )


def storylines_followed(stories: Stories, storylines: Storylines) -> float:
    """The share of stories with one sentence a slot, each holding its keyword."""
    return fmean(
        len(story) == len(storyline) and (not any(storyline) or keywords_held([story], [storyline]) == 1)
        for story, storyline in zip(stories, storylines, strict=True)
    )


def keywords_last(stories: Stories, storylines: Storylines) -> float:
    """The share of keywords that are the last word of their sentence, where a forced one tends to land."""
    return fmean(
        any(not re.search(r"\w", sentence[found.end() :]) for found in as_whole_word(keyword).finditer(sentence))
        for sentence, keyword in _slots(stories, storylines)
    )


def repeating_stories(stories: Stories, size: int = 4) -> float:
    """The share of stories in which some run of `size` words occurs twice."""
    grams = (ngrams(words(" ".join(story)), size) for story in stories)
    return fmean(len(set(each)) < len(each) for each in grams)


def distinct_ngrams(stories: Stories, size: int = 2) -> float:
    """Different n-grams over all n-grams. It falls as the text grows, so compare equal numbers of stories."""
    grams = [gram for story in stories for gram in ngrams(words(" ".join(story)), size)]
    return len(set(grams)) / max(len(grams), 1)


def bleu(stories: Stories, references: Stories) -> float:
    """Corpus BLEU-4 from 0 to 100, by sacreBLEU's defaults, with one reference a story."""
    if len(stories) != len(references):
        raise InputError(f"There are {len(stories)} stories and {len(references)} references. Give one for each.")
    return BLEU().corpus_score(list(map(" ".join, stories)), [list(map(" ".join, references))]).score


def mean_sentence_words(stories: Stories) -> float:
    return fmean(len(words(sentence)) for story in stories for sentence in story)


def distinct_texts(texts: Sequence[str]) -> float:
    return len({tuple(words(text)) for text in texts}) / len(texts)


def naming_a_feeling(sentences: Iterable[str]) -> float:
    return fmean(map(names_a_feeling, sentences))
