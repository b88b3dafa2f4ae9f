"""The CMU Movie Summary Corpus: `plot_summaries.txt`, with titles and genres from the metadata beside it."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from .files import read_text

METADATA_FILE = "movie.metadata.tsv"
_TITLE_COLUMN = 2

Lines = Sequence[tuple[int, str]]  # with their numbers


def is_cmu(lines: Lines) -> bool:
    return any(re.match(r"\d+\t", line) for _, line in lines[:2])


def cmu_records(lines: Lines, path: Path) -> Iterator[tuple[str, Any]]:
    metadata = path.with_name(METADATA_FILE)
    films = _films(metadata) if metadata.exists() else None
    for number, line in lines:
        film, tab, plot = line.partition("\t")
        if not (tab and film.isdigit()):
            yield (
                f"line {number}",
                InputError("expected an id, a tab and a plot, as on the other lines. Mend or delete it"),
            )
        else:
            yield f"line {number}", {"plot": plot} | ({} if films is None else films.get(film, {"genres": []}))


def _films(path: Path) -> dict[str, dict[str, Any]]:
    films = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if cells := line.strip() and line.rstrip().split("\t"):
            try:
                films[cells[0]] = {"title": cells[_TITLE_COLUMN], "genres": list(json.loads(cells[-1]).values())}
            except (ValueError, IndexError, AttributeError) as error:
                raise InputError(
                    f"{path}, line {number}: the last column is not a JSON object of genres. Use the file as published."
                ) from error
    return films
