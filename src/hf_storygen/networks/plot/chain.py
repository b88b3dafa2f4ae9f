"""The paper's word chain: each word given the one before it and its position."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutput

from .drawing import draw, generator_for
from .events import MAX_EVENTS, PLOT_EVENTS, SLOTS, check_number
from .tokenizer import START_ID, slot_ranges

_UNSEEN_COUNT = 0.5  # so that any known verb can stand in any event


class EventConfig(PreTrainedConfig):
    vocab_size: int = 16
    first_verb_id: int = 12


class WordChainConfig(EventConfig):
    model_type = "word_chain"

    num_entries: int = 0
    position_smoothing: float = 100.0  # how many counts the table by slot is worth beside a position's own
    slot_smoothing: float = 30.0  # likewise a slot's word frequencies, beside that table
    pattern: list[str] | None = None  # the verb classes that the chain was adapted to


class WordChain(PreTrainedModel):
    """A sparse table of counts by context, previous word and word. A context is a slot, or 4 plus a position."""

    config_class = WordChainConfig

    def __init__(self, config: WordChainConfig) -> None:
        super().__init__(config)
        self.keys: torch.Tensor = torch.nn.Buffer(torch.zeros(config.num_entries, dtype=torch.long))  # sorted
        self.counts: torch.Tensor = torch.nn.Buffer(torch.zeros(config.num_entries, dtype=torch.long))
        self.post_init()

    @property
    def device(self) -> torch.device:
        return self.keys.device

    @property
    def dtype(self) -> torch.dtype:
        return torch.float32  # transformers looks for a parameter's, and there is none

    def count(self, plots: Iterable[Sequence[Sequence[int]]], by_position: bool, weight: int = 1) -> None:
        size = self.config.vocab_size
        keys = []
        for plot in plots:
            words = [START_ID, *(word for event in plot for word in event)]
            keys += [
                ((SLOTS + place if by_position else place % SLOTS) * size + words[place]) * size + word
                for place, word in enumerate(words[1:])
            ]
        new = torch.tensor(keys, dtype=torch.long, device=self.device)
        counts = torch.cat([self.counts, torch.full_like(new, weight)])
        self.keys, places = torch.cat([self.keys, new]).unique(return_inverse=True)
        self.counts = torch.zeros_like(self.keys).index_add_(0, places, counts)
        self.config.num_entries = len(self.keys)

    def _table(self, context: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        size = self.config.vocab_size
        start, end = torch.searchsorted(self.keys, self.keys.new_tensor([context, context + 1]) * size * size).tolist()
        keys = self.keys[start:end]
        return keys // size % size, keys % size, self.counts[start:end].double()

    def transitions(self, position: int) -> "Transitions":
        size, slot = self.config.vocab_size, position % SLOTS
        by_position, by_slot = self._table(SLOTS + position), self._table(slot)
        frequencies = torch.bincount(by_slot[1], by_slot[2], size).double()
        frequencies[slot_ranges(self.config)[slot]] += _UNSEEN_COUNT
        share = torch.ones_like(frequencies)  # of each previous word's probability that is still to hand out
        parts = []
        smoothings = self.config.position_smoothing, self.config.slot_smoothing
        for (previous, words, counts), smoothing in zip((by_position, by_slot), smoothings, strict=True):
            share = share / (torch.bincount(previous, counts, size) + smoothing)
            parts.append((previous, words, counts * share[previous]))
            share = share * smoothing
        return Transitions(*map(torch.cat, zip(*parts, strict=True)), share, frequencies / frequencies.sum())

    def forward(self, input_ids: torch.Tensor, **_: Any) -> CausalLMOutput:
        """The loss is the mean surprisal of a word. The logits are each word's own log-probability."""
        words = input_ids.flatten(1)
        before = torch.nn.functional.pad(words, (1, 0), value=START_ID)
        columns = []
        for position, column in enumerate(words.T):
            previous, rows = before[:, position].unique(return_inverse=True)
            columns.append(self.transitions(position).rows(previous)[rows, column].log())
        log_probs = torch.stack(columns, 1).float()
        return CausalLMOutput(loss=-log_probs.mean(), logits=log_probs)

    def generate(
        self, *, num_events: int = PLOT_EVENTS, num_return_sequences: int = 1, seed: int | None = None
    ) -> torch.Tensor:
        """[plots, 4 * events], sampled freely."""
        check_number("num_events", num_events, 1, MAX_EVENTS)
        generator = generator_for(seed, self.device)
        words = [self.keys.new_full([num_return_sequences], START_ID)]
        for position in range(SLOTS * num_events):
            previous, rows = words[-1].unique(return_inverse=True)
            words.append(draw(self.transitions(position).rows(previous), generator, rows))
        return torch.stack(words[1:], 1)


class Transitions:
    """P(word | previous) at one position: sparse entries, plus each row's share of the slot's word frequencies."""

    def __init__(self, *parts: torch.Tensor) -> None:
        self.previous, self.words, self.values, self.shares, self.frequencies = parts

    def rows(self, previous: torch.Tensor) -> torch.Tensor:
        """[previous, vocabulary], for words that differ."""
        places = torch.full_like(self.shares, -1, dtype=torch.long)
        places[previous] = torch.arange(len(previous), device=previous.device)
        kept = (places[self.previous] >= 0).nonzero()[:, 0]
        rows = self.shares[previous, None] * self.frequencies
        rows.view(-1).index_add_(0, places[self.previous[kept]] * rows.shape[1] + self.words[kept], self.values[kept])
        return rows

    def expected(self, values: torch.Tensor) -> torch.Tensor:
        """For each previous word, the mean over the next word of `values`, which is [vocabulary, any]."""
        entries = torch.stack([self.previous, self.words])
        table = torch.sparse_coo_tensor(entries, self.values, [len(values)] * 2, check_invariants=False)
        return torch.sparse.addmm(self.shares[:, None] * (self.frequencies @ values), table, values)
