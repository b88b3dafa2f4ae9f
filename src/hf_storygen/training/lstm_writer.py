"""The paper's generators' part of training, with at most one control."""

import copy
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher

from ..analysis.storyline import StorylineAnalyzer
from ..analysis.valence import ValenceAnalyzer
from ..corpora.labelled import Analyzer, label_splits
from ..corpora.splits import split_stories
from ..corpora.story import Story
from ..networks.story.batching import source_length
from ..networks.story.formats import prompt_for
from ..networks.story.lstm_prompts import ENDING_TOKENS, PLAIN_FORMAT, SPECIAL_TOKENS, STORYLINE_FORMAT, VALENCE_FORMAT
from ..networks.story.request import Request
from ..networks.story.scoring import model_inputs
from ..networks.story.story_lstm import StoryLSTM
from ..networks.story.storyline_lstm import StorylineLSTM
from .controls import clear_ending, varied_keywords
from .cutting import cut_stories
from .network import load_network, save_network
from .picking import picked_log_probs
from .recipe import LstmWriterRecipe
from .story_loss import IGNORED
from .task import Example, capped, padded_fields

_FORMATS = {"none": PLAIN_FORMAT, "ending": VALENCE_FORMAT, "storyline": STORYLINE_FORMAT}
_UNSPELLED_SHARE = 0.15  # of storylines; stock `generate` hands over "john" as typed
_ENDING_WEIGHT = 6.0  # of an ending that has a valence; such tokens are too few to be learned well otherwise
# An ending should also be less likely under the opposite valence, or the model often ignores the one that it is given.
_CONTRAST_WEIGHT, _CONTRAST_SCALE = 25.0, 4.0
_HAPPY, _SAD = (SPECIAL_TOKENS.index(ENDING_TOKENS[ending]) for ending in ("happy", "sad"))
_OPPOSITE = {_HAPPY: _SAD, _SAD: _HAPPY}
_STORY_TOKENS = 200  # stock `generate` stops after 20 unless told


@dataclass(frozen=True, slots=True)
class _DecoderExample(Example):
    weights: list[float]  # of each label in the loss

    @property
    def length(self) -> int:
        return len(self.labels)  # an encoder's few tokens cost little


class _NextTokenLoss(torch.nn.Module):
    def __init__(self, generator: torch.nn.Module) -> None:
        super().__init__()
        self.generator = generator

    def forward(
        self, labels: torch.Tensor, weights: torch.Tensor, opposed: torch.Tensor, **inputs: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        """After the stories, `inputs` holds those of the rows `opposed` again, under the opposite valence."""
        logits, counted = self.generator(**inputs, use_cache=False).logits, labels != IGNORED
        # Training keeps the logits' own precision, since a float32 copy of them takes a tenth of the step.
        tokens = torch.cat([labels, labels[opposed]]).clamp(min=0)[..., None]
        targets = picked_log_probs(logits, tokens, None if self.training else torch.float32).squeeze(2).float()
        targets, when_opposed = targets.split([len(labels), len(opposed)])
        margins = ((targets[opposed] - when_opposed) * (weights[opposed] > 1)).sum(1)
        contrast = _CONTRAST_WEIGHT * torch.nn.functional.softplus(-margins / _CONTRAST_SCALE).sum()
        return {
            "loss": contrast - (targets * weights).sum(),
            "count": counted.sum(),
            "surprisal": -targets[counted].sum(),
        }


class LstmWriterTask:
    def __init__(self, recipe: LstmWriterRecipe, stories: Iterable[Story], device: torch.device) -> None:
        self.recipe = recipe
        used = capped(split_stories(stories), recipe)
        network = StorylineLSTM if recipe.control == "storyline" else StoryLSTM
        self.generator, self.tokenizer = load_network(
            network, recipe, [story.sentences for story in used["train"]], story_format=_FORMATS[recipe.control]
        )
        self.start = copy.deepcopy(self.generator) if recipe.base and recipe.base_share else None
        self.generator.generation_config.max_length = _STORY_TOKENS
        self.model: torch.nn.Module = _NextTokenLoss(self.generator)
        self.prompt, self.prompt_as_typed = (prompt_for(self.generator, self.tokenizer) for _ in range(2))
        sentence = cache(self.prompt.sentence)  # every epoch has the same sentences
        vars(self.prompt).update(sentence=sentence)
        vars(self.prompt_as_typed).update(sentence=sentence, spelling=sentence)
        cut = {split: cut_stories(stories, self.prompt, recipe.max_story_tokens) for split, stories in used.items()}
        self.splits = {split: rows.to_list() for split, rows in label_splits(cut, self._analyzers()).items()}
        self.fingerprint = Hasher.hash(repr([story.sentences for story in cut["train"]]))

    def _analyzers(self) -> list[Analyzer]:
        if self.recipe.control == "ending":
            return [ValenceAnalyzer.from_pretrained(self.recipe.analyzer)]
        return [StorylineAnalyzer()] if self.recipe.control == "storyline" else []

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        return [self._example(story, rng) for story in self.splits[split]]

    def _example(self, story: Mapping[str, Any], rng: random.Random) -> Example:
        request, prompt = Request.blank(len(story["sentences"])), self.prompt
        if self.recipe.control == "ending":
            request = replace(request, ending=clear_ending(story, rng))
        elif self.recipe.control == "storyline":
            is_rake = rng.random() < self.recipe.rake_share
            keywords = story["storyline"] if is_rake else varied_keywords(story, rng.choice([1, 1, 1, 0.5]), rng)
            request = replace(request, keywords=tuple(keywords))
            prompt = self.prompt_as_typed if rng.random() < _UNSPELLED_SHARE else prompt
        ids, written, starts = prompt.whole_story(request, story["sentences"])
        labels = [token if counts else IGNORED for token, counts in zip(ids, written, strict=True)]
        weights = list(map(float, written))
        if request.ending:
            weights[starts[-1] :] = [_ENDING_WEIGHT] * (len(ids) - starts[-1])
        first = source_length(self.generator.config, ids) + 1
        return _DecoderExample(ids, labels[first:], weights[first:])

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        rows = [example.input_ids[:-1] for example in examples]
        opposed = [index for index, row in enumerate(rows) if not _OPPOSITE.keys().isdisjoint(row)]
        rows += [[_OPPOSITE.get(token, token) for token in rows[index]] for index in opposed]
        inputs = model_inputs(self.generator.config, rows) | {"opposed": torch.tensor(opposed, dtype=torch.long)}
        return inputs | padded_fields(examples, labels=IGNORED, weights=0)

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"perplexity": math.exp(means["surprisal"]), "error": means["loss"]}

    def save(self, folder: Path) -> dict[str, Any]:
        saved = self.generator
        if self.start is not None:  # part of the way back restores fluency and keeps the control
            saved = copy.deepcopy(saved).cpu()
            for weight, start in zip(saved.parameters(), self.start.parameters(), strict=True):
                weight.data.lerp_(start.data, self.recipe.base_share)
        save_network(saved, self.tokenizer, folder)
        story_format = self.generator.config.story_format
        return {"task": "writer", "story_format": story_format, "training_stories": len(self.splits["train"])}
