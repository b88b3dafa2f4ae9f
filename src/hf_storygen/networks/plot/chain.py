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

    def count(self, plots: torch.Tensor | Iterable[Sequence[Any]], by_position: bool, weight: int = 1) -> None:
        """Of ids [plots, events, 4], which as lists may differ in length."""
        if not isinstance(plots, torch.Tensor):
            plots = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, plots)), True, -1)
        size, words = self.config.vocab_size, plots.to(self.device).flatten(1)
        places = torch.arange(words.shape[1], device=self.device)
        previous = torch.nn.functional.pad(words, (1, -1), value=START_ID)
        keys = (((SLOTS + places if by_position else places % SLOTS) * size + previous) * size + words)[words >= 0]
        new, counts = keys.unique(return_counts=True)
        counts = torch.cat([self.counts, counts * weight])
        self.keys, entries = torch.cat([self.keys, new]).unique(return_inverse=True)
        self.counts = torch.zeros_like(self.keys).index_add_(0, entries, counts)
        self.config.num_entries = len(self.keys)

    def _table(self, context: int, smoothing: float) -> tuple[torch.Tensor, ...]:
        """Its previous words, words and counts, and each previous word's smoothed total."""
        size = self.config.vocab_size
        start, end = torch.searchsorted(self.keys, self.keys.new_tensor([context, context + 1]) * size * size).tolist()
        keys, counts = self.keys[start:end] - context * size * size, self.counts[start:end].double()
        previous = (keys.double() / size).long()  # exact, and quicker than dividing integers
        return previous, keys - previous * size, counts, torch.bincount(previous, counts, size) + smoothing

    def transitions(self, positions: int) -> list["Transitions"]:
        """At each of the first so many positions."""
        by_slot, found = [], []
        for slot, ids in enumerate(slot_ranges(self.config)):
            table = self._table(slot, self.config.slot_smoothing)
            frequencies = torch.bincount(table[1], table[2], self.config.vocab_size).double()
            frequencies[ids] += _UNSEEN_COUNT
            by_slot.append((table, frequencies / frequencies.sum()))
        for position in range(positions):
            table, frequencies = by_slot[position % SLOTS]
            share = torch.ones_like(frequencies)  # of each previous word's probability that is still to hand out
            tables, parts = (self._table(SLOTS + position, self.config.position_smoothing), table), []
            smoothings = self.config.position_smoothing, self.config.slot_smoothing
            for (previous, words, counts, totals), smoothing in zip(tables, smoothings, strict=True):
                share = share / totals
                parts.append((previous, words, counts * share.index_select(0, previous)))
                share = share * smoothing
            found.append(Transitions(*map(torch.cat, zip(*parts, strict=True)), share, frequencies))
        return found

    def forward(self, input_ids: torch.Tensor, **_: Any) -> CausalLMOutput:
        """The loss is the mean surprisal of a word. The logits are each word's own log-probability."""
        words = input_ids.flatten(1)
        before = torch.nn.functional.pad(words, (1, 0), value=START_ID)
        columns = []
        for position, transitions in enumerate(self.transitions(words.shape[1])):
            previous, rows = before[:, position].unique(return_inverse=True)
            columns.append(transitions.rows(previous)[rows, words[:, position]].log())
        log_probs = torch.stack(columns, 1).float()
        return CausalLMOutput(loss=-log_probs.mean(), logits=log_probs)

    def generate(
        self, *, num_events: int = PLOT_EVENTS, num_return_sequences: int = 1, seed: int | None = None
    ) -> torch.Tensor:
        """[plots, 4 * events], sampled freely."""
        check_number("num_events", num_events, 1, MAX_EVENTS)
        generator = generator_for(seed, self.device)
        words = [self.keys.new_full([num_return_sequences], START_ID)]
        for transitions in self.transitions(SLOTS * num_events):
            previous, rows = words[-1].unique(return_inverse=True)
            words.append(draw(transitions.rows(previous), generator, rows))
        return torch.stack(words[1:], 1)


class Transitions:
    """P(word | previous) at one position: sparse entries, plus each row's share of the slot's word frequencies."""

    def __init__(self, *parts: torch.Tensor) -> None:
        self.previous, self.words, self.values, self.shares, self.frequencies = parts

    def rows(self, previous: torch.Tensor) -> torch.Tensor:
        """[previous, vocabulary], for words that differ."""
        places = torch.full_like(self.shares, len(previous), dtype=torch.long)  # other words' entries go to a spare row
        places[previous] = torch.arange(len(previous), device=previous.device)
        rows = torch.cat([self.shares[previous], self.shares[:1]])[:, None] * self.frequencies
        entries = places.index_select(0, self.previous).mul_(rows.shape[1]).add_(self.words)
        rows.view(-1).index_add_(0, entries, self.values)
        return rows[:-1]

    def expected(self, values: torch.Tensor) -> torch.Tensor:
        """For each previous word, the mean over the next word of `values`, which is [vocabulary, any]."""
        entries = torch.stack([self.previous, self.words])
        table = torch.sparse_coo_tensor(entries, self.values, [len(values)] * 2, check_invariants=False)
        return torch.sparse.addmm(self.shares[:, None] * (self.frequencies @ values), table, values)
