"""Metropolis-Hastings over plots, with all chains in one batch.

The target is the succession model's probability to the power 1 / temperature, times the criteria, among the plots that
hold the pattern.
"""

from collections.abc import Callable
from typing import NamedTuple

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


class _Site(NamedTuple):
    """A place in each plot, as the event before it leaves it. Each tensor's first dimension is the chains."""

    hidden: torch.Tensor
    cell: torch.Tensor
    allowed: torch.Tensor
    target: torch.Tensor  # the log-probability of the event that stands there
    proposal: torch.Tensor  # and that of proposing it, for the Hastings correction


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
        site = self._site(self.plots, 0)
        for place in range(events):
            site = self._replace(place, site)
        for _ in range((events + 3) // 5):
            self._swap()

    def _proposal(self, target: torch.Tensor, allowed: torch.Tensor, slot: int, ids: slice) -> torch.Tensor:
        leaning = (target / self.temperature).add_(self.hints[slot, ids])
        return leaning.masked_fill_(~allowed[:, slot, ids], -torch.inf).log_softmax(-1)

    def _site(self, plots: torch.Tensor, place: int) -> _Site:
        state = self.succession.encode(predecessors(plots)[:, place])
        allowed, target, proposal = self.pattern.needed_at(plots, place), [], []
        slots = zip(self.succession.decode(state, plots[:, place]), slot_ranges(self.succession.config), strict=True)
        for slot, (log_probs, ids) in enumerate(slots):
            words = plots[:, place, slot, None] - ids.start
            target.append(log_probs.gather(1, words))
            proposal.append(self._proposal(log_probs, allowed, slot, ids).gather(1, words))
        hidden, cell = (each.transpose(0, 1) for each in state)
        return _Site(hidden, cell, allowed, torch.cat(target, 1).sum(1), torch.cat(proposal, 1).sum(1))

    def _replace(self, place: int, site: _Site) -> _Site:
        """Offers an event drawn from the succession model, among those that keep the pattern. Returns the next site."""
        plots, log_probs, correction = self.plots.clone(), self.log_probs.clone(), site.proposal.clone()
        state, words = (site.hidden.transpose(0, 1), site.cell.transpose(0, 1)), plots.new_full([len(plots)], START_ID)
        log_probs[:, place] = 0
        for slot, ids in enumerate(slot_ranges(self.succession.config)):
            target, state = self.succession.step(slot, words, state)
            proposal = self._proposal(target, site.allowed, slot, ids)
            columns = draw(proposal.exp(), self.generator)[:, None]
            plots[:, place, slot] = words = columns[:, 0] + ids.start
            correction -= proposal.gather(1, columns)[:, 0]
            log_probs[:, place] += target.gather(1, columns)[:, 0]
        if place + 1 == plots.shape[1]:
            self._decide(plots, log_probs, correction)
            return site
        site = self._site(plots, place + 1)
        log_probs[:, place + 1] = site.target
        if (refused := ~self._decide(plots, log_probs, correction)).any():
            for values, restored in zip(site, self._site(self.plots[refused], place + 1), strict=True):
                values[refused] = restored
        return site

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

    def _decide(self, plots: torch.Tensor, log_probs: torch.Tensor, correction: torch.Tensor) -> torch.Tensor:
        log_weights = summed(self.weigh(plots))
        gain = (log_probs - self.log_probs).sum(1) / self.temperature + (log_weights - self.log_weights) + correction
        taken = uniform(len(plots), self.generator).log() <= gain
        self.plots[taken], self.log_probs[taken] = plots[taken], log_probs[taken]
        self.log_weights[taken] = log_weights[taken]
        self.accepted += int(taken.sum())
        self.proposed += len(taken)
        return taken


def drift(trace: torch.Tensor) -> float:
    """How far the chains' mean score moved in the second half of the sweeps, in standard errors (after Geweke 1992)."""
    changes = trace[-1] - trace[(len(trace) - 1) // 2]
    return float(changes.mean() / (changes.std() / len(changes) ** 0.5).clamp(min=1e-9))
