"""An event is four tokens: subject, verb, object and modifier."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

Event = Sequence[str | None]  # None is an empty slot

SLOTS = 4
SUBJECT, VERB, OBJECT, MODIFIER = range(SLOTS)
PLOT_EVENTS = 10
MAX_STEPS, MAX_EVENTS, MAX_PLOTS = 20, 100, 10_000
MAX_CAST = 8  # in one plot; further people become `ANY_PERSON`

NEGATED = "not-"
ANY_PERSON, ANYTHING = "person.n.01", "entity.n.01"
PERSON = re.compile(r"<PERSON>(\d+)")


class PlotError(ValueError):
    """A plot that cannot be made. The message names the cause and the remedy."""


def check_number(name: str, value: Any, low: float, high: float, *, whole: bool = True) -> None:
    if not isinstance(value, int if whole else int | float) or not low <= value <= high:
        raise PlotError(f"`{name}` is {value!r}. Give a {'whole ' if whole else ''}number from {low} to {high}.")


def check_sizes(steps: Any, events: Any = PLOT_EVENTS, n: Any = 1) -> None:
    if not isinstance(steps, list | tuple) or len(steps) > MAX_STEPS:
        raise PlotError(f"A pattern is a list of at most {MAX_STEPS} steps.")
    check_number("events", events, 1, MAX_EVENTS)
    check_number("n", n, 1, MAX_PLOTS)


def person(number: int) -> str:
    return f"<PERSON>{number}"


def person_number(token: str | None) -> int | None:
    return int(found[1]) if token and (found := PERSON.fullmatch(token)) else None


def is_class_id(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z_-]+-\d[\d.-]*", text))


def in_class(verb: str | None, verb_class: str) -> bool:
    """A class holds its subclasses, and no negated verb."""
    return verb == verb_class or (is_class_id(verb_class) and (verb or "").startswith(verb_class + "-"))


def renumbered(events: Iterable[Event]) -> list[Event]:
    """With people numbered as they first appear, as if a story began here."""
    numbers: dict[int, int] = {}

    def token(old: str | None) -> str | None:
        if (number := person_number(old)) is None:
            return old
        number = numbers.setdefault(number, len(numbers))
        return person(number) if number < MAX_CAST else ANY_PERSON

    return [list(map(token, event)) for event in events]


def windows(events: Sequence[Event], first: int = PLOT_EVENTS) -> list[list[Event]]:
    """A story cut into plots, of which the first has `first` events."""
    starts = range(first - PLOT_EVENTS, len(events), PLOT_EVENTS)
    return [renumbered(events[max(start, 0) : start + PLOT_EVENTS]) for start in starts if events]
