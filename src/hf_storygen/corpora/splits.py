"""Stories to train, validation and test."""

import logging
from collections.abc import Iterable

from ..errors import InputError
from .story import Story, story_key

logger = logging.getLogger(__name__)

MIN_STORIES = 3
_HELD_OUT_SHARE = {"validation": 0.10, "test": 0.05}
_MAX_HELD_OUT = 1871  # the size of each Story Cloze set


def split_stories(stories: Iterable[Story]) -> dict[str, list[Story]]:
    held = list(stories)
    return {split: [held[place] for place in places] for split, places in split_places(held).items()}


def split_places(stories: Iterable[Story]) -> dict[str, list[int]]:
    """Files named as validation or test stay so, which makes the paper's splits from ROCStories and Story Cloze.

    A split that no file supplies is taken from the training stories by a hash of their text.
    No story is in training twice, or both there and held out.
    """
    named: dict[str, list[int]] = {"train": [], "validation": [], "test": []}
    keys: list[str] = []
    for story in stories:
        named[story.split or "train"].append(len(keys))
        keys.append(story_key(story.sentences))
    if not named["train"]:  # the names mean nothing then, as in a lone `my_test_stories.csv`
        named = {"train": named["validation"] + named["test"], "validation": [], "test": []}
    held_out = {keys[place] for place in named["validation"] + named["test"]}
    train: dict[str, int] = {}
    for place in named["train"]:
        if keys[place] not in held_out:
            train.setdefault(keys[place], place)
    if copies := len(named["train"]) - len(train):
        logger.warning("Left %d stories out of training, as copies of other stories.", copies)
    if len(train) < MIN_STORIES:
        raise InputError(f"Only {len(train)} different stories are there to train on. Give at least {MIN_STORIES}.")
    keys = sorted(train, reverse=True)
    for split, share in _HELD_OUT_SHARE.items():
        if not named[split]:
            count = min(max(round(share * len(named["train"])), 1), _MAX_HELD_OUT, len(keys) // 2)
            named[split] = [train.pop(keys.pop()) for _ in range(count)]
    return named | {"train": list(train.values())}
