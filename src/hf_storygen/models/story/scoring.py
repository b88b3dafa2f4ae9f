"""A causal language model's predictions for chosen tokens."""

from typing import Any

import torch


def log_probs_at(model: Any, input_ids: torch.Tensor, counted: torch.Tensor) -> torch.Tensor:
    """[counted tokens, vocabulary], row after row. Rows are padded on the right, where no counted token looks."""
    predicting = counted[:, 1:]
    # Only these positions reach the costly output layer. As a hook, this keeps any logit scaling after that layer.
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: (inputs[0][predicting][None],)):
        logits = model(input_ids=input_ids[:, :-1], use_cache=False).logits[0]
    return logits.log_softmax(-1, dtype=torch.float32)
