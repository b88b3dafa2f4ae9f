"""Metropolis-Hastings over plots, with all chains in one batch.

The target is the succession model's probability to the power 1 / temperature, times the criteria, among the plots that
hold the pattern.
"""

from collections.abc import Callable

import torch

from .drawing import draw, uniform
from .events import SLOTS
from .pattern import Pattern
from .succession import SuccessionModel, predecessors
from .tokenizer import START_ID, slot_ranges

_FAULT = -1e6  # stands in for minus infinity, so that a plot with fewer faults is the better one

Weigh = Callable[[torch.Tensor], torch.Tensor]


def summed(log_weights: torch.Tensor) -> torch.Tensor:
    return log_weights.clamp(min=_FAULT).sum(1)


class Chains:
    def __init__(
        self,
        plots: torch.Tensor,
        succession: SuccessionModel,
        pattern: Pattern,
        weigh: Weigh,
        hints: torch.Tensor,
        temperature: float,
        generator: torch.Generator,
    ) -> None:
        self.plots, self.succession, self.pattern = plots, succession, pattern
        self.weigh, self.hints, self.temperature, self.generator = weigh, hints, temperature, generator
        self.log_probs = succession.log_probs(predecessors(plots), plots)  # [chains, events]
        self.log_weights = summed(weigh(plots))
        self.accepted = self.proposed = 0

    @property
    def scores(self) -> torch.Tensor:
        return self.log_probs.mean(1) / SLOTS

    def sweep(self) -> None:
        """Each event is offered a replacement, and then some are offered a swap, which moves the pattern's steps."""
        events = self.plots.shape[1]
        for place in range(events):
            self._replace(place)
        for _ in range((events + 3) // 5):
            self._swap()

    def _replace(self, place: int) -> None:
        """The new event is drawn from the succession model, among those that keep the pattern."""
        count, model = len(self.plots), self.succession
        allowed = self.pattern.needed_at(self.plots, place)
        hidden, cell = model.encode(predecessors(self.plots)[:, place])
        # The new event and the old one go through the decoder together: the Hastings correction needs both.
        state, words = (hidden.repeat(1, 2, 1), cell.repeat(1, 2, 1)), self.plots.new_full([2 * count], START_ID)
        plots, log_probs = self.plots.clone(), self.log_probs.clone()
        log_probs[:, place], correction = 0, log_probs.new_zeros(count)
        for slot, ids in enumerate(slot_ranges(model.config)):
            target, state = model.step(slot, words, state)
            tempered = (target / self.temperature + self.hints[slot, ids]).view(2, count, -1)
            proposal = tempered.masked_fill_(~allowed[:, slot, ids], -torch.inf).log_softmax(-1)
            plots[:, place, slot] = draw(proposal[0].exp(), self.generator) + ids.start
            words = torch.cat([plots[:, place, slot], self.plots[:, place, slot]])
            columns = words.view(2, count, 1) - ids.start
            forth, back = proposal.gather(2, columns)[..., 0]
            correction += back - forth
            log_probs[:, place] += target[:count].gather(1, columns[0])[:, 0]
        if place + 1 < plots.shape[1]:
            log_probs[:, place + 1] = model.log_probs(plots[:, place], plots[:, place + 1])
        self._decide(plots, log_probs, correction)

    def _swap(self) -> None:
        count, events = self.plots.shape[:2]
        chains = torch.arange(count, device=self.plots.device)[:, None]
        first = torch.randint(events - 1, [count, 1], generator=self.generator, device=self.plots.device)
        places = (first + torch.arange(3, device=first.device)).clamp(max=events - 1)
        plots, log_probs = self.plots.clone(), self.log_probs.clone()
        plots[chains, places[:, :2]] = self.plots[chains, places[:, :2].flip(1)]
        log_probs[chains, places] = self.succession.log_probs(
            predecessors(plots)[chains, places], plots[chains, places]
        )
        self._decide(plots, log_probs, torch.where(self.pattern.holds(plots), 0.0, -torch.inf))

    def _decide(self, plots: torch.Tensor, log_probs: torch.Tensor, correction: torch.Tensor) -> None:
        log_weights = summed(self.weigh(plots))
        gain = (log_probs - self.log_probs).sum(1) / self.temperature + (log_weights - self.log_weights) + correction
        taken = uniform(len(plots), self.generator).log() <= gain
        self.plots[taken], self.log_probs[taken] = plots[taken], log_probs[taken]
        self.log_weights[taken] = log_weights[taken]
        self.accepted += int(taken.sum())
        self.proposed += len(taken)


def drift(trace: torch.Tensor) -> float:
    """How far the chains' mean score moved in the second half of the sweeps, in standard errors (after Geweke 1992)."""
    changes = trace[-1] - trace[(len(trace) - 1) // 2]
    return float(changes.mean() / (changes.std() / len(changes) ** 0.5).clamp(min=1e-9))
