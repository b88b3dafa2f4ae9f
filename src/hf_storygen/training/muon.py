"""Muon (Jordan et al. 2024): momentum whose singular values are evened out.

torch's own always computes in bfloat16, which makes a step take many seconds on a CPU that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MOMENTUM, _ITERATIONS = 0.9, 4
_QUINTIC = 3.4445, -4.7750, 2.0315
_ADAMW_RMS = 0.2  # updates are scaled to this, so that learning rates mean what they do for AdamW (Liu et al. 2025)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz iterations, run on the Gram matrix of the short side, which is a quarter of an LSTM's weight."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    (a, b, c), gram = _QUINTIC, matrix @ matrix.T
    factors: list[torch.Tensor] = []
    for remaining in reversed(range(_ITERATIONS)):
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        factors.insert(0, factor)
        if remaining:
            gram = factor @ gram @ factor
    return torch.linalg.multi_dot([*factors, matrix])


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                update = orthogonalised(weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update, alpha=group["lr"] * _ADAMW_RMS * max(weight.shape) ** 0.5)
