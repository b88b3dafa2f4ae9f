"""The plot model's part of training. The chain is counted; the two networks learn side by side."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import torch
from datasets.fingerprint import Hasher

from ..analysis.events import load_lexicon
from ..corpora.events import event_splits
from ..corpora.story import Story
from ..errors import InputError
from ..networks.plot.events import NEGATED, PLOT_EVENTS, SLOTS, VERB, Event, windows
from ..networks.plot.plot_model import PlotConfig, PlotModel
from ..networks.plot.skipping import padded_stories
from ..networks.plot.tokenizer import START_ID, EventTokenizer
from .network import save_network
from .recipe import PlotRecipe
from .task import Example, capped

_SMOOTHINGS = (10.0, 100.0, 300.0, 1000.0, 3000.0, 10_000.0)
_KEPT_SUMMARIES = 50
_LONGEST_STORY = 500  # events that the networks read of one story


def known_events(rows: Iterable[Mapping[str, Any]], tokenizer: EventTokenizer) -> list[list[Event]]:
    """Each story's events, less those whose verb is too rare to be in the vocabulary."""
    stories = ([each["event"] for each in row["events"] if tokenizer.knows_verb(each["event"][VERB])] for row in rows)
    return [events for events in stories if events]


def openings(stories: Iterable[Sequence[Event]], tokenizer: EventTokenizer, events: int = PLOT_EVENTS) -> torch.Tensor:
    """[plots, events, 4]: how the stories that are long enough begin."""
    plots = [windows(story[:events])[0] for story in stories if len(story) >= events]
    return torch.tensor([tokenizer.encode_events(plot) for plot in plots], dtype=torch.long).view(-1, events, SLOTS)


def frequent_summaries(model: PlotModel, tokenizer: EventTokenizer, stories: Sequence[Sequence[Event]]) -> Counter[str]:
    """As their verbs, parted by spaces."""
    stories = sorted((story for story in stories if len(story) >= model.skipping.config.summary_events), key=len)
    picks = model.skipping.summarise(list(map(tokenizer.encode_events, stories)))
    return Counter(" ".join(str(story[i][VERB]) for i in each) for story, each in zip(stories, picks, strict=True))


@dataclass(frozen=True, slots=True)
class _StoryExample(Example):
    """`input_ids` is the whole story, and `labels` its pairs of an event and the next."""

    input_ids: list[Any]


class _BothLosses(torch.nn.Module):
    def __init__(self, model: PlotModel) -> None:
        super().__init__()
        self.succession, self.skipping = model.succession, model.skipping

    def forward(self, pairs: torch.Tensor, input_ids: torch.Tensor, lengths: torch.Tensor) -> dict[str, torch.Tensor]:
        surprisal = -self.succession(pairs[:, 0], pairs[:, 1]).logits.sum()
        count = pairs.new_tensor(SLOTS * len(pairs))
        summaries = self.skipping(input_ids, lengths).loss * count / SLOTS
        return {"loss": surprisal + summaries, "count": count, "surprisal": surprisal}


class PlotTask:
    def __init__(self, recipe: PlotRecipe, stories: Sequence[Story], device: torch.device) -> None:
        lexicon = load_lexicon(recipe.lexicon)
        rows = {split: each.to_list() for split, each in event_splits(stories, lexicon, recipe.genre).items()}
        events = ((each["lemma"], each["event"]) for row in rows["train"] for each in row["events"])
        self.tokenizer = EventTokenizer.from_events(events, lexicon, recipe.min_count)
        known = {split: known_events(each, self.tokenizer) for split, each in rows.items()}
        known = {split: [each for each in known[split] if len(each) >= recipe.summary_events] for split in known}
        if not (known["train"] and known["validation"]):
            raise InputError(
                f"Too few stories have {recipe.summary_events} events. Give more or longer English stories."
            )
        self.stories = capped(known, recipe)
        self.fingerprint = Hasher.hash(repr(self.stories["train"]))

        sizes = {"vocab_size": len(self.tokenizer), "first_verb_id": self.tokenizer.first_verb_id}
        config = PlotConfig(
            chain_config=sizes,
            succession_config=sizes | recipe.model_dump(include={"embedding_size", "hidden_size", "dropout"}),
            skipping_config=sizes | {"summary_events": recipe.summary_events},
            realiser=recipe.realiser,
        )
        torch.manual_seed(recipe.seed)
        self.plot_model = PlotModel(config)
        self._count_chain()
        self.model: torch.nn.Module = _BothLosses(self.plot_model)

    def _count_chain(self) -> None:
        chain = self.plot_model.chain
        plots = [list(map(self.tokenizer.encode_events, windows(story))) for story in self.stories["train"]]
        chain.count((plot for story in plots for plot in story), by_position=False)
        chain.count((story[0] for story in plots), by_position=True)
        held_out = self.stories["validation"]
        validation = openings(held_out, self.tokenizer, min(PLOT_EVENTS, max(map(len, held_out))))

        def surprisal(smoothings: Sequence[float]) -> float:
            chain.config.position_smoothing, chain.config.slot_smoothing = smoothings
            return float(chain(validation).loss)

        chain.config.position_smoothing, chain.config.slot_smoothing = min(
            product(_SMOOTHINGS, repeat=2), key=surprisal
        )

    def examples(self, split: str, rng: random.Random) -> list[Example]:
        """People are numbered afresh in each window of a story, and the windows shift from epoch to epoch."""
        examples: list[Example] = []
        for story in (each[:_LONGEST_STORY] for each in self.stories[split]):
            plots = list(map(self.tokenizer.encode_events, windows(story, rng.randint(1, PLOT_EVENTS))))
            plots[0].insert(0, [START_ID] * SLOTS)
            pairs = [plot[place : place + 2] for plot in plots for place in range(len(plot) - 1)]
            examples.append(_StoryExample(self.tokenizer.encode_events(story), pairs))
        return examples

    def collate(self, examples: Sequence[Any]) -> dict[str, torch.Tensor]:
        pairs = torch.tensor([pair for example in examples for pair in example.labels])
        return {"pairs": pairs} | padded_stories([example.input_ids for example in examples])

    def report(self, means: dict[str, float]) -> dict[str, float]:
        return {"perplexity": math.exp(means["surprisal"]), "error": means["surprisal"]}

    def save(self, folder: Path) -> dict[str, Any]:
        summaries = frequent_summaries(self.plot_model, self.tokenizer, self.stories["train"]).most_common()
        patterns = [(verbs, count) for verbs, count in summaries if f" {NEGATED}" not in f" {verbs}"]
        self.plot_model.config.summaries = dict(patterns[:_KEPT_SUMMARIES])
        save_network(self.plot_model, self.tokenizer, folder)
        return {"task": "plot", "training_stories": len(self.stories["train"])}
