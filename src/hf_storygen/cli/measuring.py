"""The commands that measure stories and writers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..bundled import DEFAULT_ANALYZER, DEFAULT_CRITIC, DEFAULT_JUDGE, STUDY_GROUPS, WRITER_TRIAL_STORIES
from ..evaluation.markdown import ratings_table, report_text
from .options import AsJson, Data, Judge, MorePaths, TextColumn
from .output import show

Seed = Annotated[int, Option(help="Repeats a result.")]


def evaluate(
    file: Annotated[str, Argument(help="A story file, the output of `write --json`, or a Hub data set.")],
    model: Annotated[str | None, Option(help="A writer to measure on the file's stories.")] = None,
    references: Annotated[str | None, Option(help="Human stories in the file's order, for BLEU.")] = None,
    count: Annotated[
        int | None,
        Option(help=f"Use the first so many stories. By default all, or {WRITER_TRIAL_STORIES} for a writer."),
    ] = None,
    measure: Annotated[list[str] | None, Option(help="Take only this measure of a writer. May be repeated.")] = None,
    analyzer: Annotated[str, Option(help="The classifier that labels the file's endings.")] = DEFAULT_ANALYZER,
    judge: Judge = DEFAULT_JUDGE,
    seed: Seed = 0,
    text_column: TextColumn = None,
    as_json: AsJson = False,
) -> None:
    """Measure a file of stories, or a writer."""
    from ..evaluation.report import evaluate as run

    report = run(
        file,
        model,
        references=references,
        count=count,
        measure=measure or (),
        analyzer=analyzer,
        judge=judge,
        seed=seed,
        text_column=text_column,
    )
    show(report, report_text(report), as_json, first=True)


def sheets(
    files: Annotated[list[Path], Argument(help="Each system's `--json` output for the same requests.")],
    output: Annotated[Path, Option(help="A new folder for the sheets and their key.")],
    seed: Seed = 0,
) -> None:
    """Write blind, shuffled sheets on which people rate several systems' stories."""
    from ..evaluation.sheets import write_sheets

    *written, key = write_sheets(files, output, seed=seed)
    print(f"Give each rater a copy of {' and '.join(map(str, written))}. Keep {key} from them.")


def ratings(
    files: Annotated[list[Path], Argument(help="Filled sheets, as .xlsx or .csv.")],
    key: Annotated[Path, Option(help="The key.json that was written with them.")],
    as_json: AsJson = False,
) -> None:
    """Turn filled sheets into each system's mean score and win rate."""
    from ..evaluation.ratings import score_ratings

    scores = score_ratings(files, key)
    show(scores, ratings_table(scores), as_json, first=True)


def reproduce(
    paper: Annotated[str, Argument(help="peng-2018 or harrison-2017")],
    data: Data,
    output: Annotated[Path, Option(help="A new folder, or that of a stopped run to resume.")],
    more_data: MorePaths = None,
    bundled: Annotated[bool, Option("--bundled", help="Measure the bundled models in place of new ones.")] = False,
    small: Annotated[bool, Option("--small", help="Train tiny models, to try the command.")] = False,
    count: Annotated[int, Option(help="Test stories for the systems to answer.")] = STUDY_GROUPS,
    judge: Judge = DEFAULT_JUDGE,
    critic: Annotated[str, Option(help="The language model that stands in for coherence ratings.")] = DEFAULT_CRITIC,
) -> None:
    """Train a paper's models on its data, and make its tables."""
    from ..reproduction.papers import reproduce as run

    paths = [*data, *(more_data or [])]
    print(run(paper, paths, output, bundled=bundled, small=small, count=count, judge=judge, critic=critic)["tables"])
