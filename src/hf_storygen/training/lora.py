"""A pretrained model with a trainable LoRA adapter."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from types import MethodType
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.lora import Linear
from transformers.pytorch_utils import Conv1D

from ..hardware import fast_dtype
from ..loading import load_model
from ..networks.story.packed import MAX_PACKED_PARAMETERS, can_pack, packed_linear
from .recipe import LoraRecipe
from .run_folder import trainable

_ADAPTER = "default"


def load_with_adapter(
    auto_class: Any, task_type: str, recipe: LoraRecipe, device: torch.device, **options: Any
) -> tuple[Any, Any]:
    """The recipe's base with a new adapter, or with its own when it is one."""
    if device.type == "cpu":
        options["attn_implementation"] = "eager"  # on stories, the fused kernel's backward pass is several times slower
    torch.manual_seed(recipe.seed)
    model, tokenizer = load_model(auto_class, recipe.base, dtype=fast_dtype(device), trainable=True, **options)
    if not isinstance(model, PeftModel):
        frozen = range(int(recipe.frozen_layers * model.config.get_text_config().num_hidden_layers))
        config = LoraConfig(
            task_type=task_type,
            r=recipe.lora_rank,
            lora_alpha=recipe.lora_alpha,
            target_modules="all-linear",
            exclude_modules=rf"\D*\.({'|'.join(map(str, frozen))})\..*" if frozen else None,
            fan_in_fan_out=any(isinstance(module, Conv1D) for module in model.modules()),
        )
        model = get_peft_model(model, config)
    for weight in trainable(model).values():
        weight.data = weight.data.float()
    for module in model.modules():
        if type(module) is Linear and _is_plain(module):
            module.forward = MethodType(_accumulating_forward, module)
    if device.type == "cpu" and model.num_parameters() <= MAX_PACKED_PARAMETERS:
        for module in model.modules():
            is_frozen = type(module) is torch.nn.Linear and not module.weight.requires_grad
            if is_frozen and module.weight.dtype == torch.float32 and can_pack(module.weight):
                module.forward = partial(_FrozenProduct.apply, _PackedBothWays(module))
    return model, tokenizer


class _PackedBothWays:
    def __init__(self, layer: torch.nn.Linear) -> None:
        self._weight, self.forward = layer.weight, packed_linear(layer.weight, layer.bias)

    @cached_property
    def backward(self) -> Callable[[torch.Tensor], torch.Tensor]:
        return packed_linear(self._weight.T)


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: _PackedBothWays, inputs: torch.Tensor) -> torch.Tensor:
        context.weights = weights
        return weights.forward(inputs.contiguous())

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, context.weights.backward(gradient.contiguous())


def _is_plain(layer: Any) -> bool:
    no_dropout = isinstance(layer.lora_dropout[_ADAPTER], torch.nn.Identity)
    return no_dropout and not layer.lora_variant and layer.lora_B[_ADAPTER].bias is None


def _accumulating_forward(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    """peft's result without its casts and full-size temporaries, which take a third of a step on a CPU."""
    rows = inputs.reshape(-1, inputs.shape[-1])
    outputs = layer.base_layer(rows)
    down, up = layer.lora_A[_ADAPTER](rows), layer.lora_B[_ADAPTER].weight
    outputs.addmm_(down.to(outputs.dtype), up.to(outputs.dtype).T, alpha=layer.scaling[_ADAPTER])
    return outputs.view(*inputs.shape[:-1], -1)


def save_adapter(model: Any, folder: Path) -> None:
    """In peft's layout and half precision."""
    weights = {name: weight.detach().half() for name, weight in trainable(model).items()}
    model.save_pretrained(folder, state_dict=model.state_dict() | weights, save_embedding_layers=False)
    (folder / "README.md").unlink()  # peft's blank card
