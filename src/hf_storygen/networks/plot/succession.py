"""The event-succession model: a sequence-to-sequence network from one event to the next (equation 1)."""

from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import CausalLMOutput

from .chain import EventConfig
from .events import SLOTS
from .tokenizer import START_ID, slot_ranges

State = tuple[torch.Tensor, torch.Tensor]

_PAIRS_AT_A_TIME = 2048


class SuccessionConfig(EventConfig):
    model_type = "event_succession"

    embedding_size: int = 300
    hidden_size: int = 128
    num_hidden_layers: int = 2
    dropout: float = 0.1
    initializer_range: float = 0.05


def predecessors(plots: torch.Tensor) -> torch.Tensor:
    """The event before each one. Before the first stand four start tokens."""
    return nn.functional.pad(plots, (0, 0, 1, -1), value=START_ID)


class SuccessionModel(PreTrainedModel):
    config_class = SuccessionConfig

    def __init__(self, config: SuccessionConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        self.encoder, self.decoder = (
            nn.LSTM(config.embedding_size, config.hidden_size, config.num_hidden_layers) for _ in range(2)
        )
        self.heads = nn.ModuleList(
            nn.Linear(config.hidden_size, each.stop - each.start) for each in slot_ranges(config)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.post_init()

    def _keys(self, events: torch.Tensor) -> torch.Tensor:
        size = self.config.vocab_size
        return ((events[:, 0] * size + events[:, 1]) * size + events[:, 2]) * size + events[:, 3]

    def encode(self, events: torch.Tensor) -> State:
        different, rows = self._keys(events).unique(return_inverse=True)
        chosen = torch.empty_like(different).scatter_(0, rows, torch.arange(len(rows), device=rows.device))
        hidden, cell = self.encoder(self.dropout(self.embed_tokens(events[chosen].T)))[1]
        return hidden[:, rows], cell[:, rows]

    @torch.no_grad()
    def step(self, slot: int, words: torch.Tensor, state: State, parents: Any = None) -> tuple[torch.Tensor, State]:
        """Log-probabilities over the slot's own tokens, after `words` in the slot before."""
        state = self._advance(self.decoder, words, state, parents)
        return self.heads[slot](state[0][-1]).log_softmax(-1), state

    def _advance(self, lstm: nn.LSTM, words: torch.Tensor, state: State, parents: torch.Tensor | None) -> State:
        """One step, from the rows `parents` of the state. Each different word and row is projected only once."""
        different, rows = words.unique(return_inverse=True)
        inputs, hidden = self.embed_tokens(different), state[0].new_empty(len(state[0]), len(words), state[0].shape[2])
        cell = state[1].clone() if parents is None else state[1].index_select(1, parents)
        for layer, (from_input, from_hidden, *biases) in enumerate(lstm.all_weights):
            gates = torch.addmm(biases[0] + biases[1], inputs, from_input.T)
            recalled = state[0][layer] @ from_hidden.T
            gates = gates if layer else gates.index_select(0, rows)
            gates += recalled if parents is None else recalled.index_select(0, parents)
            # tanh(x) is 2 sigmoid(2x) - 1, and one sigmoid over all the gates is the quickest.
            gates.chunk(4, 1)[2].mul_(2)
            entering, kept, new, leaving = gates.sigmoid_().chunk(4, 1)
            cell[layer].mul_(kept).addcmul_(entering, new, value=2).sub_(entering)
            inputs = torch.mul(cell[layer], 2, out=hidden[layer]).sigmoid_().mul_(2).sub_(1).mul_(leaving)
        return hidden, cell

    def decode(self, state: State, events: torch.Tensor) -> list[torch.Tensor]:
        """What `step` gives at each slot, for events that are known already."""
        words = nn.functional.pad(events, (1, -1), value=START_ID)
        outputs = self.dropout(self.decoder(self.dropout(self.embed_tokens(words.T)), state)[0])
        return [head(output).float().log_softmax(-1) for head, output in zip(self.heads, outputs, strict=True)]

    def forward(self, input_ids: torch.Tensor, labels: torch.Tensor, **_: Any) -> CausalLMOutput:
        """Both are [pairs, 4]. The logits are each label's own log-probability."""
        slots = zip(self.decode(self.encode(input_ids), labels), labels.T, slot_ranges(self.config), strict=True)
        columns = [each.gather(1, words[:, None] - ids.start)[:, 0] for each, words, ids in slots]
        log_probs = torch.stack(columns, 1)
        return CausalLMOutput(loss=-log_probs.mean(), logits=log_probs)

    @torch.no_grad()
    def log_probs(self, before: torch.Tensor, events: torch.Tensor) -> torch.Tensor:
        """Of each event after its predecessor. Both are [..., 4]."""
        pairs = torch.cat([before, events], -1).view(-1, 2 * SLOTS)
        totals = self.embed_tokens.weight.new_empty(len(pairs))
        for chunk in self._keys(pairs).argsort(stable=True).split(_PAIRS_AT_A_TIME):
            totals[chunk] = self._pair_log_probs(pairs[chunk])
        return totals.view(events.shape[:-1])

    def _pair_log_probs(self, pairs: torch.Tensor) -> torch.Tensor:
        """As `forward`, summed. Pairs share a state for as long as their words agree."""
        size, groups = self.config.vocab_size, pairs.new_zeros(len(pairs))
        totals = self.embed_tokens.weight.new_zeros(len(pairs))
        blank = self.embed_tokens.weight.new_zeros(self.config.num_hidden_layers, 1, self.config.hidden_size)
        state, read = (blank, blank), [*pairs.T[:SLOTS], torch.full_like(groups, START_ID), *pairs.T[SLOTS:-1]]
        for slot, words in enumerate(read, -SLOTS):
            keys, groups = (groups * size + words).unique(return_inverse=True)
            if slot < 0:
                state = self._advance(self.encoder, keys % size, state, keys // size)
            else:
                log_probs, state = self.step(slot, keys % size, state, keys // size)
                totals += log_probs[groups, pairs[:, SLOTS + slot] - slot_ranges(self.config)[slot].start]
        return totals

    def score(self, plots: torch.Tensor) -> torch.Tensor:
        """The succession score of each plot: its log-probability per word."""
        plots = plots.reshape(len(plots), -1, SLOTS)
        return self.log_probs(predecessors(plots), plots).mean(1) / SLOTS
