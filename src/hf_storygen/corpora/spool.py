"""Stories kept in a temporary file, for corpora too large to hold as objects."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import IO, Any

from .story import Story

_FIELDS = [field.name for field in fields(Story)]


@dataclass(frozen=True)
class SpooledStories(Sequence[Story]):
    file: IO[bytes]
    offsets: Sequence[int]

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, index: Any) -> Any:
        return (
            list(map(self._read, self.offsets[index])) if isinstance(index, slice) else self._read(self.offsets[index])
        )

    def _read(self, offset: int) -> Story:
        self.file.seek(offset)
        return Story(*json.loads(self.file.readline()))


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, array("q", [0])

    def keeping(self, stories: Iterable[Story]) -> Iterator[Story]:
        for story in stories:
            line = json.dumps([getattr(story, name) for name in _FIELDS]).encode() + b"\n"
            self._offsets.append(self._offsets[-1] + self._file.write(line))
            yield story

    def select(self, places: Iterable[int]) -> SpooledStories:
        return SpooledStories(self._file, array("q", map(self._offsets.__getitem__, places)))
