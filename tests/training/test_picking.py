import pytest
import torch

from hf_storygen.training.picking import picked_log_probs


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_values_and_gradients_are_those_of_log_softmax(dtype):
    logits, tokens = torch.randn(3, 7, dtype=dtype, requires_grad=True), torch.tensor([[0, 0], [1, 6], [5, 2]])
    ours, plain = picked_log_probs(logits, tokens), logits.log_softmax(-1, dtype=torch.float32).gather(-1, tokens)
    weights = torch.randn(3, 2)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each, logits, weights) for each in (ours, plain)))
