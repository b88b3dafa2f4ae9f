"""Telling ROCStories' stories from others by their hashes, since its text may not be redistributed.

To rebuild the hashes: python -m hf_storygen.corpora.rocstories FILE...
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from .reader import read_all
from .story import story_key

_KEYS = Path(__file__).with_name("rocstories_keys.bin")
_KEY_BYTES = 8


def count_rocstories(stories: Iterable[Sequence[str]]) -> int:
    known = set(_KEYS.read_bytes().hex(" ", _KEY_BYTES).split())
    return sum(story_key(sentences) in known for sentences in stories)


if __name__ == "__main__":
    _KEYS.write_bytes(bytes.fromhex("".join(sorted({story_key(each.sentences) for each in read_all(sys.argv[1:])}))))
