"""Runs many token-by-token scripts against a language model as one batch."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch

from .cached_batch import CachedBatch
from .llama_tree import LlamaTree, is_small_llama

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class NextToken:
    log_probs: np.ndarray  # [vocabulary]
    likeliest: np.ndarray  # token ids, in order


# Yields tokens for the model to read, first its whole prompt, and is sent what may follow them.
Script = Generator[list[int], NextToken, Result]


@dataclass(eq=False)
class _Running:
    script: Script[Any]
    finish: Callable[[Any], None]
    unread: list[int] = field(default_factory=list)
    row: Any = None  # what the batch has read for it


class Stepper:
    """Scripts share a row for as long as their tokens agree, and each leaves the batch when it returns."""

    @torch.inference_mode()
    def __init__(self, model: Any, top_k: int, batch_size: int) -> None:
        self._batch = LlamaTree(model) if is_small_llama(model) else CachedBatch(model)
        self._top_k, self._batch_size = top_k, batch_size
        self._waiting: deque[_Running] = deque()

    def submit(self, scripts: Sequence[Script[Result]], then: Callable[[list[Result]], object]) -> None:
        """`then` gets their results when all have returned, and may submit more."""
        results: dict[int, Result] = {}

        def finishing(number: int) -> Callable[[Result], None]:
            def finish(result: Result) -> None:
                results[number] = result
                if len(results) == len(scripts):
                    then([results[each] for each in range(len(scripts))])

            return finish

        self._waiting += (_Running(script, finishing(number)) for number, script in enumerate(scripts))

    @torch.inference_mode()
    def run(self) -> None:
        running: list[_Running] = []
        while running or self._waiting:
            if self._batch.takes_new_rows or not running:
                while self._waiting and len(running) < self._batch_size:
                    running.append(each := self._waiting.popleft())
                    each.unread = list(next(each.script))
            running = self._step(running)

    def _step(self, running: list[_Running]) -> list[_Running]:
        """Returns those that go on."""
        is_start = running[0].row is None
        width = None if is_start else self._batch.width(min(len(each.unread) for each in running))
        steps: dict[tuple[Any, tuple[int, ...]], int] = {}  # a row and the tokens that it reads, to its place
        places = {each: steps.setdefault((each.row, tuple(each.unread[:width])), len(steps)) for each in running}
        rows, logits = self._batch.read(*zip(*steps, strict=True))
        for each, place in places.items():
            each.row = rows[place]
            del each.unread[:width]
        if not (asking := [each for each in running if not each.unread]):
            return running
        asked = sorted({places[each] for each in asking})
        log_probs = (logits if len(asked) == len(logits) else logits[asked]).log_softmax(-1, dtype=torch.float32)
        likeliest = log_probs.topk(min(self._top_k, log_probs.shape[-1])).indices.cpu().numpy()
        answers = dict(zip(asked, map(NextToken, log_probs.cpu().numpy(), likeliest), strict=True))
        for each in asking:
            try:
                while not each.unread:  # with nothing new to read, the same tokens may follow
                    each.unread = list(each.script.send(answers[places[each]]))
            except StopIteration as finished:
                each.finish(finished.value)
        return [each for each in running if each.unread]


def run_scripts(model: Any, scripts: Sequence[Script[Result]], top_k: int, batch_size: int) -> list[Result]:
    results: list[Result] = []
    for start in range(0, len(scripts), batch_size):  # a stepper each, since its cache only grows
        stepper = Stepper(model, top_k, batch_size)
        stepper.submit(scripts[start : start + batch_size], results.extend)
        stepper.run()
    return results
