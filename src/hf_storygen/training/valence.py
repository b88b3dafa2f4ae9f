"""The ending-valence classifier's part of training."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher
from transformers import AutoModelForSequenceClassification

from ..analysis.valence import LABEL_OPTIONS, ValenceAnalyzer, encode_stories
from ..corpora.labelled import label_splits
from ..corpora.splits import split_stories
from ..corpora.story import VALENCES, Story, story_key
from ..corpora.valence_labels import labelled_stories, valence_splits
from ..networks.story.batching import pad
from ..networks.story.valence_bilstm import ValenceBiLSTM
from .lora import load_with_adapter, save_adapter
from .network import load_network, save_network
from .recipe import AdapterRecipe, BiLstmRecipe
from .task import Example, capped

# A network with no pretraining learns from such cuts that the end of a story decides its label.
_SENTENCES_SHOWN = (1, 1, 1, 2, 2, 3, 5, 5)
_SENTENCES_SCORED = 2  # by the stronger classifier, which is then twice as fast and nearly as right

Scored = tuple[list[str], list[float]]  # a story, and the probability of each valence


class _ClassifierLoss(torch.nn.Module):
    def __init__(self, classifier: torch.nn.Module) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, labels: torch.Tensor, **inputs: torch.Tensor) -> dict[str, torch.Tensor]:
        logits = self.classifier(**inputs).logits.float()
        return {
            "loss": torch.nn.functional.cross_entropy(logits, labels, reduction="sum"),
            "count": labels.new_tensor(len(labels)),
            "right": (logits.argmax(-1) == labels.argmax(-1)).sum(),
        }


def _scored_by(analyzer: str, stories: list[Story], count: int | None) -> list[Scored]:
    """The first training stories that have no label, with a stronger classifier's scores."""
    known = labelled_stories(stories)
    texts = [each.sentences for each in split_stories(stories)["train"] if story_key(each.sentences) not in known]
    ends = [Story(sentences[-_SENTENCES_SCORED:]) for sentences in texts[:count]]
    if not ends:
        return []
    rows = label_splits({"train": ends}, [ValenceAnalyzer.from_pretrained(analyzer)])["train"]
    return list(zip(texts[:count], rows["valence_scores"], strict=True))


class ValenceTask:
    def __init__(self, recipe: AdapterRecipe | BiLstmRecipe, stories: list[Story], device: torch.device) -> None:
        self.is_adapter = isinstance(recipe, AdapterRecipe)
        labelled = capped(valence_splits(stories, None if isinstance(recipe, AdapterRecipe) else recipe.fold), recipe)
        splits = {
            split: [(story.sentences, [float(story.valence == name) for name in VALENCES]) for story in each]
            for split, each in labelled.items()
        }
        self.fingerprint = Hasher.hash(repr([(story.sentences, story.valence) for story in labelled["train"]]))
        if isinstance(recipe, AdapterRecipe):
            self.classifier, self.tokenizer = load_with_adapter(
                AutoModelForSequenceClassification, "SEQ_CLS", recipe, device, **LABEL_OPTIONS
            )
        else:
            if recipe.analyzer:
                splits["train"] += _scored_by(recipe.analyzer, stories, recipe.max_analyzed_stories)
                self.fingerprint += Hasher.hash(repr([sentences for sentences, _ in splits["train"]]))
            texts = [sentences for sentences, _ in splits["train"]]
            self.classifier, self.tokenizer = load_network(ValenceBiLSTM, recipe, texts, **LABEL_OPTIONS)
        self.model: torch.nn.Module = _ClassifierLoss(self.classifier)
        self.splits = splits

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        stories, labels = zip(*self.splits[split], strict=True)
        if split == "train" and not self.is_adapter:
            stories = tuple(story[-rng.choice(_SENTENCES_SHOWN) :] for story in stories)
        return list(map(Example, encode_stories(self.tokenizer, stories), labels))

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        inputs = pad([example.input_ids for example in examples], self.tokenizer.pad_token_id)
        return inputs | {"labels": torch.tensor([example.labels for example in examples])}

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"loss": means["loss"], "accuracy": means["right"], "error": 1 - means["right"]}

    def save(self, folder: Path) -> dict[str, Any]:
        if self.is_adapter:
            save_adapter(self.classifier, folder)
        else:
            save_network(self.classifier, self.tokenizer, folder)
        return {"task": "valence", "labels": list(VALENCES), "training_stories": len(self.splits["train"])}
