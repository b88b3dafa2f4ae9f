"""Filled rating sheets to the mean scores and win rates of the paper's Table 3."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any
from zipfile import BadZipFile

from openpyxl import load_workbook

from ..corpora.files import read_text
from ..corpora.tables import read_table
from ..errors import InputError
from .sheets import ID, KEY_VERSION, RATING, SCALE

Rows = Iterator[tuple[str, dict[str, str]]]
Group = dict[str, int]  # one rater's score for each system, on one request; empty if left blank


def score_ratings(files: str | Path | Sequence[str | Path], key: str | Path) -> dict[str, Any]:
    """By question. A group in which two systems share the highest score counts for the means, and not for the wins."""
    systems, stories = _read_key(Path(key).expanduser())
    paths = [Path(file).expanduser() for file in ([files] if isinstance(files, str | Path) else files)]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("A sheet is named twice, and would count twice. Give each once.")
    groups: dict[str, list[Group]] = defaultdict(list)
    for path in paths:
        for question, group in _groups(path, stories, len(systems)):
            groups[question].append(group)
    return {
        question: _summary(found, systems) for question, found in sorted(groups.items(), reverse=True) if any(found)
    }


def _summary(groups: list[Group], systems: list[str]) -> dict[str, Any]:
    rated = list(filter(None, groups))
    leaders = [[system for system in systems if group[system] == max(group.values())] for group in rated]
    winners = [each[0] for each in leaders if len(each) == 1]
    return {
        "rated_groups": len(rated),
        "tied_groups": len(rated) - len(winners),
        "unrated_groups": len(groups) - len(rated),
        "systems": {
            system: {
                "mean_score": fmean(group[system] for group in rated),
                "win_rate": winners.count(system) / len(winners) if winners else None,
            }
            for system in systems
        },
    }


def _read_key(path: Path) -> tuple[list[str], dict[str, Any]]:
    try:
        key = json.loads(read_text(path))
        if key["format_version"] > KEY_VERSION:
            raise InputError(f"{path} was written by a newer hf_storygen. Upgrade the package to read it.")
        return key["systems"], key["stories"]
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a key. Give the key.json that `storygen sheets` wrote.") from error


def _groups(path: Path, stories: dict[str, Any], size: int) -> Iterator[tuple[str, Group]]:
    groups: dict[tuple[str, int], Group] = {}
    places: dict[tuple[str, int], list[str]] = defaultdict(list)
    seen = set()
    for place, row in _workbook_rows(path) if path.suffix.lower() == ".xlsx" else read_table(path, _is_header, _refuse):
        cells = {name.strip().lower(): text.strip() for name, text in row.items()}
        label, rating = cells[ID].lower(), cells[RATING]
        if not label and not rating:
            continue
        if label not in stories:
            raise InputError(f"{path}, {place}: the key has no story {label!r}. Restore the id, or give its own key.")
        if label in seen:
            raise InputError(f"{path}, {place}: story {label} is there twice. Keep each rater's sheet in its own file.")
        seen.add(label)
        story = stories[label]
        request = story["question"], story["request"]
        groups.setdefault(request, {})
        if rating:
            if not (whole := re.fullmatch(r"(\d)([.,]0*)?", rating)) or int(whole[1]) not in SCALE:
                raise InputError(f"{path}, {place}: the rating is {rating!r}. Give a whole number from 1 to 5.")
            groups[request][story["system"]] = int(whole[1])
            places[request].append(place)
    if not places:
        raise InputError(f"{path} holds no ratings. Fill in its {RATING} column, and save it.")
    for request, group in groups.items():
        if 0 < len(group) < size:
            raise InputError(
                f"{path}, {places[request][0]}: only {len(group)} of this group's {size} stories are rated. "
                "Rate all of them, or none."
            )
        yield request[0], group


def _is_header(row: tuple[str, ...]) -> bool:
    names = [name.strip().lower() for name in row]
    if ID in names and (names.count(ID) > 1 or names.count(RATING) > 1):
        raise InputError(f"two columns are called {ID} or {RATING}. Keep each rater's sheet in its own file")
    return ID in names and RATING in names


def _refuse(row: tuple[str, ...] = ()) -> None:
    raise InputError(f"no row names the columns {ID} and {RATING}. Give a sheet that `storygen sheets` wrote")


def _workbook_rows(path: Path) -> Rows:
    try:
        book = load_workbook(path, data_only=True)
    except (OSError, BadZipFile, KeyError) as error:
        raise InputError(f"Cannot read {path} as an Excel workbook ({error}). Save it as .xlsx or .csv.") from error
    try:
        tables = list(filter(None, map(_table, book.worksheets)))
        if not tables:
            _refuse()
    except InputError as error:
        raise InputError(f"{path}: {error}.") from error
    return (row for table in tables for row in table)


def _table(sheet: Any) -> list[tuple[str, dict[str, str]]]:
    rows = enumerate((tuple("" if value is None else str(value) for value in row) for row in sheet.values), 1)
    header = next((row for _, row in rows if _is_header(row)), ())
    return [(f"row {number}", dict(zip(header, row, strict=True))) for number, row in rows]
