"""The realiser's part of training: runs of a story's events, each followed by the clause that it came from."""

import json
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher
from transformers import AutoModelForCausalLM

from ..analysis.events import load_lexicon
from ..corpora.events import event_splits
from ..corpora.story import Story
from ..errors import InputError
from ..generation.realiser_prompt import NAMES, REALISER_FORMAT, RealiserPrompt
from ..generation.wording import WORDINGS_FILE, Wording, corpus_words, count_wordings, is_plural, verb_words
from ..networks.plot.events import NEGATED, PERSON, PLOT_EVENTS, VERB, person_number
from ..networks.story.scoring import logits_at
from ..networks.story.words import missing_in_order
from .lora import load_with_adapter, save_adapter
from .picking import picked_log_probs
from .recipe import RealiserRecipe
from .story_loss import IGNORED
from .task import Example, capped, padded_fields

Run = list[Mapping[str, Any]]


def _wording(event: Mapping[str, Any], names: Mapping[str, str]) -> Wording:
    words = (names.get(token, word) for token, word in zip(event["event"], corpus_words(event), strict=True))
    subject, _, *others = words
    verb = verb_words(event["lemma"], is_plural(event), event["event"][VERB].startswith(NEGATED))
    return Wording(str(subject), verb, *others)


def _is_in_order(event: Mapping[str, Any]) -> bool:
    """Whether its clause has the words as the decoder will demand them."""
    placeholders = {token: token for token in event["event"] if person_number(token) is not None}
    return not missing_in_order(_wording(event, placeholders).keywords, event["clause"])


def _runs(rows: Sequence[Mapping[str, Any]]) -> Iterator[Run]:
    for row in rows:
        events = [event for event in row["events"] if event["clause"] and _is_in_order(event)]
        count = math.ceil(len(events) / PLOT_EVENTS)
        yield from (events[len(events) * part // count : len(events) * (part + 1) // count] for part in range(count))


class _ClauseLoss(torch.nn.Module):
    def __init__(self, language_model: Any) -> None:
        super().__init__()
        self.language_model = language_model

    def forward(self, input_ids: torch.Tensor, labels: torch.Tensor) -> dict[str, torch.Tensor]:
        counted = labels != IGNORED
        logits = logits_at(self.language_model, {"input_ids": input_ids[:, :-1]}, counted[:, 1:])
        return {"loss": -picked_log_probs(logits, labels[counted][:, None]).sum(), "count": counted.sum()}


class RealiserTask:
    def __init__(self, recipe: RealiserRecipe, stories: Sequence[Story], device: torch.device) -> None:
        self.language_model, tokenizer = load_with_adapter(AutoModelForCausalLM, "CAUSAL_LM", recipe, device)
        self.prompt = RealiserPrompt(tokenizer)
        self.model: torch.nn.Module = _ClauseLoss(self.language_model)
        lexicon = load_lexicon(recipe.lexicon)
        splits = event_splits(stories, lexicon, recipe.genre)
        runs = {split: list(_runs(rows.to_list())) for split, rows in splits.items()}
        if not (runs["train"] and runs["validation"]):
            raise InputError(
                "Too few clauses are in the simple present tense, as film plots are. Give more such stories."
            )
        self.wordings = count_wordings([event for run in runs["train"] for event in run], lexicon)
        self.runs = capped(runs, recipe)
        self.fingerprint = Hasher.hash(repr(self.runs["train"]))

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        return [self._example(run, rng) for run in self.runs[split]]

    def _example(self, run: Run, rng: random.Random) -> Example:
        genders = {
            token: gender or rng.choice(list(NAMES))
            for event in run
            for token, gender in zip(event["event"], event["genders"], strict=True)
            if person_number(token) is not None
        }
        pools = {gender: rng.sample(names, len(names)) * 2 for gender, names in NAMES.items()}
        names = {token: pools[gender].pop() for token, gender in genders.items()}
        ids, labels = list(self.prompt.start), [IGNORED] * len(self.prompt.start)
        for event in run:
            cue = self.prompt.event_cue(_wording(event, names))
            sentence = self.prompt.sentence(PERSON.sub(lambda found: names[found[0]], event["clause"]))
            ids += cue + sentence
            labels += [IGNORED] * len(cue) + sentence
        return Example(ids, labels)

    def collate(self, examples: Sequence[Example]) -> dict[str, torch.Tensor]:
        return padded_fields(examples, input_ids=0, labels=IGNORED)

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"perplexity": math.exp(means["loss"]), "error": means["loss"]}

    def save(self, folder: Path) -> dict[str, Any]:
        save_adapter(self.language_model, folder)
        (folder / WORDINGS_FILE).write_text(json.dumps(self.wordings, separators=(",", ":")), "utf-8")
        return {
            "task": "realiser",
            "story_format": REALISER_FORMAT,
            "training_clauses": sum(map(len, self.runs["train"])),
        }
