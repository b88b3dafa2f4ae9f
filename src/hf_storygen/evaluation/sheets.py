"""The paper's human study (section 4.2): blind, shuffled sheets on which people rate several systems' stories."""

import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.worksheet.datavalidation import DataValidation

from ..corpora.files import new_folder
from ..corpora.reader import read_all
from ..corpora.story import Story
from ..errors import InputError

KEY_VERSION = 1
SCALE = range(1, 6)
ID, RATING = "id", "rating"

_QUESTIONS = {
    "faithfulness": "Does each story do what was asked? Rate it from 1 (not at all) to 5 (fully).",
    "coherence": "Does each story hold together? Rate it from 1 (not at all) to 5 (fully).",
}
_WIDTHS = {"group": 7, ID: 15, "asked for": 30, "story": 90, RATING: 8}
_CELL_CHARACTERS = 32_767  # Excel's limit


def write_sheets(files: Sequence[str | Path], output: str | Path, *, seed: int = 0) -> list[Path]:
    """A sheet for each question, and last the key. A system is named after its file."""
    folder, names = new_folder(output), [Path(file).stem for file in files]
    if len(set(names)) < max(len(names), 2):
        raise InputError("Give one file for each of two or more systems, under different file names.")
    systems = [read_all(file) for file in files]
    if len(set(map(len, systems))) > 1:
        counts = ", ".join(f"{len(stories)} in {file}" for file, stories in zip(files, systems, strict=True))
        raise InputError(f"The numbers of stories differ: {counts}. Give each system the same requests.")
    groups = [
        (_asked_for(number, stories), dict(zip(names, (" ".join(each.sentences) for each in stories), strict=True)))
        for number, stories in enumerate(zip(*systems, strict=True), 1)
    ]
    rng = random.Random(json.dumps([seed, groups]))  # so that no other study's key fits these ids
    books, key = {}, {}
    for question, wording in _QUESTIONS.items():
        shows_request = question == "faithfulness"
        rated = [(index, *group) for index, group in enumerate(groups) if group[0] or not shows_request]
        rows = []
        for number, (index, asked, texts) in enumerate(rng.sample(rated, len(rated)), 1):
            for system in rng.sample(names, len(names)):
                label = f"s-{rng.getrandbits(48):012x}"
                key[label] = {"question": question, "request": index + 1, "system": system}
                request = {"asked for": asked} if shows_request else {}
                rows.append({"group": str(number), ID: label, **request, "story": texts[system]})
        if rows:
            books[folder / f"{question}.xlsx"] = _workbook(wording, rows, len(names))
    folder.mkdir(parents=True, exist_ok=True)
    for path, book in books.items():
        book.save(path)
    record = {"format_version": KEY_VERSION, "systems": names, "stories": key}
    (folder / "key.json").write_text(json.dumps(record, indent=1) + "\n", "utf-8")
    return [*books, folder / "key.json"]


def _asked_for(number: int, stories: Sequence[Story]) -> str:
    """An uncontrolled system's stories record no request, and the others' must agree."""
    keywords = (", ".join(filter(None, each.storyline or ())) for each in stories)
    storylines = {f"storyline: {each}" for each in keywords if each}
    endings = {f"a {each.ending} ending" for each in stories if each.ending}
    for found in (storylines, endings):
        if len(found) > 1:
            raise InputError(
                f"Story {number} answers different requests ({' and '.join(map(repr, sorted(found)))}). "
                "Give each system the same requests, in the same order."
            )
    return "; ".join([*storylines, *endings])


def _workbook(question: str, rows: list[dict[str, str]], group_size: int) -> Workbook:
    book = Workbook()
    sheet, header = book.active, [*rows[0], RATING]
    sheet.append([question])
    sheet.append(header)
    for cell in sheet[2]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = _WIDTHS[cell.value]
    for index, row in enumerate(rows):
        for column, name in enumerate(header, 1):
            cell = sheet.cell(index + 3, column)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.border = Border(top=Side("thin" if index % group_size == 0 else None))
            if name != RATING:
                cell.value = _cell_text(row[name])
                cell.data_type, cell.quotePrefix = "s", True  # never a formula, even after an edit
    scale = DataValidation("whole", SCALE[0], SCALE[-1], showErrorMessage=True, allowBlank=True, operator="between")
    letter = sheet.cell(2, len(header)).column_letter
    scale.add(f"{letter}3:{letter}{len(rows) + 2}")
    sheet.add_data_validation(scale)
    sheet.freeze_panes = "A3"
    return book


def _cell_text(text: str) -> str:
    text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)  # Excel reads "_x0041_" as "A"
    if len(text) > _CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
        raise InputError(
            f"A spreadsheet cannot hold {text[:40]!r}..., which has an unprintable character or more than "
            f"{_CELL_CHARACTERS} characters. Change that story."
        )
    return text
