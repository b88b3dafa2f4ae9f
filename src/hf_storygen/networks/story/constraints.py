"""The rules that one sentence is held to, stated on its text so that they hold under any tokenizer."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from .request import Request
from .words import as_any_mention, missing_in_order, ngrams, words

MIN_WORDS = 3
_MAX_USES = 2  # of a word in one sentence, unless it is as short as "the"

_STOP = re.compile(r"""[.!?…]["'”’)\]]*$""")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|St|Mt|Prof|Sgt|Capt|Lt|Gen|Rev|vs)\.$")
_DOUBTFUL_STOP = re.compile(r"""(?:\d|\b[^\W\d_]|\b[JS]r|\bInc|\betc)\.$|["”’')\]]$""")  # 3.50, a.m., "Go!" he said
_CARRIES_ON = re.compile(r"[\w,;]| [a-z]")
_JUNK = re.compile(r"[^\S ]|[\x00-\x1f\x7f-\x9f\ufffd\u200b-\u200f\ufeff<>{}\[\]|*#_~^\\`=]")
_FIRST_PIECE = re.compile(r"""\s*(?:["“$]|[^\W_]|$)""")
_BRACKETS = (("“", "”"), ("(", ")"))


class Stop(Enum):
    NO = auto()
    MAYBE = auto()  # the next token decides
    YES = auto()


def _unclosed(text: str) -> str:
    """The marks that would close what is still open."""
    brackets = "".join(close for start, close in _BRACKETS if text.count(start) > text.count(close))
    return brackets + '"' * (text.count('"') % 2)


def _is_stop(text: str) -> bool:
    return bool(_STOP.search(text)) and not _TITLE.search(text)


def stop_at_end(text: str) -> Stop:
    if not _is_stop(text) or _unclosed(text):
        return Stop.NO
    return Stop.MAYBE if _DOUBTFUL_STOP.search(text) else Stop.YES


def carries_on(piece: str) -> bool:
    return bool(_CARRIES_ON.match(piece))


def capitalized(text: str) -> str:
    """With a capital first letter, unless its word has one elsewhere (iPhone) or the letter has none of its own."""
    first = re.match(r"""["“'(]*(\w)(\w*)""", text)
    if not first or first[2] != first[2].lower() or first[1].upper().lower() != first[1]:
        return text
    return text[: first.start(1)] + first[1].upper() + text[first.end(1) :]


def spellings(keyword: str) -> list[str]:
    """Capitals that the user typed are kept. A lower-case keyword may turn out to be a name."""
    forms = [keyword, capitalized(keyword), keyword.title()] if keyword.islower() else [keyword]
    return [form for form in dict.fromkeys(forms) if form.lower() == keyword.lower()]


class SentenceRules:
    def __init__(self, request: Request, index: int, earlier: Sequence[str], ngram_size: int, guarantee: bool) -> None:
        keyword = request.keywords[index] if guarantee else None
        self.keywords = [keyword] if keyword else []
        self.lead = request.lead(index)
        self._avoided = as_any_mention(request.avoid)
        self._plurals = as_any_mention(word + suffix for word in request.avoid for suffix in ("s", "es"))
        self._ngram_size = ngram_size
        self._earlier_words = words(" ".join(earlier))
        later = [words(text) for text in request.fixed[index + 1 :] if text]
        self._other_sentences = [*map(words, earlier), *later] if ngram_size else []
        self._other_ngrams = {gram for each in (self._earlier_words, *later) for gram in ngrams(each, ngram_size)}

    def missing(self, text: str) -> Sequence[str]:
        return missing_in_order(self.keywords, text)

    def has_keyword(self, text: str) -> bool:
        return not self.missing(text)

    def has_avoided(self, text: str) -> bool:
        return bool(self._avoided.search(text))

    def allows(self, text: str, longer: str) -> bool:
        """Whether the model may extend `text` so. Whether the sentence may end there is a separate question."""
        piece = longer[len(text) :]
        if not piece or not longer.startswith(text) or _JUNK.search(piece) or "  " in text[-1:] + piece:
            return False
        if not text.strip() and not _FIRST_PIECE.match(piece):
            return False
        # Speech holds one sentence, or a slot could run on through many.
        if (
            text != self.lead
            and _is_stop(text)
            and _unclosed(text)
            and not _DOUBTFUL_STOP.search(text)
            and piece[0] not in '"”)'
        ):
            return False
        if text == self.lead and text[-1:].isalnum() and piece[0].isalnum():  # the user's last word is whole
            return False
        if len(self.missing(longer)) > len(self.missing(text)) or self.has_avoided(longer):
            return False
        if len(self._plurals.findall(longer)) > len(self._plurals.findall(text)):
            return False
        return not self._repeats(text, longer)

    def _repeats(self, text: str, longer: str) -> bool:
        size, now = self._ngram_size, words(longer)
        if not size or now == words(text):
            return False
        if len(now[-1]) > 3 and now.count(now[-1]) > _MAX_USES:
            return True
        *before, last = ngrams(self._earlier_words[-size:] + now, size) or [()]
        return last in self._other_ngrams or last in before

    def is_enough(self, text: str) -> bool:
        found = words(text)
        return len(found) >= MIN_WORDS and found not in self._other_sentences

    def finished(self, text: str) -> str:
        """The sentence as printed: with a capital, and with a stop if it ran out of tokens."""
        text = text.strip() if self.lead else capitalized(text.strip())
        if stop_at_end(text) is Stop.NO:
            trimmed = text.rstrip(",;:-–— ")
            text = trimmed if self.has_keyword(trimmed) and trimmed.startswith(self.lead) else text
            text += ("" if _STOP.search(text) else ".") + _unclosed(text)
        return text
