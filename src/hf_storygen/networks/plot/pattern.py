"""A pattern: steps that a plot must hold in order, with any events between them."""

from collections.abc import Sequence
from typing import Any

import torch

from .events import MAX_CAST, SLOTS, VERB, PlotError, check_sizes, in_class
from .steps import check_name, read_step
from .tokenizer import EventTokenizer


class Pattern:
    """Plots are ids, shaped [plots, events, 4]."""

    def __init__(self, steps: Any, tokenizer: EventTokenizer, cast: Sequence[str] = ()) -> None:
        steps = [steps] if isinstance(steps, str) else steps
        check_sizes(steps)
        self.cast = list(map(check_name, [cast] if isinstance(cast, str) else cast))
        if len(self.cast) > MAX_CAST or len({name.casefold() for name in self.cast}) < len(self.cast):
            raise PlotError(f"A cast is at most {MAX_CAST} different names.")
        self.steps = [read_step(step, tokenizer, self.cast) for step in steps]
        # [steps + 1, 4, vocabulary]: the tokens that each step allows. No event matches the last row.
        self.allowed = torch.zeros(len(steps) + 1, SLOTS, len(tokenizer.tokens), dtype=torch.bool)
        for allowed, step in zip(self.allowed, self.steps, strict=False):
            for slot, token in enumerate((step.subject, None, step.object, step.modifier)):
                allowed[slot, slice(None) if token is None else tokenizer.ids[token]] = True
            allowed[VERB] = torch.tensor([in_class(token, step.verb_class) for token in tokenizer.tokens])
        self._choices = torch.cat([self.allowed[:-1], ~self.allowed[-1:]])

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def classes(self) -> list[str]:
        return [step.verb_class for step in self.steps]

    def check_fits(self, events: int) -> None:
        if len(self) > events:
            raise PlotError(f"{len(self)} steps do not fit in {events} events. Ask for more events or fewer steps.")

    def progress(self, plots: torch.Tensor, backwards: bool = False) -> torch.Tensor:
        """[plots, events + 1]: how many steps are met by the first so many events, or the last steps by the last."""
        matches = self.allowed[:, torch.arange(SLOTS, device=plots.device), plots].all(-1)  # [steps + 1, plots, events]
        if backwards:
            matches = matches.flip(0, 2).roll(-1, 0)
        met = [plots.new_zeros(len(plots))]
        for event in matches.unbind(2):
            met.append(met[-1] + event.gather(0, met[-1][None])[0])
        return torch.stack(met, 1)

    def holds(self, plots: torch.Tensor) -> torch.Tensor:
        return self.progress(plots)[:, -1] == len(self)

    def positions(self, plots: torch.Tensor) -> torch.Tensor:
        """[plots, steps]: the earliest event that meets each step, in plots that hold the pattern."""
        return self.progress(plots).diff(dim=1).nonzero()[:, 1].view(len(plots), len(self))

    def needed_at(self, plots: torch.Tensor, place: int) -> torch.Tensor:
        """[plots, 4, vocabulary]: what may stand in for the event at `place`, given the others."""
        before, after = self.progress(plots[:, :place])[:, -1], self.progress(plots[:, place + 1 :], True)[:, -1]
        return self._choices[torch.where(before + after < len(self), before, len(self))]
