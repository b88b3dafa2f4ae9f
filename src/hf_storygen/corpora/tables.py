"""CSV and TSV files to rows, as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from .files import lines_of, read_text

_LINES_ABOVE_HEADER = 20

HeaderCheck = Callable[[tuple[str, ...]], object]


def read_table(path: Path, is_header: HeaderCheck, refuse: HeaderCheck) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row after its place. When no row is the header, `refuse` gets the first, and raises an `InputError`."""
    text = read_text(path)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter, rows_above = _find_header(path, text, is_header, refuse)
    # Tab-separated files often leave quotes bare, so that a sentence may begin with one.
    bare_quotes = delimiter == "\t" and re.search(r'(?:^|\t)"(?:[^"\t\n]|"")*+"[^\t\n]', text, re.MULTILINE)
    quoting: Any = csv.QUOTE_NONE if bare_quotes else csv.QUOTE_MINIMAL
    rows = csv.reader(lines_of(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        header = next(islice(rows, rows_above, None), [])
        width = max((index for index, name in enumerate(header, 1) if name.strip()), default=0)
        for row in rows:
            if any(cell.strip() for cell in row[width:]):
                raise csv.Error(f"{len(row)} cells under a header of {width}")
            if row != header:  # joined files repeat it
                yield f"line {rows.line_num}", dict(zip(header[:width], row + [""] * width, strict=False))
    except csv.Error as error:
        remedy = f"Put text that holds {delimiter!r} in double quotes, and double any quote inside it"
        raise InputError(f"{path}, line {rows.line_num}: {error}. {remedy}.") from error


def _filled_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _find_header(path: Path, text: str, is_header: HeaderCheck, refuse: HeaderCheck) -> tuple[str, int]:
    """The delimiter, and the number of rows above the header."""
    top = text[:100_000]
    delimiters = "\t,;|" if ".tsv" in path.name.lower() else ",;\t|"
    tables = {
        mark: list(islice(csv.reader(io.StringIO(top), delimiter=mark), _LINES_ABOVE_HEADER)) for mark in delimiters
    }
    try:
        headers = [
            (-len(row), index, delimiters.index(mark))
            for mark, rows in tables.items()
            for index, row in enumerate(rows)
            # Above a header there is only a title or a note, so a row under one as full is data.
            if all(_filled_cells(above) < max(_filled_cells(row), 2) for above in rows[:index])
            and is_header(tuple(row))
        ]
        if not headers:
            first_rows = (next((row for row in rows if any(row)), []) for rows in tables.values())
            if widest := max(first_rows, key=len):
                refuse(tuple(widest))
            return ",", 0
    except InputError as error:
        raise InputError(f"{path}: {error}.") from error
    _, index, mark = min(headers)
    return delimiters[mark], index
