"""Decoding settings, and drawing from a distribution under them."""

import math
import random
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import accumulate, takewhile
from typing import TypeVar

from .request import RequestError

Choice = TypeVar("Choice")

MAX_STORIES = 1000


@dataclass(frozen=True)
class Settings:
    # A high temperature for variety, with `min_p` to cut the tail where slips of grammar come from.
    temperature: float = 1.3  # 0 is greedy
    top_p: float = 0.95
    top_k: int = 200
    min_p: float = 0.09  # of the likeliest token's probability, after the temperature
    no_repeat_ngram_size: int = 4  # in words; 0 switches the guard off
    guarantee: bool = True  # off, keywords are only asked for
    choose_ending: bool = True  # off, an ending is only asked for
    candidates: int = 4  # drawn at a time for a sentence that is chosen among several
    drafts: int = 6  # whole stories to choose among, when a trained writer must lead up to an ending
    max_sentence_tokens: int = 60  # besides the keyword's
    max_new_tokens: int | None = None  # shared evenly among the free sentences
    batch_size: int = 64

    def __post_init__(self) -> None:
        ranges = {
            "temperature": (0, 100),
            "top_p": (0, 1),
            "min_p": (0, 1),
            "top_k": (1, 1_000_000),
            "no_repeat_ngram_size": (0, 100),
            "drafts": (1, 256),
            "candidates": (1, 256),
            "max_sentence_tokens": (8, 1000),
            "max_new_tokens": (1, 1_000_000),
            "batch_size": (1, 4096),
        }
        for field in fields(self):
            if field.name in ranges and (getattr(self, field.name) is not None or field.default is not None):
                check_number(field.name, getattr(self, field.name), *ranges[field.name], whole=field.type is not float)


SETTINGS = tuple(field.name for field in fields(Settings))


def check_number(name: str, value: object, low: float, high: float, *, whole: bool = True) -> None:
    if not isinstance(value, int | float) or (whole and not isinstance(value, int)) or not low <= value <= high:
        raise RequestError(f"`{name}` is {value!r}. Give a {'whole ' if whole else ''}number from {low} to {high}.")


def draws(log_weights: list[float], choices: list[Choice], settings: Settings, rng: random.Random) -> Iterator[Choice]:
    """Samples without replacement, so that the caller can take the first one that it allows.

    The lists are in order of falling weight, and are used up.
    """
    while choices and (top := log_weights[0]) > -math.inf:
        index = 0
        if settings.temperature > 0:
            weights = (math.exp((weight - top) / settings.temperature) for weight in log_weights)
            totals = list(accumulate(takewhile(lambda weight: weight >= settings.min_p, weights)))
            size = 1 + bisect_left(totals, settings.top_p * totals[-1])
            index = rng.choices(range(size), cum_weights=totals[:size])[0]
        del log_weights[index]
        yield choices.pop(index)
