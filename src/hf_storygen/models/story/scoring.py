"""A causal language model's loss on chosen tokens."""

from typing import Any

import torch


def token_losses(model: Any, input_ids: torch.Tensor, counted: torch.Tensor) -> torch.Tensor:
    """The loss of each counted token, row after row. Rows are padded on the right, where no counted token looks."""
    predicting = counted[:, 1:]
    # Only these positions reach the costly output layer. As a hook, this keeps any logit scaling after that layer.
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: (inputs[0][predicting][None],)):
        logits = model(input_ids=input_ids[:, :-1], use_cache=False).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), input_ids[:, 1:][predicting], reduction="none")
