"""Lists of token ids to padded batches."""

from collections.abc import Sequence
from typing import Any

import torch


def batches_by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Indices grouped by length, each group at most `max_tokens` when padded. Equal lengths keep their order."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > max_tokens:
            batches.append([])
        batches[-1].append(index)
    return batches


def source_length(config: Any, ids: Sequence[int]) -> int:
    """A prompt for an encoder-decoder holds the encoder's tokens, then the decoder's from its start token on."""
    return ids.index(config.decoder_start_token_id, 1) if config.is_encoder_decoder else 0


def split_sources(config: Any, rows: Sequence[Sequence[int]]) -> tuple[list[Sequence[int]], list[Sequence[int]]]:
    cuts = [(row, source_length(config, row)) for row in rows]
    return [row[:cut] for row, cut in cuts], [row[cut:] for row, cut in cuts]


def pad(
    rows: Sequence[Sequence[int]], value: int, device: torch.device | None = None, *, left: bool = False
) -> dict[str, torch.Tensor]:
    width = max(map(len, rows))

    def padded(row: Sequence[int], filler: int) -> list[int]:
        padding = [filler] * (width - len(row))
        return [*padding, *row] if left else [*row, *padding]

    return {
        "input_ids": torch.tensor([padded(row, value) for row in rows], device=device),
        "attention_mask": torch.tensor([padded([1] * len(row), 0) for row in rows], device=device),
    }
