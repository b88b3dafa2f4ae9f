"""What it means for a text to hold a word."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

WORD = re.compile(r"\w+(?:['’-]\w+)*")
_LETTER = r"[\w\u0300-\u036f]"  # a combining accent belongs to its letter


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def one_line(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def as_whole_word(keyword: str) -> re.Pattern[str]:
    """The guarantee's reading: "cat" is not in "cats", "cat's" or "cat-like"."""
    return re.compile(rf"(?<!{_LETTER})(?<!\w['’-]){re.escape(keyword)}(?!{_LETTER}|['’-]\w)", re.IGNORECASE)


def missing_in_order(keywords: Sequence[str], text: str) -> Sequence[str]:
    """The keywords from the first one that the text lacks after those before it."""
    end = 0
    for number, keyword in enumerate(keywords):
        if not (found := as_whole_word(keyword).search(text, end)):
            return keywords[number:]
        end = found.end()
    return []


def as_any_mention(phrases: Iterable[str]) -> re.Pattern[str]:
    """The wide reading, for words to avoid and users' own sentences: "cat" is also in "cat's" and "cat-like"."""
    choices = "|".join(re.sub("['’]", "['’]", r"\s+".join(map(re.escape, phrase.split()))) for phrase in phrases)
    return re.compile(rf"(?<![^\W_])(?:{choices or '(?!)'})(?![^\W_])", re.IGNORECASE)


def ngrams(items: list[str], size: int) -> list[tuple[str, ...]]:
    return [tuple(items[start : start + size]) for start in range(len(items) - size + 1)]
