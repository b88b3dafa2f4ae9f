"""`storygen reproduce`: from a paper's data files to its models and its tables."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bundled import DEFAULT_CRITIC, DEFAULT_JUDGE, STUDY_GROUPS
from ..corpora.files import new_folder
from ..corpora.reader import read_all
from ..errors import InputError
from ..networks.story.request import check_names
from .harrison import harrison_results, harrison_tables
from .peng import peng_results
from .peng_tables import tables

PAPERS = ("peng-2018", "harrison-2017")


def reproduce(
    paper: str,
    data: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    bundled: bool = False,
    small: bool = False,
    count: int = STUDY_GROUPS,
    judge: str | Path = DEFAULT_JUDGE,
    critic: str | Path = DEFAULT_CRITIC,
) -> dict[str, Any]:
    """The results, with their Markdown under "tables". Called again, it resumes the training and measures anew."""
    check_names([paper], PAPERS, "paper")
    if count < 2:
        raise InputError(f"--count is {count}. It must be at least 2.")
    folder = Path(output).expanduser().resolve()
    if not (folder / paper).is_dir():
        new_folder(output)
    folder /= paper
    stories = read_all(data)
    if paper == "peng-2018":
        results = peng_results(data, stories, folder, bundled, small, count, judge, critic)
        text = tables(results)
    else:
        results = harrison_results(data, stories, folder, bundled, small)
        text = harrison_tables(results)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps(results, indent=2) + "\n", "utf-8")
    (folder / "tables.md").write_text(text, "utf-8")
    return results | {"tables": text}
