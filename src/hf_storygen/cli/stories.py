"""The commands that write, retrieve and analyze stories."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..bundled import DEFAULT_ANALYZER, DEFAULT_RANKER, DEFAULT_WRITER
from .options import AsJson, Model, TextColumn
from .output import BAD_INPUT, complain, show, with_progress

OPEN_SLOT = "_"

Requests = Iterator[tuple[str, Any]]  # each after its place in a file
Keywords = Annotated[list[str] | None, Argument(help=f"One a sentence, in order; {OPEN_SLOT} leaves a slot open.")]
Ending = Annotated[str | None, Option(metavar="happy|sad|neutral", help="How the story ends.")]
Begin = Annotated[str | None, Option(help="Text that the story starts with, kept as it is.")]
Input = Annotated[Path | None, Option(help="A file with one JSON request a line.")]


def write(
    keywords: Keywords = None,
    ending: Ending = None,
    begin: Begin = None,
    title: Annotated[str | None, Option(help="What the story is called.")] = None,
    sentences: Annotated[int | None, Option(help="How many. By default five, or one a keyword.")] = None,
    avoid: Annotated[list[str] | None, Option(help="A word that must not appear. May be repeated.")] = None,
    n: Annotated[int, Option("-n", help="Different stories for each request.")] = 1,
    input: Input = None,
    model: Model = DEFAULT_WRITER,
    seed: Annotated[int | None, Option(help="Repeats a result.")] = None,
    temperature: Annotated[float | None, Option(help="0 is greedy.")] = None,
    top_p: Annotated[float | None, Option(help="The share of probability that is sampled from.")] = None,
    guarantee: Annotated[bool, Option(help="Enforce the keywords.")] = True,
    choose_ending: Annotated[bool, Option(help="Let an analyzer choose among endings.")] = True,
    analyzer: Annotated[str | None, Option(help="That analyzer. By default one that suits the model.")] = None,
    trust_remote_code: Annotated[bool, Option("--trust-remote-code", help="Run the model's own code.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a story with each keyword in its own sentence."""
    from ..networks.story.sampling import MAX_STORIES, Settings, check_number

    check_number("n", n, 1, MAX_STORIES)
    options: dict[str, Any] = {"temperature": temperature, "top_p": top_p}
    Settings(**{name: value for name, value in options.items() if value is not None})
    controls, requests = _asked(
        keywords, input, ending=ending, begin=begin, title=title, sentences=sentences, avoid=avoid
    )

    from ..pipelines import pipeline

    options |= {"n": n, "seed": seed, "guarantee": guarantee, "choose_ending": choose_ending}
    writer = pipeline("story-generation", model, analyzer=analyzer, trust_remote_code=trust_remote_code)
    _show_stories(partial(writer.stream, **controls, **options), requests, input, n, as_json)


def retrieve(
    corpus: Annotated[list[str], Option(help="A story file, or a Hub data set. May be repeated.")],
    keywords: Keywords = None,
    ending: Ending = None,
    begin: Begin = None,
    input: Input = None,
    model: Annotated[str, Option(help="The language model that ranks the sentences.")] = DEFAULT_RANKER,
    analyzer: Annotated[str, Option(help="Labels the endings of a corpus that has no labels.")] = DEFAULT_ANALYZER,
    text_column: TextColumn = None,
    as_json: AsJson = False,
) -> None:
    """Piece a story together from a corpus's sentences: the retrieval baselines."""
    controls, requests = _asked(keywords, input, ending=ending, begin=begin)

    from ..generation.retrieval import Retriever

    retriever = Retriever(corpus, model, analyzer=analyzer, text_column=text_column)
    _show_stories(partial(retriever.stream, **controls), requests, input, 1, as_json)


def analyze(
    file: Annotated[str, Argument(help="A story file, or a Hub data set.")],
    text_column: TextColumn = None,
    model: Model = DEFAULT_ANALYZER,
    as_json: AsJson = False,
) -> None:
    """Print the storyline and the ending's valence of each story."""
    from ..corpora.reader import checked_stories

    stories = checked_stories(file, text_column)

    from ..pipelines import pipeline

    results = pipeline("story-analysis", model).stream(stories)
    for number, result in enumerate(with_progress(results, len(stories), "stories")):
        valence = f"{result['valence']} ({result['scores'][result['valence']]:.0%})"
        text = f"{' '.join(result['sentences'])}\n  storyline: {', '.join(result['storyline'])}\n  valence: {valence}"
        show(result, text, as_json, first=number == 0)


def _asked(keywords: list[str] | None, input: Path | None, **controls: Any) -> tuple[dict[str, Any], Requests]:
    """The command line's controls, checked before any model loads, and the requests by their places."""
    from ..generation.requests import parse_request, read_requests

    controls["storyline"] = [None if keyword == OPEN_SLOT else keyword for keyword in keywords] if keywords else None
    parse_request(controls)
    return controls, read_requests(input) if input else iter([("", {})])


def _show_stories(stream: Callable[..., Any], requests: Requests, input: Path | None, n: int, as_json: bool) -> None:
    failed = shown = False
    places, asked = tee(requests)
    results = stream(fields for _, fields in asked)
    for result, (place, _) in zip(with_progress(results, None if input else 1, "requests"), places, strict=True):
        if isinstance(result, ValueError):
            failed = True
            complain(f"{input}, {place}: {result}" if input else result)
            if as_json and input:  # keeps output lines in step with the requests
                print(*[json.dumps({"error": f"{place}: {result}"})] * n, sep="\n", flush=True)
            continue
        for story in result:
            show(story, story["text"], as_json, first=not shown)
            shown = True
    if failed:
        raise typer.Exit(BAD_INPUT)
