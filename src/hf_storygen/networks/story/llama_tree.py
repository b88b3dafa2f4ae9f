"""A small Llama on the CPU, with one cache for all rows: a tree of the tokens read so far.

Rows may start at any time and read any number of tokens, and no prefix is read twice. The logits are the model's own.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import nn

from .packed import MAX_PACKED_PARAMETERS, packed_linear

_PLAIN_MODULES = ("torch.nn.modules.", "transformers.activations", "transformers.models.llama.")
_FIRST_NODES = 4096
_ROOT = -1


def is_small_llama(model: Any) -> bool:
    """As transformers builds it. An adapter, a quantised layer or a hook would be passed over here."""
    if model.config.model_type != "llama" or model.training or not hasattr(model, "lm_head"):
        return False
    parts = list(model.modules())
    return (
        model.config.rope_parameters["rope_type"] in ("default", "llama3")
        and all(type(each).__module__.startswith(_PLAIN_MODULES) for each in parts)
        and not any(each._forward_hooks or each._forward_pre_hooks or "forward" in vars(each) for each in parts)
        and all(type(each) is nn.Parameter and each.is_cpu and each.dtype == model.dtype for each in model.parameters())
        and sum(each.numel() for each in model.parameters()) <= MAX_PACKED_PARAMETERS
    )


def _joined(*layers: Any, after: Any = None) -> Any:
    """Linear layers with one input, as one. It takes in the gains of the norm that it comes `after`."""
    weight = torch.cat([each.weight for each in layers])
    bias = None if layers[0].bias is None else torch.cat([each.bias for each in layers])
    return packed_linear(weight if after is None else weight.mul_(after.weight.float() * weight.shape[1] ** 0.5), bias)


class _Layer:
    def __init__(self, layer: Any) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self.qkv = _joined(attention.q_proj, attention.k_proj, attention.v_proj, after=layer.input_layernorm)
        self.gate_up = _joined(mlp.gate_proj, mlp.up_proj, after=layer.post_attention_layernorm)
        self.out, self.down, self.activation = _joined(attention.o_proj), _joined(mlp.down_proj), mlp.act_fn.forward


_PACKING = threading.Lock()
_PACKED: WeakKeyDictionary[Any, tuple[Any, list[_Layer], Any]] = WeakKeyDictionary()


def _packed(model: Any) -> tuple[list[_Layer], Any]:
    """The layers and the output layer. Checksums show any change to the weights, even one made through `.data`."""
    state = [(each.data_ptr(), int(each.view(torch.int16).sum(dtype=torch.int16))) for each in model.parameters()]
    with _PACKING:
        if model not in _PACKED or _PACKED[model][0] != state:
            _PACKED.pop(model, None)
            _PACKED[model] = state, list(map(_Layer, model.model.layers)), _joined(model.lm_head)
        return _PACKED[model][1:]


@dataclass(frozen=True, eq=False)
class _Row:
    nodes: list[int]  # from the root
    fresh: int  # how many of them, at the end, this step computes


class _Attention:
    """Of rows that each have `width` fresh tokens, which start at `first` among this step's."""

    def __init__(self, rows: Sequence[_Row], first: int, config: Any, dtype: torch.dtype) -> None:
        self.count, self.width = len(rows), rows[0].fresh
        self.tokens = slice(first, first + self.count * self.width)
        lengths = torch.tensor([len(row.nodes) for row in rows])
        nodes = np.zeros((len(rows), int(lengths.max())), dtype=np.int64)
        for padded, row in zip(nodes, rows, strict=True):
            padded[: len(row.nodes)] = row.nodes
        self.nodes = torch.from_numpy(nodes).flatten()
        self.positions = lengths[:, None] - self.width + torch.arange(self.width)  # [rows, width]
        self.key_heads, self.sharing = (
            config.num_key_value_heads,
            config.num_attention_heads // config.num_key_value_heads,
        )
        hidden = torch.arange(nodes.shape[1]) > self.positions.repeat_interleave(self.sharing, 1)[:, None, :, None]
        self.mask = torch.zeros(hidden.shape, dtype=dtype).masked_fill_(hidden, -torch.inf)

    def __call__(self, queries: torch.Tensor, cache: torch.Tensor) -> torch.Tensor:
        """The heads that share a key head attend as so many more queries, so that its keys are read once."""
        size = queries.shape[-1]
        keys, values = (
            cache.index_select(0, self.nodes).view(self.count, -1, 2, self.key_heads, size).permute(2, 0, 3, 1, 4)
        )
        grouped = queries[self.tokens].view(self.count, self.width, self.key_heads, self.sharing, size).transpose(1, 2)
        found = nn.functional.scaled_dot_product_attention(grouped.flatten(2, 3), keys, values, self.mask)
        return found.view(grouped.shape).transpose(1, 2).reshape(self.count * self.width, -1)


class LlamaTree:
    takes_new_rows = True

    def __init__(self, model: Any) -> None:
        self.body, self.config = model.model, model.config
        self.layers, self.head = _packed(model)
        self._children: dict[tuple[int, int], int] = {}  # by node and token
        self._size, self._eps = 0, torch.tensor(self.config.rms_norm_eps * self.config.hidden_size).sqrt()
        shape = _FIRST_NODES, 2 * self.config.num_key_value_heads, self.config.head_dim
        self._caches = [torch.empty(shape, dtype=model.dtype) for _ in self.layers]

    def width(self, shortest: int) -> None:
        return None

    def _extended(self, parent: _Row | None, tokens: Sequence[int]) -> _Row:
        """The last token is computed even if it is in the tree, since its logits were not kept."""
        nodes, known = list(parent.nodes) if parent else [], 0
        while known < len(tokens) - 1 and (step := (nodes[-1] if nodes else _ROOT, tokens[known])) in self._children:
            nodes.append(self._children[step])
            known += 1
        for token in tokens[known:]:
            self._children.setdefault((nodes[-1] if nodes else _ROOT, token), self._size)
            nodes.append(self._size)
            self._size += 1
        return _Row(nodes, len(tokens) - known)

    def read(self, parents: Sequence[Any], rows: Sequence[Sequence[int]]) -> tuple[Sequence[Any], torch.Tensor]:
        extended = list(map(self._extended, parents, rows))
        if self._size > len(self._caches[0]):
            for index, cache in enumerate(self._caches):
                self._caches[index] = cache.new_empty(2 * self._size, *cache.shape[1:])
                self._caches[index][: len(cache)] = cache
        ids: list[int] = []
        nodes: list[int] = []
        groups, last = [], [0] * len(rows)
        for width in {row.fresh for row in extended}:
            members = [index for index, row in enumerate(extended) if row.fresh == width]
            groups.append(
                _Attention([extended[each] for each in members], len(ids), self.config, self._caches[0].dtype)
            )
            for index in members:
                ids += rows[index][-width:]
                nodes += extended[index].nodes[-width:]
                last[index] = len(ids) - 1
        states = self._forward(torch.tensor(ids), torch.tensor(nodes), groups)
        return extended, self.head(self.body.norm(states[last]))

    def _normed(self, states: torch.Tensor) -> torch.Tensor:
        """RMS norm in three operations. Its gains and the root of the width are in the next layer's weights."""
        return states / torch.linalg.vector_norm(states, dim=1, keepdim=True).hypot_(self._eps)

    def _forward(self, ids: torch.Tensor, nodes: torch.Tensor, groups: list[_Attention]) -> torch.Tensor:
        config, states = self.config, self.body.embed_tokens(ids)
        heads, size = config.num_attention_heads, config.head_dim
        cos, sin = self.body.rotary_emb(states, torch.cat([each.positions.flatten() for each in groups])[:, None])
        sin[..., : size // 2].neg_()  # rotating a half is then a roll
        turned = heads + config.num_key_value_heads
        for layer, cache in zip(self.layers, self._caches, strict=True):
            qkv = layer.qkv(self._normed(states)).view(len(ids), -1, size)
            rotated = qkv[:, :turned]
            rolled = rotated.roll(size // 2, -1)
            rotated.mul_(cos).addcmul_(rolled, sin)
            cache.index_copy_(0, nodes, qkv[:, heads:])
            found = [attention(qkv[:, :heads], cache) for attention in groups]
            states += layer.out(torch.cat(found) if len(found) > 1 else found[0])
            gate, up = layer.gate_up(self._normed(states)).chunk(2, -1)
            states += layer.down(layer.activation(gate).mul_(up))
        return states
