"""Tokens for pieces of text that stand in the middle of a longer text, and back."""

import threading
from functools import lru_cache
from typing import Any

_ANCHOR = "a"
# A call sets its options on the tokenizer itself, where another thread's call would pick them up.
ENCODING = threading.Lock()


class Speller:
    """Works behind an anchor word, since some tokenizers add or strip a space at the start of a text."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._anchor = self.encode_start(_ANCHOR)
        self._anchor_length = len(self._decode(self._anchor))
        added = getattr(tokenizer, "added_tokens_decoder", {})
        self.special_ids = {*tokenizer.all_special_ids, *(index for index, token in added.items() if token.special)}
        self.size = len(tokenizer)
        self._encoded = lru_cache(4096)(self._encode)  # cues and keywords come again and again
        self._last: tuple[list[int], str] = [], ""

    def encode_start(self, text: str, *, trusted: bool = False) -> list[int]:
        """Text such as "<|endoftext|>" is spelled out, and read as the special token only if it is `trusted`."""
        with ENCODING:
            return self.tokenizer.encode(
                text, add_special_tokens=False, split_special_tokens=not trusted, verbose=False
            )

    def _decode(self, ids: list[int]) -> str:
        return self.tokenizer.decode(ids, clean_up_tokenization_spaces=False)

    def encode(self, text: str) -> list[int]:
        return list(self._encoded(text))

    def _encode(self, text: str) -> list[int]:
        ids = self.encode_start(_ANCHOR + text)
        return ids[len(self._anchor) :] if ids[: len(self._anchor)] == self._anchor else self.encode_start(text)

    def decode(self, ids: list[int]) -> str:
        if (last := self._last)[0] != ids:  # a choice is decoded to be checked, and again to be taken
            self._last = last = list(ids), self._decode(self._anchor + ids)[self._anchor_length :]
        return last[1]
