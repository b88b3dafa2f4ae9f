"""The log-probabilities of chosen tokens, with a backward pass that makes no new tensor of the vocabulary's size."""

from typing import Any

import torch


class _Picked(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: torch.Tensor, tokens: torch.Tensor, dtype: torch.dtype | None) -> torch.Tensor:
        context.save_for_backward(log_probs := logits.log_softmax(-1, dtype=dtype), tokens)
        return log_probs.gather(-1, tokens)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        log_probs, tokens = context.saved_tensors
        return log_probs.exp_().mul_(-gradient.sum(-1, keepdim=True)).scatter_add_(-1, tokens, gradient), None, None


def picked_log_probs(logits: torch.Tensor, tokens: torch.Tensor, dtype: torch.dtype | None = torch.float32) -> Any:
    """As `logits.log_softmax(-1, dtype=dtype).gather(-1, tokens)`."""
    return _Picked.apply(logits, tokens, dtype)
