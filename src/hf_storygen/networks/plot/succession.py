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

_PAIRS_AT_A_TIME = 512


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

    def encode(self, events: torch.Tensor) -> State:
        size = self.config.vocab_size
        keys = ((events[:, 0] * size + events[:, 1]) * size + events[:, 2]) * size + events[:, 3]
        different, rows = keys.unique(return_inverse=True)
        chosen = torch.empty_like(different).scatter_(0, rows, torch.arange(len(rows), device=rows.device))
        hidden, cell = self.encoder(self.dropout(self.embed_tokens(events[chosen].T)))[1]
        return hidden[:, rows], cell[:, rows]

    def step(self, slot: int, words: torch.Tensor, state: State) -> tuple[torch.Tensor, State]:
        """Log-probabilities over the slot's own tokens, after `words` in the slot before."""
        inputs, layers = self.embed_tokens(words), []
        # Cell by cell, since the fused kernel spends longer on laying out its weights than on one step.
        for weights, *own in zip(self.decoder.all_weights, *state, strict=True):
            layers.append(torch.lstm_cell(inputs, own, *weights))
            inputs = layers[-1][0]
        hidden, cell = map(torch.stack, zip(*layers, strict=True))
        return self.heads[slot](inputs).log_softmax(-1), (hidden, cell)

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
        chunks = (each.reshape(-1, SLOTS).split(_PAIRS_AT_A_TIME) for each in (before, events))
        return torch.cat([self(*pair).logits.sum(1) for pair in zip(*chunks, strict=True)]).view(events.shape[:-1])

    def score(self, plots: torch.Tensor) -> torch.Tensor:
        """The succession score of each plot: its log-probability per word."""
        plots = plots.reshape(len(plots), -1, SLOTS)
        return self.log_probs(predecessors(plots), plots).mean(1) / SLOTS
