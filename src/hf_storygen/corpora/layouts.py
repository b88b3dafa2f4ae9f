"""The layouts that people keep stories in: a row of named columns, or a line, to a `Story`."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from ..errors import InputError
from .sentences import clean, split_sentences
from .story import ENDING_OF_VALENCE, Story

Row = Mapping[str, Any]
Layout = Callable[[Row], Story]

MAX_STORY_CHARACTERS = 500_000  # of one that is analyzed or eventified

_TEXT_COLUMNS = ("sentences", "text", "story", "plot")
_TITLE_COLUMNS = ("storytitle", "title")
_CLOZE_ENDINGS = (("randomfifthsentencequiz1", "randomfifthsentencequiz2"), ("sentencequiz1", "sentencequiz2"))
_ENDINGS = tuple(ENDING_OF_VALENCE.values())
_VALENCE_OF_LABEL = {
    spelling.casefold(): valence for valence, ending in ENDING_OF_VALENCE.items() for spelling in (valence, ending)
}


def _plain(column: str) -> str:
    return re.sub(r"[\W_]+", "", column.casefold())


def _cell(value: Any) -> str:
    if isinstance(value, list | dict | bytes):
        raise InputError(f"expected text, found a {type(value).__name__}. Name the text column with --text-column")
    return "" if value is None else clean(str(value))


def sentences_of(value: Any) -> list[str]:
    """The sentences in a text, or in a list of sentences. A list of one text is split as that text."""
    if not isinstance(value, list):
        return split_sentences(_cell(value))
    return sentences_of(value[0]) if len(value) == 1 else _filled(value)


def story_sentences(story: Any) -> list[str]:
    """Of a story that is handed over in Python: a `Story`, a text, a list of sentences or a row."""
    if isinstance(story, Story):
        return _within_limit(story.sentences)
    story = story.get("sentences", story.get("text")) if isinstance(story, Mapping) else story
    _within_limit(story if isinstance(story, list) else [story])
    if not isinstance(story, str | list) or not (sentences := sentences_of(story)):
        raise InputError("A story is empty or is not text. Give its text, or a list of its sentences.")
    return sentences


def _within_limit(texts: list[Any]) -> list[Any]:
    if (size := sum(len(text) for text in texts if isinstance(text, str))) > MAX_STORY_CHARACTERS:
        raise InputError(
            f"The story {str(texts[0])[:30]!r}... has {size:,} characters. Cut it to {MAX_STORY_CHARACTERS:,}."
        )
    return texts


def _filled(cells: Iterable[Any]) -> list[str]:
    return [text for text in map(_cell, cells) if text]


def _numbered(columns: Mapping[str, str], prefix: str) -> list[str]:
    numbers = {int(found[1]): name for key, name in columns.items() if (found := re.fullmatch(prefix + r"(\d+)", key))}
    if missing := next((number for number in range(1, max(numbers, default=0)) if number not in numbers), None):
        raise InputError(f"the column {prefix}{missing} is missing. Add it, or number the others without a gap")
    return [numbers[number] for number in sorted(numbers)]


def find_layout(header: Iterable[str], text_column: str | None = None) -> Layout | None:
    """How to read rows with these columns, whatever their case and spacing; None if they hold no story."""
    names = list(header)
    columns = {_plain(name): name for name in names}
    title = next((columns[key] for key in _TITLE_COLUMNS if key in columns), "")
    valence = columns.get("valence", "")
    genre = columns.get("genres", columns.get("genre"))
    body = _numbered(columns, "inputsentence")
    endings = next(([columns[key] for key in pair] for pair in _CLOZE_ENDINGS if set(pair) <= set(columns)), [])
    text = [columns[key] for key in ([_plain(text_column)] if text_column else _TEXT_COLUMNS) if key in columns]

    if text_column:
        used = text
    elif body and endings:
        return _cloze_layout(body, endings, columns.get("answerrightending"))
    elif numbered := _numbered(columns, "sentence"):
        used = numbered
    elif {"prompt", "continuation"} <= set(columns):
        used = [columns["prompt"], columns["continuation"]]
    elif len(text) > 1 and _plain(text[0]) != "sentences":
        raise InputError(f"both {text[0]!r} and {text[1]!r} could hold the story. Name one with --text-column")
    else:
        used = text[:1]
    if not used:
        return None
    if sum(_plain(name) in set(map(_plain, used)) for name in names) > len(used):
        raise InputError(f"two columns have the same name, among {', '.join(used)}. Rename one")
    one_sentence_a_cell = bool(re.fullmatch(r"sentence\d+", _plain(used[0])))

    def read(row: Row) -> Story:
        cells = [row[name] for name in used]
        sentences = _filled(cells) if one_sentence_a_cell else [each for cell in cells for each in sentences_of(cell)]
        label = _VALENCE_OF_LABEL.get(_cell(row[valence]).casefold()) if valence else None
        name = (_cell(row[title]) or None) if title else None
        return Story(sentences, name, label, genres=_genres(row[genre]) if genre else None, **_asked_for(row))

    return read


def _genres(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def _asked_for(row: Row) -> dict[str, Any]:
    """Other corpora keep a synopsis or a last sentence under these names, so only a request's own forms count."""
    storyline, ending = row.get("storyline"), row.get("ending")
    is_storyline = isinstance(storyline, list) and all(isinstance(each, str | None) for each in storyline)
    return {"storyline": storyline if is_storyline else None, "ending": ending if ending in _ENDINGS else None}


@lru_cache(maxsize=64)
def require_layout(header: tuple[str, ...], text_column: str | None) -> Layout:
    layout = find_layout(header, text_column)
    if layout is None:
        wanted = f"no column is called {text_column!r}" if text_column else "no column is known to hold stories"
        names = ", ".join(repr(name[:30]) for name in header[:12])
        raise InputError(f"{wanted}. The header has {names}. Name the story's column with --text-column")
    return layout


def _cloze_layout(body: list[str], endings: list[str], answer: str | None) -> Layout:
    if answer is None:
        raise InputError("this Story Cloze file has no AnswerRightEnding column. Use a copy with the answers")

    def read(row: Row) -> Story:
        choice = _cell(row[answer]).removesuffix(".0")
        if choice not in ("1", "2"):
            raise InputError(f"{answer} is {choice!r}. It must be 1 or 2")
        right, wrong = endings if choice == "1" else reversed(endings)
        return Story(_filled(row[name] for name in [*body, right]), wrong_ending=_cell(row[wrong]))

    return read


def read_line(line: str) -> Story:
    """A story on one line: plain text, or Plan-and-Write's `title <EOT> storyline <EOL> </s> sentence ...`."""
    tagged = re.fullmatch(r"(?:(.*)<EOT>)?.*<EOL>(.*)", line)
    if not tagged:
        return Story(sentences_of(line))
    return Story([_detokenize(part) for part in _filled(tagged[2].split("</s>"))], _cell(tagged[1]) or None)


def _detokenize(sentence: str) -> str:
    text = re.sub(r" (?=[.,!?;:%)]|n't\b|'(?:s|m|d|ll|re|ve)\b|'(?: |$))|(?<=[($]) ", "", sentence)
    text = re.sub(r'(?:``|") (.*?) ?(?:\'\'|")', r'"\1"', text)
    return re.sub(r"^\W*\w|\bi\b(?!\.\w)", lambda found: found[0].upper(), text)
