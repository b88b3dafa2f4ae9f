"""What a story must do, checked and laid out sentence by sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .words import as_any_mention, one_line

CONTROLS = ("storyline", "ending", "title", "sentences", "avoid")
ENDINGS = ("happy", "sad", "neutral")
DEFAULT_SENTENCES = 5
MAX_SENTENCES = 50
MAX_KEYWORD_CHARACTERS = 80
MAX_TITLE_CHARACTERS = 200
MAX_FIXED_CHARACTERS = 10_000
MAX_AVOIDED = 500


class RequestError(ValueError):
    """A request that cannot be met. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Request:
    keywords: tuple[str | None, ...]  # one slot a sentence
    fixed: tuple[str | None, ...]  # likewise
    ending: str | None = None
    title: str | None = None
    avoid: tuple[str, ...] = ()
    unfinished: str = ""  # a beginning's last words, which the first free sentence carries on

    @classmethod
    def blank(cls, sentences: int) -> "Request":
        return cls((None,) * sentences, (None,) * sentences)

    @property
    def free(self) -> list[int]:
        return [index for index, sentence in enumerate(self.fixed) if sentence is None]

    def lead(self, index: int) -> str:
        return self.unfinished if self.unfinished and index == self.fixed.index(None) else ""


def make_request(
    storyline: Sequence[str | None] | None = None,
    ending: str | None = None,
    title: str | None = None,
    sentences: int | Sequence[str | None] | None = None,
    avoid: Sequence[str] | str | None = None,
    begin: Sequence[str] = (),
) -> Request:
    """`sentences` is a count, or a fixed text or None for each sentence. `begin` holds the opening sentences."""
    slots = [
        None if slot is None else _phrase(slot, "A keyword") for slot in _items(storyline, "storyline", MAX_SENTENCES)
    ]
    banned = _items([avoid] if isinstance(avoid, str) else avoid, "avoid", MAX_AVOIDED)
    if ending is not None and ending not in ENDINGS:
        raise RequestError(f"Unknown ending {ending!r}. Choose from: {', '.join(ENDINGS)}.")
    opening = [_text(sentence, "The beginning", MAX_FIXED_CHARACTERS) for sentence in begin]
    unfinished = opening.pop() if opening and not re.search(r"[.!?…][\"'”’)]*$", opening[-1]) else ""
    fixed = _lay_out_sentences(sentences, opening, len(slots))
    request = Request(
        keywords=_spread(slots, fixed),
        fixed=fixed,
        ending=ending,
        title=None if title is None or title == "" else one_line(_text(title, "The title", MAX_TITLE_CHARACTERS)),
        avoid=tuple(_phrase(word, "A word to avoid") for word in banned),
        unfinished=unfinished,
    )
    _check_conflicts(request)
    return request


def check_names(given: Iterable[str], known: Sequence[str], what: str) -> None:
    if unknown := [name for name in given if name not in known]:
        raise RequestError(f"Unknown {what} {unknown[0]!r}. Use: {', '.join(known)}.")


def _items(value: Any, name: str, limit: int) -> Sequence[Any]:
    if value is None:
        return ()
    if not isinstance(value, list | tuple):
        raise RequestError(
            f"`{name}` is a {type(value).__name__}. Give a list{' or a number' * (name == 'sentences')}."
        )
    if len(value) > limit:
        raise RequestError(f"`{name}` has {len(value)} entries. The limit is {limit}: give fewer.")
    return value


def _text(value: Any, name: str, limit: int) -> str:
    if not isinstance(value, str):
        raise RequestError(f"{name} must be text, not {value!r}. Give it as a string.")
    if not value.strip():
        raise RequestError(
            f"{name} is empty. Fill it in or leave it out; an open slot is null, or _ on the command line."
        )
    if len(value) > limit:
        raise RequestError(f"{name} is too long: {value[:20]!r}... has {len(value)} characters. Shorten it to {limit}.")
    if odd := next((char for char in one_line(value) if unicodedata.category(char) in ("Cc", "Cs")), None):
        raise RequestError(f"{name} holds the unprintable character U+{ord(odd):04X}. Remove it.")
    return value


def _phrase(value: Any, name: str) -> str:
    return one_line(_text(value, name, MAX_KEYWORD_CHARACTERS))


def _lay_out_sentences(sentences: Any, opening: list[str], slots: int) -> tuple[str | None, ...]:
    fixed: list[str | None] = list(opening)
    count = max(DEFAULT_SENTENCES, slots, len(opening) + 1)
    if isinstance(sentences, int) and not isinstance(sentences, bool):
        count = sentences
    elif given := _items(sentences, "sentences", MAX_SENTENCES):
        if opening:
            raise RequestError("Both a beginning and fixed sentences were given. Put the beginning in `sentences`.")
        fixed = [None if text is None else _text(text, "A fixed sentence", MAX_FIXED_CHARACTERS) for text in given]
        count = max(len(fixed), slots if None in fixed else count)  # a list with no gap is a beginning
    if not 1 <= count <= MAX_SENTENCES:
        raise RequestError(f"The story would have {count} sentences. Ask for 1 to {MAX_SENTENCES}.")
    if slots > count:
        raise RequestError(
            f"{slots} keywords do not fit in {count} sentences. Ask for more sentences or fewer keywords."
        )
    if len(opening) >= count:
        raise RequestError(f"The beginning already has {len(opening)} sentences. Ask for more than that.")
    return (*fixed, *[None] * (count - len(fixed)))


def _spread(slots: list[str | None], fixed: tuple[str | None, ...]) -> tuple[str | None, ...]:
    """Space the keywords evenly over the free sentences; with more keywords than those, over all of them."""
    places = [index for index, sentence in enumerate(fixed) if sentence is None]
    if len(slots) > len(places):
        places = list(range(len(fixed)))
    keywords: list[str | None] = [None] * len(fixed)
    for number, keyword in enumerate(slots):
        keywords[places[number * (len(places) - 1) // max(len(slots) - 1, 1)]] = keyword
    return tuple(keywords)


def _check_conflicts(request: Request) -> None:
    for number, (keyword, sentence) in enumerate(zip(request.keywords, request.fixed, strict=True), 1):
        if keyword and sentence and not as_any_mention([keyword]).search(sentence):
            raise RequestError(
                f"Sentence {number} is fixed but lacks its keyword {keyword!r}. "
                "Put the keyword in it, leave that slot open, or ask for more sentences."
            )
    if wordless := next((phrase for phrase in request.avoid if not re.search(r"\w", phrase)), None):
        raise RequestError(f"Cannot avoid {wordless!r}, which has no letter or digit. Avoid words or phrases.")
    avoided = as_any_mention(request.avoid)
    for text in filter(None, [*request.keywords, *request.fixed, request.unfinished]):
        if found := avoided.search(text):
            raise RequestError(f"{found[0]!r} is to be avoided, but {text[:60]!r} must appear. Drop one of the two.")
