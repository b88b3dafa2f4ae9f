"""Stories with ending labels, in the splits that every classifier is trained and measured on."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files

from ..errors import InputError
from .story import Story, story_key

FOLDS = 5
_TEST_SHARE, _VALIDATION_SHARE = 1 / 6, 1 / 15


def model_labels(random_only: bool = False) -> dict[str, str]:
    """The project's model-made labels for ROCStories, by `story_key`. Some stories were picked for being hard."""
    rows = csv.reader(files(__package__).joinpath("valence_labels.csv").read_text("utf-8").splitlines()[1:])
    return {key: label for key, label, drawn in rows if drawn == "random" or not random_only}


def labelled_stories(stories: Iterable[Story], random_only: bool = False) -> dict[str, Story]:
    """By `story_key`, the stories that bring a label or have a model label."""
    known = model_labels(random_only)
    keyed = ((story_key(story.sentences), story) for story in stories)
    return {key: replace(story, valence=label) for key, story in keyed if (label := story.valence or known.get(key))}


def valence_splits(stories: Iterable[Story], fold: int | None = None) -> dict[str, list[Story]]:
    """A story's text alone decides its split. A `fold` of cross-validation tests on its own fifth of the stories."""
    labelled = labelled_stories(stories, random_only=fold is not None)
    start, share = (0, _TEST_SHARE) if fold is None else (fold / FOLDS, 1 / FOLDS)
    splits: dict[str, list[Story]] = {"train": [], "validation": [], "test": []}
    for key, story in sorted(labelled.items()):
        place = (int(key, 16) / 16 ** len(key) - start) % 1
        splits["test" if place < share else "validation" if place < share + _VALIDATION_SHARE else "train"].append(
            story
        )
    if not all(splits.values()):
        raise InputError(
            f"Only {len(labelled)} stories have an ending label, too few to split. Give ROCStories' training file, "
            "or more stories with a `valence` column of happyEnding, sadEnding or cannotTell."
        )
    return splits
