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


def is_cmu(lines: Lines, path: Path) -> bool:
    is_named = path.name.startswith("plot_summaries.") and path.with_name(METADATA_FILE).exists()
    return is_named or any(re.match(r"\d+\t", line) for _, line in lines[:2])


def cmu_records(lines: Lines, path: Path) -> Iterator[tuple[str, Any]]:
    metadata = path.with_name(METADATA_FILE)
    films = _films(metadata) if metadata.exists() else None
    for number, line in lines:
        film, tab, plot = map(_unquoted, line.partition("\t"))
        if not (tab and film.isdecimal()):
            yield (
                f"line {number}",
                InputError("expected an id, a tab and a plot, as on the other lines. Mend or delete it"),
            )
        else:
            yield f"line {number}", {"plot": plot} | ({} if films is None else films.get(int(film), {"genres": []}))


def _unquoted(cell: str) -> str:
    """The published files leave quotes bare. A spreadsheet doubles them, and wraps their cell in more."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*+)"', cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _films(path: Path) -> dict[int, dict[str, Any]]:
    films = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if cells := line.strip() and list(map(_unquoted, line.rstrip().split("\t"))):
            try:
                films[int(cells[0])] = {"title": cells[_TITLE_COLUMN], "genres": list(json.loads(cells[-1]).values())}
            except (ValueError, IndexError, AttributeError) as error:
                raise InputError(
                    f"{path}, line {number}: expected an id first, and genres as JSON last. Use the file as published."
                ) from error
    return films
