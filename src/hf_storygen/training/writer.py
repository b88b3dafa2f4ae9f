"""A controlled writer's part of training."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher
from transformers import AutoModelForCausalLM

from ..corpora.labelled import label_splits, standard_analyzers
from ..corpora.splits import split_stories
from ..corpora.story import Story
from ..errors import InputError
from ..networks.story.prompts import CUED_FORMAT, CuedPrompt
from ..networks.story.words import as_whole_word
from .controls import random_request
from .cutting import cut_stories
from .lora import load_with_adapter, save_adapter
from .recipe import AdapterRecipe
from .story_loss import IGNORED, StoryLoss
from .task import Example, capped, padded_fields


@dataclass(frozen=True, slots=True)
class StoryExample(Example):
    due: list[int]  # see `StoryLoss`


class WriterTask:
    def __init__(self, recipe: AdapterRecipe, stories: Iterable[Story], device: torch.device) -> None:
        splits = split_stories(stories)
        self.language_model, tokenizer = load_with_adapter(AutoModelForCausalLM, "CAUSAL_LM", recipe, device)
        self.prompt = CuedPrompt(tokenizer)
        self.model: torch.nn.Module = StoryLoss(self.language_model, self.prompt.speller)
        self.context = getattr(self.language_model.config, "max_position_embeddings", None)
        used = capped(splits, recipe)
        cut = {split: cut_stories(stories, self.prompt, recipe.max_story_tokens) for split, stories in used.items()}
        self.dataset = label_splits(cut, standard_analyzers(recipe.analyzer))
        self.fingerprint = Hasher.hash(repr([(story.sentences, story.title) for story in cut["train"]]))

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        return [self._example(story, rng) for story in self.dataset[split].to_list()]

    def _example(self, story: Mapping[str, Any], rng: random.Random) -> Example:
        request = random_request(story, rng)
        ids, scored, starts = self.prompt.whole_story(request, story["sentences"])
        if self.context and len(ids) > self.context:
            raise InputError(
                f"A story with its controls takes {len(ids)} tokens, and the model holds {self.context}. "
                "Lower the recipe's max_story_tokens."
            )
        due = [IGNORED] * len(ids)
        for keyword, sentence, start in zip(request.keywords, story["sentences"], starts, strict=True):
            if keyword and (found := as_whole_word(keyword).search(sentence)):
                first, end = (start + len(self.prompt.sentence(sentence[:cut])) for cut in found.span())
                if first < end <= len(ids):
                    due[start:end] = [ids[first]] * (first - start) + ids[first:end]
        return StoryExample(ids, [token if counts else IGNORED for token, counts in zip(ids, scored, strict=True)], due)

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        return padded_fields(examples, input_ids=0, labels=IGNORED, due=IGNORED)

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"perplexity": math.exp(means["surprisal"]), "error": means["surprisal"]}

    def save(self, folder: Path) -> dict[str, Any]:
        self.language_model.active_peft_config.auto_mapping = {"story_format": CUED_FORMAT}
        save_adapter(self.language_model, folder)
        return {"task": "writer", "story_format": CUED_FORMAT, "training_stories": len(self.dataset["train"])}
