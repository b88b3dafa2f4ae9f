"""Tokens for pieces of text that stand in the middle of a longer text, and back."""

from typing import Any

_ANCHOR = "a"


class Speller:
    """Works behind an anchor word, since some tokenizers add or strip a space at the start of a text."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._anchor = self._plain(_ANCHOR)
        self._anchor_length = len(self._decode(self._anchor))
        added = getattr(tokenizer, "added_tokens_decoder", {})
        self.special_ids = {*tokenizer.all_special_ids, *(index for index, token in added.items() if token.special)}
        self.size = len(tokenizer)

    def _plain(self, text: str) -> list[int]:
        # Text such as "<|endoftext|>" is spelled out, never read as the special token.
        return self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)["input_ids"]

    def _decode(self, ids: list[int]) -> str:
        return self.tokenizer.decode(ids, clean_up_tokenization_spaces=False)

    def encode(self, text: str) -> list[int]:
        ids = self._plain(_ANCHOR + text)
        return ids[len(self._anchor) :] if ids[: len(self._anchor)] == self._anchor else self._plain(text)

    def encode_start(self, text: str) -> list[int]:
        return self._plain(text)

    def decode(self, ids: list[int]) -> str:
        return self._decode(self._anchor + ids)[self._anchor_length :]
