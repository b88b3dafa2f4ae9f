"""Criteria weigh plots, and multiply. A hard one gives weight 0 to the plots that it forbids."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch

from .events import ANYTHING, MAX_CAST, MODIFIER, NEGATED, OBJECT, SLOTS, SUBJECT, VERB, Event, PlotError, in_class
from .tokenizer import FIRST_PERSON_ID, EventTokenizer

_VAGUE = (ANYTHING, "physical_entity.n.01", "male.n.02", "female.n.02")
_VAGUE_WEIGHT, _THING_AS_SUBJECT, _MINOR_PERSON, _MAIN_PEOPLE = 0.1, 0.2, 0.2, 3
_AVOIDED = -50.0


class Criterion:
    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        """From ids [plots, events, 4] to [plots], or to [plots, factors] whose sum is meant. Minus infinity forbids.

        With a factor for each event, the sampler can mend a plot one event at a time.
        """
        raise NotImplementedError

    def hints(self, tokenizer: EventTokenizer) -> torch.Tensor:
        """Log-weights [4, vocabulary] that lean the sampler's proposals. They change its speed, not its target."""
        return torch.zeros(SLOTS, len(tokenizer.tokens))

    def __mul__(self, other: "Criterion") -> "Criterion":
        return Product((self, other))


@dataclass(frozen=True)
class Product(Criterion):
    factors: tuple[Criterion, ...] = ()

    def __post_init__(self) -> None:
        if odd := [each for each in self.factors if not isinstance(each, Criterion)]:
            raise PlotError(f"{odd[0]!r} is not a criterion. Wrap a function in `Rule`.")

    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        parts = (each.log_weights(plots, tokenizer).reshape(len(plots), -1) for each in self.factors)
        return torch.cat([plots.new_zeros(len(plots), 1, dtype=torch.float64), *parts], 1)

    def hints(self, tokenizer: EventTokenizer) -> torch.Tensor:
        return sum((each.hints(tokenizer) for each in self.factors), super().hints(tokenizer))


@dataclass(frozen=True)
class Rule(Criterion):
    """A function from a plot's events to its weight: true or false if hard, any number from 0 if soft."""

    weigh: Callable[[list[Event]], float]

    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        weights = [self.weigh(tokenizer.decode_events(plot)) for plot in plots]
        if odd := [each for each in weights if not isinstance(each, int | float) or not 0 <= each < math.inf]:
            raise PlotError(f"A rule gave the weight {odd[0]!r}. Return true, false or a number from 0.")
        return plots.new_tensor(weights, dtype=torch.float64).log()


def _forbidding(faults: torch.Tensor) -> torch.Tensor:
    return torch.where(faults, -torch.inf, 0.0)


class NoRepeats(Criterion):
    """No event follows itself. The succession model likes nothing better."""

    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        return _forbidding((plots == plots.roll(1, 1)).all(2) & (torch.arange(plots.shape[1], device=plots.device) > 0))


class DistinctRoles(Criterion):
    """No person fills two slots of one event."""

    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        roles = plots[..., [SUBJECT, OBJECT, MODIFIER]]
        is_person = (roles >= FIRST_PERSON_ID) & (roles < FIRST_PERSON_ID + MAX_CAST)
        return _forbidding(((roles == roles.roll(1, 2)) & is_person).any(2))


@dataclass(frozen=True)
class FreshVerbs(Criterion):
    """A plot's weight is multiplied by `weight` for each pair of its events that share their verb."""

    weight: float = 0.5

    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        verbs = plots[..., VERB]
        return torch.xlogy((verbs[:, :, None] == verbs[:, None]).triu(1).sum((1, 2)), self.weight)


class _TokenWeights(Criterion):
    """Weighs each token by itself, so its hints are its weights."""

    def log_weights(self, plots: torch.Tensor, tokenizer: EventTokenizer) -> torch.Tensor:
        return self.hints(tokenizer).to(plots.device)[torch.arange(SLOTS, device=plots.device), plots].sum((1, 2))


class ClearCast(_TokenWeights):
    """A few people do most things, and "it", "they" or "she" seldom stands for nothing that the plot has named."""

    def hints(self, tokenizer: EventTokenizer) -> torch.Tensor:
        weights = torch.ones(SLOTS, len(tokenizer.tokens))
        weights[SUBJECT] = _THING_AS_SUBJECT
        weights[:, FIRST_PERSON_ID : FIRST_PERSON_ID + MAX_CAST] = _MINOR_PERSON
        weights[:, FIRST_PERSON_ID : FIRST_PERSON_ID + _MAIN_PEOPLE] = 1
        weights[:, [tokenizer.ids[token] for token in _VAGUE if token in tokenizer.ids]] *= _VAGUE_WEIGHT
        return weights.log()


class Avoid(_TokenWeights):
    """These tokens, with their subclasses and negations, all but vanish unless the pattern asks for them."""

    def __init__(self, *tokens: str) -> None:
        self.tokens = tokens
        self._known: tuple[EventTokenizer, torch.Tensor] | None = None

    def hints(self, tokenizer: EventTokenizer) -> torch.Tensor:
        if (known := self._known) is None or known[0] is not tokenizer:
            plain = (token.removeprefix(NEGATED) for token in tokenizer.tokens)
            avoided = torch.tensor([any(in_class(token, each) for each in self.tokens) for token in plain])
            self._known = known = tokenizer, (_AVOIDED * avoided).expand(SLOTS, -1)
        return known[1]


DEFAULT_CRITERIA = NoRepeats() * DistinctRoles() * FreshVerbs() * ClearCast() * Avoid("rape", "violate")
