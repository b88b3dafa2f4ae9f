"""A controlled writer's part of training."""

import logging
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher
from transformers import AutoModelForCausalLM

from ..corpora.labelled import label_splits, standard_analyzers
from ..corpora.splits import split_stories
from ..corpora.story import Story
from ..errors import InputError
from ..models.story.batching import pad
from ..models.story.prompts import CUED_FORMAT, CuedPrompt
from .controls import random_request
from .lora import load_with_adapter, save_adapter
from .recipe import Recipe
from .task import Example

logger = logging.getLogger(__name__)

_IGNORED = -100


class _StoryLoss(torch.nn.Module):
    def __init__(self, language_model: Any) -> None:
        super().__init__()
        self.language_model = language_model

    def forward(self, input_ids: torch.Tensor, labels: torch.Tensor) -> dict[str, torch.Tensor]:
        targets = labels[:, 1:]
        scored = targets != _IGNORED
        # Only scored positions reach the costly output layer. As a hook, this keeps any logit scaling after it.
        head = self.language_model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, inputs: (inputs[0][scored][None],)):
            logits = self.language_model(input_ids=input_ids[:, :-1], use_cache=False).logits[0]
        loss = torch.nn.functional.cross_entropy(logits.float(), targets[scored], reduction="sum")
        return {"loss": loss, "count": scored.sum()}


class WriterTask:
    def __init__(self, recipe: Recipe, stories: Iterable[Story], device: torch.device) -> None:
        splits = split_stories(stories)
        self.language_model, tokenizer = load_with_adapter(AutoModelForCausalLM, "CAUSAL_LM", recipe, device)
        self.model: torch.nn.Module = _StoryLoss(self.language_model)
        self.prompt = CuedPrompt(tokenizer)
        self.context = getattr(self.language_model.config, "max_position_embeddings", None)
        used = {"train": splits["train"], "validation": splits["validation"][: recipe.max_validation_stories]}
        # Cut first, so that the ending's label is that of the last sentence which the model sees.
        cut = {split: self._cut(stories, recipe.max_story_tokens) for split, stories in used.items()}
        self.dataset = label_splits(cut, standard_analyzers(recipe.analyzer))
        self.fingerprint = Hasher.hash(repr([(story.sentences, story.title) for story in cut["train"]]))

    def _cut(self, stories: list[Story], max_tokens: int) -> list[Story]:
        kept = []
        for story in stories:
            count = len(story.sentences)
            if len(" ".join(story.sentences).encode()) >= max_tokens:  # a token is at least a byte
                totals = accumulate(len(self.prompt.sentence(sentence)) for sentence in story.sentences[:max_tokens])
                count = sum(total <= max_tokens for total in totals)
            kept.append(replace(story, sentences=story.sentences[:count]))
        if shortened := sum(len(new.sentences) < len(old.sentences) for new, old in zip(kept, stories, strict=True)):
            logger.warning("Cut %d of %d stories at a sentence end, to %d tokens.", shortened, len(stories), max_tokens)
        if endless := next((old for new, old in zip(kept, stories, strict=True) if not new.sentences), None):
            raise InputError(
                f"The story {endless.sentences[0][:40]!r}... has no sentence end in its first {max_tokens} tokens. "
                "Punctuate it, or raise the recipe's max_story_tokens."
            )
        return kept

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        return [self._example(story, rng) for story in self.dataset[split].to_list()]

    def _example(self, story: Mapping[str, Any], rng: random.Random) -> Example:
        """Scored on the sentences that the model would write, and on the line break that ends each."""
        request = random_request(story, rng)
        line_break = self.prompt.speller.encode("\n")[:1]
        ids = self.prompt.opening(request)
        labels = [_IGNORED] * len(ids)
        closing: list[int] = []
        for index, text in enumerate(story["sentences"]):
            cue, sentence = self.prompt.cue(request, index), self.prompt.sentence(text)
            free = request.fixed[index] is None
            ids += cue + sentence
            labels += cue[: len(closing)] + [_IGNORED] * (len(cue) - len(closing))
            labels += sentence if free else [_IGNORED] * len(sentence)
            closing = line_break if free else []
        if self.context and len(ids) > self.context:
            raise InputError(
                f"A story with its controls takes {len(ids)} tokens, and the model holds {self.context}. "
                "Lower the recipe's max_story_tokens."
            )
        return Example(ids + closing, labels + closing)

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        # No attention mask: the padding is on the right, where no scored token looks.
        return {
            "input_ids": pad([example.input_ids for example in examples], 0)["input_ids"],
            "labels": pad([example.labels for example in examples], _IGNORED)["input_ids"],
        }

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"perplexity": math.exp(means["loss"]), "error": means["loss"]}

    def save(self, folder: Path) -> dict[str, Any]:
        self.language_model.active_peft_config.auto_mapping = {"story_format": CUED_FORMAT}
        save_adapter(self.language_model, folder)
        return {"task": "writer", "story_format": CUED_FORMAT, "training_stories": len(self.dataset["train"])}
