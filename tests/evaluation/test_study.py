import csv
import json
import zipfile

import openpyxl
import pytest

from hf_storygen import InputError, score_ratings, write_sheets

SYSTEMS = ["retrieved", "uncontrolled", "controlled"]
SCORES = [(1, 2, 5), (4, 4, 3), (5, 1, 2), (2, 2, 3)]  # for each request, by system


def text(system, request):
    return f"Story {request} is by writer {SYSTEMS.index(system)}."


def system_files(folder, count=4, text=text):
    for system in SYSTEMS:
        asked = {} if system == "uncontrolled" else {"storyline": ["kite", None, "storm"], "ending": "sad"}
        lines = (json.dumps({"sentences": [text(system, request), "It ends."], **asked}) for request in range(count))
        (folder / f"{system}.jsonl").write_text("\n".join(lines))
    return [folder / f"{system}.jsonl" for system in SYSTEMS]


def rows_of(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def filled(path):
    """As a rater would, from the stories alone."""
    title, header, *rows = rows_of(path)
    for row in rows:
        words = row[header.index("story")].split()
        row[-1] = SCORES[int(words[1])][int(words[5][0])]
    return [title, header, *rows]


def save(path, rows, encoding="utf-8", delimiter=","):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


@pytest.fixture
def study(tmp_path):
    return write_sheets(system_files(tmp_path), tmp_path / "study")


def test_sheets_are_blind_and_shuffled(tmp_path):
    faithfulness, coherence, _ = write_sheets(system_files(tmp_path, 60), tmp_path / "study")
    for path in (faithfulness, coherence):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        assert b"retrieved" not in content and b"controlled" not in content
        stories = [row[-2].split() for row in rows_of(path)[2:]]
        groups = [stories[start : start + 3] for start in range(0, 180, 3)]
        assert all(len({words[1] for words in group}) == 1 for group in groups)
        assert len({tuple(words[5] for words in group) for group in groups}) == 6
        assert [int(group[0][1]) for group in groups] != list(range(60))
    assert {row[2] for row in rows_of(faithfulness)[2:]} == {"storyline: kite, storm; a sad ending"}
    assert "kite" not in str(rows_of(coherence))


def test_text_stays_text(tmp_path):
    texts = ['=HYPERLINK("x") won.', "+1 was the score.", "@Ann won.", "#N/A was shown."]
    sheet, *_ = write_sheets(system_files(tmp_path, text=lambda _, request: texts[request]), tmp_path / "study")
    cells = openpyxl.load_workbook(sheet).active["D"][2:]
    assert {cell.value for cell in cells} == {f"{each} It ends." for each in texts}
    assert all(cell.data_type == "s" and cell.quotePrefix for cell in cells)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.xlsx", {}),
        ("a.csv", {"encoding": "utf-8-sig", "delimiter": ";"}),
        ("a.txt", {"encoding": "utf-16", "delimiter": "\t"}),
    ],
)
def test_means_and_wins_without_ties(name, options, study, tmp_path):
    title, header, *rows = filled(study[0])
    found = score_ratings(save(tmp_path / name, [title, header, *sorted(rows, key=str)[::-1]], **options), study[-1])
    assert found == {
        "faithfulness": {
            "rated_groups": 4,
            "tied_groups": 1,
            "unrated_groups": 0,
            "systems": {
                "retrieved": {"mean_score": 3, "win_rate": 1 / 3},
                "uncontrolled": {"mean_score": 2.25, "win_rate": 0},
                "controlled": {"mean_score": 3.25, "win_rate": 2 / 3},
            },
        }
    }


def test_the_commands_pool_raters_and_count_blank_groups(storygen, tmp_path):
    assert storygen("sheets", *system_files(tmp_path), "--output", tmp_path / "study")[0] == 0
    whole = filled(tmp_path / "study/coherence.xlsx")
    part = whole[:5] + [[*row[:-1], None] for row in whole[5:]]
    files = [save(tmp_path / "a.xlsx", whole), save(tmp_path / "b.csv", part)]
    files.append(save(tmp_path / "c.xlsx", filled(tmp_path / "study/faithfulness.xlsx")))
    status, out, _ = storygen("ratings", *files, "--key", tmp_path / "study/key.json")
    assert status == 0 and "| controlled | 3.25 | 66.7% |" in out
    assert "Coherence: 5 groups rated" in out and "3 left blank" in out
    assert storygen("sheets", *system_files(tmp_path), "--output", tmp_path / "study")[0] == 2


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (-1, 6, "row 3: the rating is '6'"),
        (-1, 3.5, "the rating is '3.5'"),
        (-1, None, "only 2 of this group's 3"),
        (1, "s-0", "the key has no story 's-0'"),
    ],
)
def test_faults_in_a_sheet_are_named(column, value, message, study, tmp_path):
    rows = filled(study[0])
    rows[2][column] = value
    with pytest.raises(InputError, match=message):
        score_ratings(save(tmp_path / "a.xlsx", rows), study[-1])


def test_wrong_files_are_refused(study, tmp_path):
    sheet = save(tmp_path / "a.xlsx", filled(study[0]))
    *_, other_key = write_sheets(system_files(tmp_path, 5), tmp_path / "other")
    cases = {
        "the key has no story": (sheet, other_key),
        "is not a key": (sheet, tmp_path / "controlled.jsonl"),
        "holds no ratings": (study[0], study[-1]),
        "named twice": ([sheet, sheet], study[-1]),
        "no row names the columns": (save(tmp_path / "b.xlsx", [["a", "b"]]), study[-1]),
    }
    for message, arguments in cases.items():
        with pytest.raises(InputError, match=message):
            score_ratings(*arguments)


def test_systems_must_answer_the_same_requests(tmp_path):
    files = system_files(tmp_path)
    files[0].write_text(files[0].read_text().replace("sad", "happy"))
    with pytest.raises(InputError, match="Story 1 answers different requests"):
        write_sheets(files, tmp_path / "study")
    files[0].write_text('{"text": "One story."}')
    with pytest.raises(InputError, match="numbers of stories differ"):
        write_sheets(files, tmp_path / "study")
    assert not (tmp_path / "study").exists()
