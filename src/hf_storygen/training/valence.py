"""The ending-valence classifier's part of training."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher
from transformers import AutoModelForSequenceClassification

from ..analysis.valence import LABEL_OPTIONS, encode_stories
from ..corpora.story import VALENCES, Story
from ..corpora.valence_labels import valence_splits
from ..models.story.batching import pad
from .lora import load_with_adapter, save_adapter
from .recipe import Recipe
from .task import Example, capped


class _ClassifierLoss(torch.nn.Module):
    def __init__(self, classifier: torch.nn.Module) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, labels: torch.Tensor, **inputs: torch.Tensor) -> dict[str, torch.Tensor]:
        logits = self.classifier(**inputs).logits.float()
        return {
            "loss": torch.nn.functional.cross_entropy(logits, labels, reduction="sum"),
            "count": torch.ones_like(labels).sum(),
            "right": (logits.argmax(-1) == labels).sum(),
        }


class ValenceTask:
    def __init__(self, recipe: Recipe, stories: Iterable[Story], device: torch.device) -> None:
        self.splits = capped(valence_splits(stories), recipe)
        self.fingerprint = Hasher.hash(repr([(story.sentences, story.valence) for story in self.splits["train"]]))
        self.classifier, self.tokenizer = load_with_adapter(
            AutoModelForSequenceClassification, "SEQ_CLS", recipe, device, **LABEL_OPTIONS
        )
        self.model: torch.nn.Module = _ClassifierLoss(self.classifier)

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        stories = self.splits[split]
        encoded = encode_stories(self.tokenizer, [story.sentences for story in stories])
        return [Example(ids, [VALENCES.index(story.valence)]) for ids, story in zip(encoded, stories, strict=True)]

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        inputs = pad([example.input_ids for example in examples], self.tokenizer.pad_token_id)
        return inputs | {"labels": torch.tensor([example.labels[0] for example in examples])}

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"loss": means["loss"], "accuracy": means["right"], "error": 1 - means["right"]}

    def save(self, folder: Path) -> dict[str, Any]:
        save_adapter(self.classifier, folder)
        return {"task": "valence", "labels": list(VALENCES), "training_stories": len(self.splits["train"])}
