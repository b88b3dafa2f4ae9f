"""Fixed weights, laid out once for the CPU's matrix kernels."""

import platform
from collections.abc import Callable

import torch

MAX_PACKED_PARAMETERS = 500_000_000  # of a model, since packed weights are a copy
_USUAL_ROWS = 64


def can_pack(weight: torch.Tensor) -> bool:
    if weight.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    is_native = weight.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return platform.machine().lower() in ("x86_64", "amd64") and (weight.dtype == torch.float32 or is_native)


def packed_linear(weight: torch.Tensor, bias: torch.Tensor | None = None) -> Callable[[torch.Tensor], torch.Tensor]:
    """With the oneDNN calls that torch's compiler emits for frozen weights, and none of its compile time."""
    if not can_pack(weight):
        return lambda inputs: torch.nn.functional.linear(inputs, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), _USUAL_ROWS)
    multiply = torch.ops.mkldnn._linear_pointwise.default
    return lambda inputs: multiply(inputs, packed, bias, "none", [], "")
