"""Runs many token-by-token scripts against a language model as one cached batch."""

import inspect
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch

from .batching import pad, split_sources

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class NextToken:
    log_probs: np.ndarray  # [vocabulary]
    likeliest: list[int]


# Yields tokens for the model to read, first its whole prompt, and is sent what may follow them.
Script = Generator[list[int], NextToken, Result]


class _CachedBatch:
    def __init__(self, model: Any) -> None:
        self.model = model
        backbone = model.get_base_model() if hasattr(model, "get_base_model") else model
        self._accepted = set(inspect.signature(backbone.forward).parameters)
        self._cache: Any = None
        self._mask = torch.empty(0)
        self._source: Any = None  # an encoder's output

    def read(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        """The logits after each row. Only the first call may be ragged, so no row has padding inside it."""
        if self._cache is None and self.model.config.is_encoder_decoder:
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
        return output.logits[:, -1]

    @property
    def is_recurrent(self) -> bool:
        """Such a cache takes one token at a time: given several, Mamba's gives other logits than it should."""
        return any(hasattr(layer, "recurrent_states") for layer in getattr(self._cache, "layers", ()))

    def keep(self, rows: list[int]) -> None:
        """Go on with these rows, which may repeat."""
        if rows != list(range(len(self._mask))):
            index = torch.tensor(rows, device=self._mask.device)
            self._mask = self._mask[index]
            self._cache.reorder_cache(index)
            if self._source is not None:
                self._source = type(self._source)(**{name: value[index] for name, value in self._source.items()})


@torch.inference_mode()
def run_scripts(model: Any, scripts: Sequence[Script[Result]], top_k: int) -> list[Result]:
    """Scripts share a row for as long as their tokens agree, and each leaves the batch when it returns."""
    prompts: dict[tuple[int, ...], int] = {}
    rows = {number: prompts.setdefault(tuple(next(script)), len(prompts)) for number, script in enumerate(scripts)}
    unread: dict[int, list[int]] = {number: [] for number in rows}
    results: dict[int, Result] = {}
    batch = _CachedBatch(model)
    logits = batch.read(list(prompts))
    while True:
        if waiting := [number for number in rows if not unread[number]]:
            asked = list(dict.fromkeys(rows[number] for number in waiting))
            log_probs = logits[asked].log_softmax(-1, dtype=torch.float32)
            likeliest = log_probs.topk(min(top_k, log_probs.shape[-1])).indices.tolist()
            answers = dict(zip(asked, map(NextToken, log_probs.cpu().numpy(), likeliest), strict=True))
            for number in waiting:
                try:
                    while not unread[number]:  # with nothing new to read, the same tokens may follow
                        unread[number] = list(scripts[number].send(answers[rows[number]]))
                except StopIteration as finished:
                    results[number] = finished.value
                    del rows[number]
        if not rows:
            return [results[number] for number in range(len(scripts))]
        width = 1 if batch.is_recurrent else min(len(unread[number]) for number in rows)
        steps: dict[tuple[int, ...], int] = {}  # a row and the tokens that it reads, to its new row
        for number, row in rows.items():
            rows[number] = steps.setdefault((row, *unread[number][:width]), len(steps))
            del unread[number][:width]
        batch.keep([row for row, *_ in steps])
        logits = batch.read([tokens for _, *tokens in steps])
