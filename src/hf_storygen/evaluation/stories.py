"""The measures of stories that are already written, in the groups that reports and `evaluate` modules share."""

from collections.abc import Sequence

from . import metrics
from .judge import Judge
from .metrics import Stories, Storylines

Measures = dict[str, float]


def variety(stories: Stories) -> Measures:
    return {
        "repeat_a_4gram": metrics.repeating_stories(stories),
        **{f"distinct_{size}grams": metrics.distinct_ngrams(stories, size) for size in (1, 2, 3)},
        "distinct_stories": metrics.distinct_texts([" ".join(story) for story in stories]),
        "words_a_sentence": metrics.mean_sentence_words(stories),
    }


def storyline_faithfulness(stories: Stories, storylines: Sequence[Sequence[str | None] | None]) -> Measures:
    """Over the stories that were asked for a keyword."""
    pairs = [(story, each) for story, each in zip(stories, storylines, strict=True) if each and any(each)]
    if not pairs:
        return {}
    asked: tuple[Stories, Storylines] = [story for story, _ in pairs], [each for _, each in pairs]
    return {
        "storylines_followed": metrics.storylines_followed(*asked),
        "keywords_in_their_sentence": metrics.keywords_held(*asked),
        "keywords_used": metrics.keywords_used(*asked),
    }


def of_storyline_stories(stories: Stories, storylines: Storylines, human: Stories) -> Measures:
    return storyline_faithfulness(stories, storylines) | variety(stories) | {"bleu": metrics.bleu(stories, human)}


def of_endings(stories: Stories, endings: Sequence[str], human: Stories, judge: Judge) -> Measures:
    """Of the last sentences alone, since the rest was given."""
    last = [story[-1] for story in stories]
    return judge.endings_met(stories, endings) | {
        "distinct_endings": metrics.distinct_texts(last),
        "name_a_feeling": metrics.naming_a_feeling(last),
        "bleu": metrics.bleu([story[-1:] for story in stories], [story[-1:] for story in human]),
    }
