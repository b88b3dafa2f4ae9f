"""One reader for story files and Hub data sets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from .cmu import METADATA_FILE, cmu_records, is_cmu
from .files import read_json, read_text
from .layouts import find_layout, read_line, require_layout, sentences_of, story_sentences
from .sentences import split_sentences
from .story import Story
from .tables import read_table

Records = Iterator[tuple[str, Any]]  # a place such as "line 3", and the row, list, text or story found there

_SPLIT_OF_WORD = dict.fromkeys(["val", "valid", "validation", "dev"], "validation") | {"test": "test", "eval": "test"}


def read_stories(source: str | Path, text_column: str | None = None) -> Iterator[Story]:
    """The stories of a file, of a saved `datasets` folder, or of a Hub data set (`owner/name[:config]`), in order."""
    found = False
    for name, records in _parts(source, text_column):
        words = re.findall(r"[a-z]+", name.lower())
        split = next((_SPLIT_OF_WORD[word] for word in reversed(words) if word in _SPLIT_OF_WORD), None)
        for place, record in records:
            try:
                story = _to_story(record, text_column)
            except InputError as error:
                raise InputError(f"{source}, {place}: {error}.") from error
            if story is not None:
                found = True
                yield story if split == story.split else replace(story, split=split)
    if not found:
        raise InputError(f"{source} holds no stories. Check that it is the right file.")


def read_all(sources: str | Path | Iterable[str | Path], text_column: str | None = None) -> list[Story]:
    return list(stream_all(sources, text_column))


def checked_stories(source: str | Path, text_column: str | None) -> list[Story]:
    """For analysis, so that any fault shows before a model loads."""
    return [story for story in read_stories(source, text_column) if story_sentences(story)]


def stream_all(sources: str | Path | Iterable[str | Path], text_column: str | None = None) -> Iterator[Story]:
    paths = [sources] if isinstance(sources, str | Path) else list(sources)
    companions = {Path(path).parent / METADATA_FILE for path in paths if str(path).endswith((".txt", ".txt.gz"))}
    paths = [path for path in paths if Path(path) not in companions]  # read with the plots that they describe
    return (story for path in paths for story in read_stories(path, text_column))


def _to_story(record: Any, text_column: str | None) -> Story | None:
    if isinstance(record, InputError):
        raise record
    if isinstance(record, dict):
        if all(value is None or not str(value).strip() for value in record.values()):
            return None
        story = require_layout(tuple(record), text_column)(record)
    elif isinstance(record, Story):
        story = record
    elif isinstance(record, str | list):
        story = Story(sentences_of(record))
    else:
        raise InputError(f"expected a text, a list of sentences or an object, found {record!r}")
    if not story.sentences:
        raise InputError("the story is empty. Fill it in or delete the row")
    return story


def _parts(source: str | Path, text_column: str | None) -> Iterable[tuple[str, Records]]:
    """The source's records, under the name of their file or split."""
    path = Path(source).expanduser()
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    known = suffix in (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".txt")
    if path.is_dir() or (not path.exists() and not known and re.fullmatch(r"\w[\w.-]*/[\w.-]+(:.+)?", str(source))):
        return _dataset_parts(str(source), path)
    if not path.exists():
        raise InputError(f"No such file: {source}. Give a story file, or a Hub data set as owner/name.")
    if suffix in (".csv", ".tsv"):
        checks = (partial(check, text_column=text_column) for check in (find_layout, require_layout))
        return [(path.name, read_table(path, *checks))]
    if suffix == ".parquet":
        return [(path.name, _parquet_records(path))]
    if suffix in (".txt", ""):
        return [(path.name, _text_records(path))]
    if not known:
        raise InputError(f"{source}: cannot read {suffix} files. Save it as .csv, .tsv, .jsonl, .parquet or .txt.")
    return [(path.name, read_json(path))]


def _text_records(path: Path) -> Records:
    """A story a line; or a story a paragraph, when blank lines part runs of wrapped or one-sentence lines."""
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if is_cmu(lines, path):
        yield from cmu_records(lines, path)
        return
    sample = [line.strip() for _, line in lines[:200] if "<EOL>" not in line]
    unfinished = sum(not re.search(r"[.!?…][\"'”’)]*$", line) for line in sample)
    fragments = sum(len(split_sentences(line)) < 2 for line in sample)
    has_paragraphs = re.search(r"\S\s*\n\s*\n\s*\S", text)
    if 2 * unfinished > len(sample) or (has_paragraphs and 2 * max(fragments, 1.5 * unfinished) > len(sample)):
        for number, paragraph in enumerate(re.split(r"\n\s*\n", text.strip()), 1):
            yield f"paragraph {number}", paragraph
    else:
        yield from ((f"line {number}", read_line(line.strip())) for number, line in lines)


def _numbered_rows(rows: Iterable[Any]) -> Records:
    return ((f"row {number}", row) for number, row in enumerate(rows, 1))


def _parquet_records(path: Path) -> Records:
    from pyarrow import ArrowException, parquet

    try:
        yield from _numbered_rows(
            row for batch in parquet.ParquetFile(path).iter_batches() for row in batch.to_pylist()
        )
    except (ArrowException, OSError) as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}). Export it again.") from error


def _dataset_parts(source: str, folder: Path) -> Iterator[tuple[str, Records]]:
    import datasets

    name, _, config = source.partition(":")
    try:
        if (folder / "dataset_dict.json").exists() or (folder / "state.json").exists():
            loaded = datasets.load_from_disk(str(folder))
        else:
            loaded = datasets.load_dataset(str(folder) if folder.is_dir() else name, config or None)
    except Exception as error:  # datasets and its HTTP client share no base class
        reason = str(error).split("\n")[0]
        remedy = "Check its name and the network; name a configuration as owner/name:config"
        raise InputError(f"Cannot load the data set {source}: {reason} {remedy}.") from error
    for split, rows in loaded.items() if isinstance(loaded, datasets.DatasetDict) else [("", loaded)]:
        if isinstance(labels := rows.features.get("valence"), datasets.ClassLabel):
            rows = (row | {"valence": labels.names[row["valence"]] if row["valence"] >= 0 else None} for row in rows)
        yield split, _numbered_rows(rows)
