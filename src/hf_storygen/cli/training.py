"""The commands that build data sets and train models."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..bundled import DEFAULT_ANALYZER, DEFAULT_PLOT_MODEL
from ..errors import InputError
from .options import Data, Model, MorePaths, Public, TextColumn


def build(
    data: Data,
    output: Annotated[Path, Option(help="A new folder for the data set.")],
    more_data: MorePaths = None,
    text_column: TextColumn = None,
    analyzer: Model = DEFAULT_ANALYZER,
    events: Annotated[bool, Option("--events", help="Find events, in place of storylines and valences.")] = False,
    genre: Annotated[str | None, Option(help="With --events, keep only plots of this genre.")] = None,
    lexicon: Annotated[str, Option(help="With --events, a plot model or a lexicon file.")] = DEFAULT_PLOT_MODEL,
    workers: Annotated[int | None, Option(help="With --events, processes that parse. By default one a core.")] = None,
) -> None:
    """Split and label a corpus, and save it for `datasets.load_from_disk`."""
    paths = [*data, *(more_data or [])]
    if events:
        from ..corpora.events import build_event_dataset

        dataset = build_event_dataset(
            paths, output=output, text_column=text_column, genre=genre, lexicon=lexicon, workers=workers
        )
    elif genre or workers:
        raise InputError("--genre and --workers are for event data sets. Add --events, or leave them out.")
    else:
        from ..corpora.labelled import build_dataset

        dataset = build_dataset(paths, output=output, text_column=text_column, analyzer=analyzer)
    print(f"Saved {', '.join(f'{len(rows)} {split}' for split, rows in dataset.items())} stories in {output}.")


def train(
    recipe: Annotated[str, Argument(help="A YAML file, or the bundled name of the model that it makes.")],
    data: Data,
    output: Annotated[Path, Option(help="A new folder, or that of a stopped run to resume.")],
    more_data: MorePaths = None,
    from_: Annotated[str | None, Option("--from", help="The model to start from, in place of the recipe's.")] = None,
    max_steps: Annotated[int | None, Option(help="Shorten the run to this many steps.")] = None,
    text_column: TextColumn = None,
    tracker: Annotated[list[str] | None, Option(help="An Accelerate tracker, such as tensorboard.")] = None,
    push: Annotated[str | None, Option(metavar="REPO_ID", help="Then publish the best model on the Hub.")] = None,
    public: Public = False,
) -> None:
    """Label, split and train on stories. The same command resumes a stopped run."""
    from ..training.train import train as run

    paths = [*data, *(more_data or [])]
    options: dict[str, Any] = {"text_column": text_column, "tracker": tracker or (), "push": push, "public": public}
    result = run(recipe, paths, output, from_=from_, max_steps=max_steps, **options)
    print(f"The best model, from step {result['best']['step']} of {result['step']}, is in {output}.")
    if "address" in result:
        print(f"Published at {result['address']}")
