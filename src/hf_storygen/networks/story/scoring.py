"""A language model's predictions for chosen tokens."""

from collections.abc import Sequence
from typing import Any

import torch

from .batching import pad, split_sources


def model_inputs(
    config: Any, rows: Sequence[Sequence[int]], device: torch.device | None = None
) -> dict[str, torch.Tensor]:
    """Whole prompts, padded on the right, where no real token looks."""
    if not config.is_encoder_decoder:
        return {"input_ids": pad(rows, 0, device)["input_ids"]}
    sources, targets = split_sources(config, rows)
    return pad(sources, 0, device) | {"decoder_input_ids": pad(targets, 0, device)["input_ids"]}


def logits_at(model: Any, inputs: dict[str, torch.Tensor], predicting: torch.Tensor) -> torch.Tensor:
    """[positions, vocabulary], row after row: what follows the positions that `predicting` marks."""
    # Only these positions reach the costly output layer. As a hook, this keeps any logit scaling after that layer.
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: (states[0][predicting][None],)):
        return model(**inputs, use_cache=False).logits.squeeze(0)
