"""Text to sentences."""

import re
import unicodedata
from itertools import pairwise

import sentencex

_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
# sentencex takes these for abbreviations (Maine, article, ...). In a story they are words that end a sentence.
_MISSED_STOP = re.compile(r"\b(?:me|art|ill|OK|ok|Ok|TV|and I)\.(?= +[A-Z\"])")


def clean(text: str) -> str:
    """One spelling for text that reads the same: single spaces, straight quotes, composed accents."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_STRAIGHT_QUOTES)


def split_sentences(text: str) -> list[str]:
    """The sentences, each as written. Titles, decimals and stops inside double-quoted speech do not end one."""
    plain = re.sub(r"[^\S ]", " ", text).translate(_STRAIGHT_QUOTES)  # the same length as the text
    cuts = [0]
    for segment in filter(None, map(str.strip, sentencex.segment("en", plain))):
        start = plain.index(segment, cuts[-1])
        stops = (stop.end() for stop in _MISSED_STOP.finditer(segment))
        cuts += [start + stop for stop in stops if segment.count('"', 0, stop) % 2 == 0]
        cuts.append(start + len(segment))
    cuts[-1] = len(text)
    return [text[start:end].strip() for start, end in pairwise(cuts)]
