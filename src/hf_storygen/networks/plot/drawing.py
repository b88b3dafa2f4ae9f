"""Seeded draws, in batches."""

import torch

from .events import check_number


def generator_for(seed: int | None, device: torch.device) -> torch.Generator:
    generator = torch.Generator(device)
    if seed is None:
        generator.seed()
        return generator
    check_number("seed", seed, -(2**63), 2**64 - 1)
    return generator.manual_seed(seed)


def uniform(count: int, generator: torch.Generator) -> torch.Tensor:
    """In (0, 1]."""
    return 1 - torch.rand(count, generator=generator, dtype=torch.float64, device=generator.device)


def draw(weights: torch.Tensor, generator: torch.Generator, rows: torch.Tensor | None = None) -> torch.Tensor:
    """A column from each row of `weights`, or from each of `rows`. `torch.multinomial` takes ten times as long."""
    totals = weights.cumsum(1, dtype=torch.float64)
    offsets = 2 * torch.arange(len(weights), device=weights.device)
    rows = offsets // 2 if rows is None else rows
    ladder = totals.div_(totals[:, -1:].clone()).add_(offsets[:, None]).flatten()
    points = offsets[rows] + uniform(len(rows), generator).clamp(min=1e-9)  # or the sum rounds a tiny share to none
    return torch.searchsorted(ladder, points) - rows * weights.shape[1]
