"""What a model adds to the training loop: its examples, its batches, its loss and how it is saved."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import torch

from ..networks.story.batching import pad
from .recipe import Recipe

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Example:
    input_ids: list[int]
    labels: list[Any]  # the tokens that a language model should write, or a classifier's probabilities

    @property
    def length(self) -> int:
        """What batches are sorted and filled by."""
        return len(self.input_ids)


class Task(Protocol):
    model: torch.nn.Module  # maps a batch to sums over it: "loss", "count" (of targets) and any other measures
    fingerprint: str  # changes with the data

    def examples(self, split: str, rng: random.Random) -> Sequence[Example]:
        """Asked for again in each epoch, so that a task can vary them."""

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]: ...

    def report(self, means: dict[str, float]) -> dict[str, float]:
        """Validation measures from the means per target. The lowest "error" marks the best checkpoint."""

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the model, and return the settings that loading it needs."""


def padded_fields(examples: Sequence[Example], **fillers: int) -> dict[str, torch.Tensor]:
    return {
        name: pad([getattr(example, name) for example in examples], filler)["input_ids"]
        for name, filler in fillers.items()
    }


def capped(splits: dict[str, list[Any]], recipe: Recipe) -> dict[str, list[Any]]:
    """The stories that a run sees. Beyond the recipe's limits they are drawn at random, and test ones never."""
    limits = {"train": recipe.max_training_stories, "validation": recipe.max_validation_stories}
    rng = random.Random(recipe.seed)
    used = {
        split: rng.sample(splits[split], limit) if limit and len(splits[split]) > limit else splits[split]
        for split, limit in limits.items()
    }
    sizes = len(used["train"]), len(used["validation"]), sum(map(len, splits.values()))
    logger.info("Training on %d and validating on %d of %d stories.", *sizes)
    return used
