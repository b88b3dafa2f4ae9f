"""The `storygen` command. Heavy imports wait inside the commands, so that help and typos are answered at once."""

import io
import json
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .bundled import DEFAULT_ANALYZER, DEFAULT_WRITER
from .errors import InputError

BAD_INPUT = 2
OPEN_SLOT = "_"

app = typer.Typer(
    help="Stories that always follow your storyline and ending.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[str, Option(help="A bundled name, a folder or a Hub id.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
TextColumn = Annotated[str | None, Option(help="The column that holds the story.")]
Data = Annotated[list[str], Option(metavar="PATH...", help="Story files, or Hub data sets.")]
MorePaths = Annotated[
    list[str] | None, Argument(hidden=True, metavar="")
]  # an option takes one value; the rest land here


def _show(result: dict[str, Any], text: str, as_json: bool, first: bool) -> None:
    print(json.dumps(result) if as_json else text if first else f"\n{text}", flush=True)


@app.command()
def write(
    keywords: Annotated[
        list[str] | None, Argument(help=f"One a sentence, in order; {OPEN_SLOT} leaves a slot open.")
    ] = None,
    ending: Annotated[str | None, Option(metavar="happy|sad|neutral", help="How the story ends.")] = None,
    begin: Annotated[str | None, Option(help="Text that the story starts with, kept as it is.")] = None,
    title: Annotated[str | None, Option(help="What the story is called.")] = None,
    sentences: Annotated[int | None, Option(help="How many. By default five, or one a keyword.")] = None,
    avoid: Annotated[list[str] | None, Option(help="A word that must not appear. May be repeated.")] = None,
    n: Annotated[int, Option("-n", help="Different stories for each request.")] = 1,
    input: Annotated[Path | None, Option(help="A file with one JSON request a line.")] = None,
    model: Model = DEFAULT_WRITER,
    seed: Annotated[int | None, Option(help="Repeats a result.")] = None,
    temperature: Annotated[float | None, Option(help="0 is greedy.")] = None,
    top_p: Annotated[float | None, Option(help="The share of probability that is sampled from.")] = None,
    guarantee: Annotated[bool, Option(help="Enforce the keywords.")] = True,
    analyzer: Annotated[str, Option(help="The classifier that chooses among endings.")] = DEFAULT_ANALYZER,
    as_json: AsJson = False,
) -> None:
    """Write a story with each keyword in its own sentence."""
    from .generation.requests import parse_request, read_requests

    storyline = [None if keyword == OPEN_SLOT else keyword for keyword in keywords] if keywords else None
    controls: dict[str, Any] = {
        "storyline": storyline,
        "ending": ending,
        "begin": begin,
        "title": title,
        "sentences": sentences,
        "avoid": avoid,
    }
    parse_request(controls)
    requests = read_requests(input) if input else {"": {}}

    from .pipelines import pipeline

    options: dict[str, Any] = {"n": n, "seed": seed, "temperature": temperature, "top_p": top_p, "guarantee": guarantee}
    results = pipeline("story-generation", model, analyzer=analyzer).stream(requests.values(), **controls, **options)
    failed = shown = False
    for place, result in zip(requests, _with_progress(results, len(requests), "requests"), strict=True):
        if isinstance(result, ValueError):
            failed = True
            _complain(f"{input}, {place}: {result}" if input else result)
            if as_json and input:  # keeps output lines in step with the requests
                print(*[json.dumps({"error": f"{place}: {result}"})] * n, sep="\n", flush=True)
            continue
        for story in result:
            _show(story, story["text"], as_json, first=not shown)
            shown = True
    if failed:
        raise typer.Exit(BAD_INPUT)


@app.command()
def analyze(
    file: Annotated[str, Argument(help="A story file, or a Hub data set.")],
    text_column: TextColumn = None,
    model: Model = DEFAULT_ANALYZER,
    as_json: AsJson = False,
) -> None:
    """Print the storyline and the ending's valence of each story."""
    from .corpora.reader import read_all

    stories = read_all(file, text_column)

    from .pipelines import pipeline

    results = pipeline("story-analysis", model).stream(stories)
    for number, result in enumerate(_with_progress(results, len(stories), "stories")):
        valence = f"{result['valence']} ({result['scores'][result['valence']]:.0%})"
        text = f"{' '.join(result['sentences'])}\n  storyline: {', '.join(result['storyline'])}\n  valence: {valence}"
        _show(result, text, as_json, first=number == 0)


@app.command()
def build(
    data: Data,
    output: Annotated[Path, Option(help="A new folder for the data set.")],
    more_data: MorePaths = None,
    text_column: TextColumn = None,
    analyzer: Model = DEFAULT_ANALYZER,
) -> None:
    """Split and label a corpus, and save it for `datasets.load_from_disk`."""
    from .corpora.labelled import build_dataset

    dataset = build_dataset([*data, *(more_data or [])], output=output, text_column=text_column, analyzer=analyzer)
    print(f"Saved {', '.join(f'{len(rows)} {split}' for split, rows in dataset.items())} stories in {output}.")


@app.command()
def train(
    recipe: Annotated[str, Argument(help="A YAML file, or the bundled name of the model that it makes.")],
    data: Data,
    output: Annotated[Path, Option(help="A new folder, or that of a stopped run to resume.")],
    more_data: MorePaths = None,
    from_: Annotated[str | None, Option("--from", help="The model to start from, in place of the recipe's.")] = None,
    max_steps: Annotated[int | None, Option(help="Shorten the run to this many steps.")] = None,
    text_column: TextColumn = None,
    tracker: Annotated[list[str] | None, Option(help="An Accelerate tracker, such as tensorboard.")] = None,
) -> None:
    """Label, split and train on stories. The same command resumes a stopped run."""
    from .training.train import train as run

    paths = [*data, *(more_data or [])]
    result = run(
        recipe, paths, output, from_=from_, max_steps=max_steps, text_column=text_column, tracker=tracker or ()
    )
    print(f"The best model, from step {result['best']['step']} of {result['step']}, is in {output}.")


def _with_progress(results: Iterator[Any], total: int, unit: str) -> Iterator[Any]:
    """A bar on standard error, when that is a terminal and the results go elsewhere."""
    from tqdm import tqdm

    return tqdm(results, total=total, unit=f" {unit}", disable=total < 2 or sys.stdout.isatty() or None)


def _complain(error: object) -> None:
    print(f"storygen: {error}", file=sys.stderr)


def main() -> None:
    from .models.story.request import RequestError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a keyword may be in any script, whatever the locale
    logger = logging.getLogger(__package__)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logging.getLogger("huggingface_hub.utils._http").setLevel(
        logging.ERROR
    )  # each retry; the failure is explained once
    try:
        app(prog_name="storygen")
    except (InputError, RequestError) as error:
        _complain(error)
        sys.exit(BAD_INPUT)
