"""Files to text and to JSON values."""

import gzip
import json
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from charset_normalizer import from_bytes
from safetensors import SafetensorError

from ..errors import InputError


def read_text(path: Path) -> str:
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}. Check the file.") from error
    # Left to guess freely, the detector takes short Windows-1252 texts for Windows-1250.
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> Iterator[str]:
    """With their ends, and with no copy of the whole text."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def read_json(path: Path) -> Iterator[tuple[str, Any]]:
    """Each value of a JSON Lines file, or each item of a file that is one JSON array, after its place.

    A line that is not JSON gives an `InputError` in place of its value.
    """
    text = read_text(path)
    whole = _parse(text)
    is_one_line = not re.search(r"\S[^\S\n]*\n\s*\S", text)
    if isinstance(whole, list) and not (is_one_line and ".jsonl" in path.name.lower()):
        yield from ((f"item {number}", item) for number, item in enumerate(whole, 1))
    elif isinstance(whole, dict) and not is_one_line:
        yield "item 1", whole
    else:
        lines = enumerate(map(str.rstrip, lines_of(text)), 1)
        yield from ((f"line {number}", _parse(line)) for number, line in lines if line)


def new_folder(path: str | Path, option: str = "--output") -> Path:
    """A place for results that overwrites nothing."""
    folder = Path(path).expanduser()
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{path} is {'a file' if folder.is_file() else 'not empty'}. Choose a new {option} folder.")
    return folder


@contextmanager
def written_whole(folder: Path) -> Iterator[Path]:
    """A place to write in, whose files reach the empty `folder` only when all is written."""
    parent = folder.resolve().parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".storygen-", dir=parent) as staging:
            yield Path(staging)
            folder.mkdir(exist_ok=True)
            for entry in Path(staging).iterdir():
                shutil.move(entry, folder)
    except (OSError, SafetensorError) as error:
        raise InputError(f"Cannot save in {folder}: {error}. Free some space, or choose another place.") from error


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        return InputError(f"not valid JSON ({error.msg} at column {error.colno}). Put one JSON value on each line")
    except (RecursionError, ValueError):
        return InputError("JSON that is nested too deeply or holds an endless number. Simplify it")
