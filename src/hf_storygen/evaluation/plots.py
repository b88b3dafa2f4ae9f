"""Measures of plots and of the plot model's parts."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch

from ..errors import InputError
from ..networks.plot.events import MAX_CAST
from ..networks.plot.skipping import SkippingRNN
from ..networks.plot.tokenizer import FIRST_PERSON_ID

_CHOICES = 5

EventIds = Sequence[Sequence[int]]


def distinct_share(plots: torch.Tensor) -> float:
    return len(plots.unique(dim=0)) / len(plots)


def perplexities(model: Any, plots: torch.Tensor) -> dict[str, float]:
    if not len(plots):
        raise InputError("No test plot has ten events. Give longer plots.")
    losses = {"Word chain": model.chain(plots).loss, "Succession model": model(plots).loss}
    return {name: math.exp(loss) for name, loss in losses.items()}


@torch.no_grad()
def summary_measures(model: SkippingRNN, stories: Sequence[EventIds], seed: int = 0) -> dict[str, dict[str, float]]:
    """For the network's picks, evenly spaced ones and random ones.

    One measure is Sigurdsson et al.'s: how often the network tells the next pick from four other events of the story.
    That favours its own picks, so the other asks no model: how many picks involve the most mentioned person.
    """
    size, rng = model.config.summary_events, random.Random(seed)
    stories = [story for story in stories if len(story) >= size + _CHOICES]
    pickers = {
        "Skipping RNN": model.summarise(stories, seed=seed),
        "Evenly spaced": [[len(story) * (2 * part + 1) // (2 * size) for part in range(size)] for story in stories],
        "Random": [sorted(rng.sample(range(len(story)), size)) for story in stories],
    }

    def finds_next(story: EventIds, picks: list[int], known: int) -> bool:
        others = rng.sample([place for place in range(len(story)) if place not in picks], _CHOICES - 1)
        events = torch.tensor(story)
        scores = model.next_scores(events[None, picks[:known]], events[None, [*others, picks[known]]])
        return int(scores.argmax()) == _CHOICES - 1

    def main_character(story: EventIds) -> int | None:
        people = Counter(word for event in story for word in event if 0 <= word - FIRST_PERSON_ID < MAX_CAST)
        return max(people, key=people.__getitem__, default=None)

    measures = {}
    for name, summaries in pickers.items():
        pairs = list(zip(stories, summaries, strict=True))
        measures[name] = {
            "next_pick": fmean(finds_next(story, picks, known) for story, picks in pairs for known in range(1, size)),
            "main_character": fmean(main_character(story) in story[place] for story, picks in pairs for place in picks),
        }
    return measures
