"""Any language model as a batch of rows on its own cache."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch

from .batching import pad, split_sources


class CachedBatch:
    """All rows start together and advance by the same number of tokens, so that none has padding inside it."""

    takes_new_rows = False

    def __init__(self, model: Any) -> None:
        self.model = model
        backbone = model.get_base_model() if hasattr(model, "get_base_model") else model
        self._accepted = set(inspect.signature(backbone.forward).parameters)
        self._cache: Any = None
        self._mask = torch.empty(0)
        self._source: Any = None  # an encoder's output

    def width(self, shortest: int) -> int:
        """A recurrent cache takes one token at a time: given several, Mamba's gives other logits than it should."""
        is_recurrent = any(hasattr(layer, "recurrent_states") for layer in getattr(self._cache, "layers", ()))
        return 1 if is_recurrent else shortest

    def read(self, parents: Sequence[Any], rows: Sequence[Sequence[int]]) -> tuple[Sequence[Any], torch.Tensor]:
        if parents[0] is not None:
            self._keep(list(parents))
        else:
            self._cache = None
            if self.model.config.is_encoder_decoder:
                sources, rows = split_sources(self.model.config, rows)
                self._source = self.model.get_encoder()(**pad(sources, 0, self.model.device))
        ids, mask = pad(rows, 0, self.model.device, left=True).values()
        self._mask = mask if self._cache is None else torch.cat([self._mask, mask], dim=1)
        # An index copies the last position out. A slice of it would send a frozen output layer down a far slower path.
        last = ids.new_tensor([ids.shape[1] - 1])
        optional = {"position_ids": (self._mask.cumsum(1) - 1).clamp(min=0), "logits_to_keep": last}
        if self._source is None:
            context = {"attention_mask": self._mask}
        else:
            context = {"decoder_attention_mask": self._mask, "encoder_outputs": self._source}
        inputs = self.model.prepare_inputs_for_generation(
            ids,
            cache=self._cache,
            is_first_iteration=self._cache is None,
            use_cache=True,
            **context,
            **{name: value for name, value in optional.items() if name in self._accepted},
        )
        output = self.model(**inputs)
        self._cache = output.cache
        return range(len(rows)), output.logits[:, -1]

    def _keep(self, rows: list[int]) -> None:
        """Go on with these rows, which may repeat."""
        if rows != list(range(len(self._mask))):
            index = torch.tensor(rows, device=self._mask.device)
            self._mask = self._mask[index]
            self._cache.reorder_cache(index)
            if self._source is not None:
                self._source = type(self._source)(**{name: value[index] for name, value in self._source.items()})
