"""How a story ends for its main character: happyEnding, sadEnding or cannotTell."""

import copy
import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from ..bundled import DEFAULT_ANALYZER
from ..corpora.story import VALENCES
from ..errors import InputError
from ..hardware import best_device
from ..loading import load_model, read_settings
from ..networks.story.batching import batches_by_length, pad
from ..networks.story.speller import ENCODING

LABEL_OPTIONS: dict[str, Any] = {
    "id2label": dict(enumerate(VALENCES)),
    "label2id": {name: i for i, name in enumerate(VALENCES)},
}
# Trained on five short sentences, the classifier misreads much longer input, so it sees only a story's end.
MAX_SENTENCES, MAX_TOKENS = 5, 128
_BATCH_TOKENS = 2048


def encode_stories(tokenizer: Any, stories: Sequence[Sequence[str]]) -> list[list[int]]:
    """Each story as the pair (body, ending)."""
    tokenizer = copy.copy(tokenizer)
    tokenizer.truncation_side = "left"
    bodies, endings = [" ".join(story[-MAX_SENTENCES:-1]) for story in stories], [story[-1] for story in stories]
    with ENCODING:
        return tokenizer(bodies, endings, truncation=True, max_length=MAX_TOKENS, split_special_tokens=True)[
            "input_ids"
        ]


class ValenceAnalyzer:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        labels = model.config.label2id or {}
        if set(labels) != set(VALENCES):
            raise InputError(
                f"{model.name_or_path} does not classify endings as {', '.join(VALENCES)}. "
                f"Use {DEFAULT_ANALYZER}, or a model trained with its recipe."
            )
        self.model, self.tokenizer = model.eval(), tokenizer
        self._label_order = [labels[name] for name in VALENCES]

    @classmethod
    def from_pretrained(cls, name: str | Path = DEFAULT_ANALYZER, **options: Any) -> "ValenceAnalyzer":
        if read_settings(name, **options).get("task") == "valence":
            options |= LABEL_OPTIONS
        model, tokenizer = load_model(AutoModelForSequenceClassification, name, **options)
        return cls(model.to(best_device()), tokenizer)

    @torch.inference_mode()
    def scores(self, stories: Sequence[Sequence[str]]) -> torch.Tensor:
        """Probabilities, [stories, 3], in the order of `VALENCES`."""
        scores = torch.empty(len(stories), len(VALENCES))
        encoded = encode_stories(self.tokenizer, stories) if stories else []
        for batch in batches_by_length([len(ids) for ids in encoded], _BATCH_TOKENS):
            inputs = pad([encoded[index] for index in batch], self.tokenizer.pad_token_id, self.model.device)
            scores[batch] = self.model(**inputs).logits[:, self._label_order].float().softmax(-1).cpu()
        return scores

    def __call__(self, stories: Sequence[Sequence[str]]) -> dict[str, list[Any]]:
        scores = self.scores(stories)
        return {"valence": [VALENCES[best] for best in scores.argmax(-1)], "valence_scores": scores.tolist()}

    @property
    def features(self) -> dict[str, Any]:
        from datasets import ClassLabel, List, Value

        return {"valence": ClassLabel(names=list(VALENCES)), "valence_scores": List(Value("float32"), len(VALENCES))}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the weights, so that cached labels never outlive their analyzer."""
        digest = hashlib.sha256(f"{MAX_SENTENCES}/{MAX_TOKENS}".encode())
        for weight in self.model.state_dict().values():
            digest.update(weight.detach().cpu().flatten().view(torch.uint8).numpy())
        return digest.hexdigest()
