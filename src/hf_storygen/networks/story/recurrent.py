"""What the paper's three networks share: their sizes, LSTMs that skip padding, and the state kept between steps."""

from dataclasses import dataclass, field

import torch
from torch import nn
from transformers import PreTrainedConfig

LstmState = tuple[torch.Tensor, torch.Tensor]  # h and c, each [1, batch, hidden]


class LSTMConfig(PreTrainedConfig):
    vocab_size: int = 8000
    embedding_size: int = 256
    hidden_size: int = 512
    dropout: float = 0.1
    initializer_range: float = 0.05
    pad_token_id: int | None = 0
    bos_token_id: int | None = 1
    eos_token_id: int | None = 2


@dataclass
class LSTMCache:
    """All that a generator needs of the tokens so far. Each tensor's first dimension is the batch."""

    tensors: dict[str, torch.Tensor] = field(default_factory=dict)
    length: int = 0

    def state(self, layer: int) -> LstmState | None:
        return (self.tensors[f"h{layer}"][None], self.tensors[f"c{layer}"][None]) if self.length else None

    def set_state(self, layer: int, state: LstmState) -> None:
        self.tensors[f"h{layer}"], self.tensors[f"c{layer}"] = state[0][0], state[1][0]

    def get_seq_length(self) -> int:
        return self.length

    def reorder_cache(self, rows: torch.Tensor) -> None:
        self.tensors = {name: tensor[rows] for name, tensor in self.tensors.items()}

    @classmethod
    def continuing(cls, cache: object) -> "LSTMCache":
        """`generate` starts every model off with an empty cache of attention keys, which is of no use here."""
        return cache if isinstance(cache, cls) else cls()


class LockedDropout(nn.Dropout):
    """One mask for all the steps of a sequence (Gal and Ghahramani 2016)."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training else input


def _in_order(steps: torch.Tensor, order: torch.Tensor) -> torch.Tensor:
    return steps.gather(1, order[..., None].expand_as(steps))


def _real_first(mask: torch.Tensor) -> torch.Tensor:
    return mask.int().argsort(dim=1, descending=True, stable=True)


def run_lstm(
    lstm: nn.Module, inputs: torch.Tensor, mask: torch.Tensor | None, state: LstmState | None
) -> tuple[torch.Tensor, LstmState]:
    """The outputs, and the state after each row's last real step. Padding may stand anywhere."""
    if mask is None or bool(mask.all()):
        if inputs.shape[1] == 1 and state and not lstm.training:  # the fused kernel lays out its weights at each call
            h, c = torch.lstm_cell(inputs[:, 0], (state[0][0], state[1][0]), *lstm.parameters())
            return h[:, None], (h[None], c[None])
        return lstm(inputs, state)
    order, lengths = _real_first(mask), mask.sum(1)
    packed = nn.utils.rnn.pack_padded_sequence(_in_order(inputs, order), lengths.clamp(min=1).cpu(), True, False)
    outputs, (h, c) = lstm(packed, state)
    outputs = nn.utils.rnn.pad_packed_sequence(outputs, True, total_length=inputs.shape[1])[0]
    moved, before = (lengths > 0)[:, None], state or (0, 0)
    return _in_order(outputs, order.argsort(1)), (torch.where(moved, h, before[0]), torch.where(moved, c, before[1]))


class BiLSTM(nn.Module):
    """Equation 1. Two plain LSTMs over reordered steps, since a packed batch misses the CPU's fused kernel."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(input_size, hidden_size, batch_first=True) for _ in range(2))

    def forward(self, inputs: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """[batch, steps, 2 * hidden]. Each direction meets the padding only after the real steps."""
        orders = _real_first(mask), mask.shape[1] - 1 - _real_first(mask.flip(1))
        halves = (
            _in_order(lstm(_in_order(inputs, order))[0], order.argsort(1))
            for lstm, order in zip((self.forwards, self.backwards), orders, strict=True)
        )
        return torch.cat(list(halves), dim=-1)
