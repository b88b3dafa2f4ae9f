"""Stories with ending labels, in the one split that every classifier is trained and measured on."""

import csv
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files

from ..errors import InputError
from .story import Story, story_key

_TEST_SHARE, _VALIDATION_SHARE = 1 / 6, 1 / 15


def model_labels() -> dict[str, str]:
    """The project's model-made labels for ROCStories, by `story_key`."""
    return dict(csv.reader(files(__package__).joinpath("valence_labels.csv").read_text("utf-8").splitlines()[1:]))


def valence_splits(stories: Iterable[Story]) -> dict[str, list[Story]]:
    """The stories that bring a label or have a model label. A story's text alone decides its split."""
    known = model_labels()
    labelled = {}
    for story in stories:
        key = story_key(story.sentences)
        if valence := story.valence or known.get(key):
            labelled[key] = replace(story, valence=valence)
    splits: dict[str, list[Story]] = {"train": [], "validation": [], "test": []}
    for key, story in sorted(labelled.items()):
        place = int(key, 16) / 16 ** len(key)
        split = "test" if place < _TEST_SHARE else "validation" if place < _TEST_SHARE + _VALIDATION_SHARE else "train"
        splits[split].append(story)
    if not all(splits.values()):
        raise InputError(
            f"Only {len(labelled)} stories have an ending label, too few to split. Give ROCStories' training file, "
            "or more stories with a `valence` column of happyEnding, sadEnding or cannotTell."
        )
    return splits
