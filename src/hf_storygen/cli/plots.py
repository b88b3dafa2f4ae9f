"""The commands that turn stories into events, and verbs into plots."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..bundled import DEFAULT_PLOT_MODEL
from ..networks.plot.events import PLOT_EVENTS, check_sizes
from .options import AsJson, Model, TextColumn
from .output import show, with_progress

_STEPS = 'In order: verbs, VerbNet class ids, or roles such as "Ann loves Bo".'

Events = Annotated[int, Option(help="How many a plot has.")]
Seed = Annotated[int | None, Option(help="Repeats a result.")]


def _line(slots: list[str | None]) -> str:
    return "  ".join(slot or "-" for slot in slots)


def plot(
    steps: Annotated[list[str] | None, Argument(help=f"{_STEPS} With none, a frequent summary is drawn.")] = None,
    events: Events = PLOT_EVENTS,
    n: Annotated[int, Option("-n", help="How many plots.")] = 1,
    text: Annotated[bool, Option(help="Tell the events in English.")] = True,
    cast: Annotated[list[str] | None, Option(help="A name, the protagonist's first. May be repeated.")] = None,
    model: Model = DEFAULT_PLOT_MODEL,
    realiser: Annotated[str | None, Option(help="Tells the events. By default the one that the model names.")] = None,
    chain: Annotated[list[str] | None, Option(help="Sample an adapted chain freely. Several are mixed.")] = None,
    seed: Seed = None,
    temperature: Annotated[float | None, Option(help="Lower gives likelier, plainer events.")] = None,
    sweeps: Annotated[int | None, Option(help="How often the sampler revisits each event.")] = None,
    trace: Annotated[Path | None, Option(help="Draw the sampler's scores into this .png or .svg file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a plot in which the steps happen in order."""
    check_sizes(steps or [], events, n)

    from ..pipelines import pipeline

    options: dict[str, Any] = {"seed": seed, "temperature": temperature, "sweeps": sweeps, "trace": trace}
    plotter = pipeline("plot-generation", model, realiser=realiser)
    plots = plotter(steps or None, events=events, n=n, text=text, cast=cast, chain=chain or None, **options)
    for number, each in enumerate(plots):
        show(each, "\n".join(each["sentences"] if text else map(_line, each["events"])), as_json, first=number == 0)
    if not chain:
        pattern, accepted, drift = " ".join(plots[0]["pattern"]), plots[0]["acceptance_rate"], plots[0]["drift"]
        print(f"Pattern: {pattern}. Moves accepted: {accepted:.0%}. Drift: {drift:.1f}.", file=sys.stderr)


def adapt(
    steps: Annotated[list[str], Argument(help=_STEPS)],
    output: Annotated[Path, Option(help="A new folder for the chain.")],
    acceptances: Annotated[int | None, Option(help="By default the paper's 100,000.")] = None,
    weight: Annotated[int | None, Option(help="How many times an accepted plot is counted.")] = None,
    events: Events = PLOT_EVENTS,
    model: Model = DEFAULT_PLOT_MODEL,
    seed: Seed = None,
) -> None:
    """Adapt the word chain to a pattern with the paper's sampler, for `plot --chain`."""
    check_sizes(steps, events)

    from ..generation.plots import adapt as run

    given = {name: value for name, value in {"acceptances": acceptances, "weight": weight}.items() if value is not None}
    result = run(steps, output, model=model, events=events, seed=seed, **given)
    print(
        f"{result.probability:.1%} of the samples of the chain in {output} hold the pattern, "
        f"up from {result.initial_probability:.2%}. Plots accepted: {result.acceptance_rate:.0%}."
    )


def eventify(
    file: Annotated[str, Argument(help="A story file, or a Hub data set.")],
    summary: Annotated[int | None, Option(help="Also pick so many events as a summary.")] = None,
    text_column: TextColumn = None,
    model: Model = DEFAULT_PLOT_MODEL,
    as_json: AsJson = False,
) -> None:
    """Print each story's events: subject, verb, object and modifier."""
    from ..corpora.reader import checked_stories

    stories = checked_stories(file, text_column)

    from ..analysis.eventify import stream_events

    for number, result in enumerate(with_progress(stream_events(stories, model, summary), len(stories), "stories")):
        lines = [
            f"{'* ' * (place in result.get('summary', ()))}{_line(each['event'])}  ({_line(each['words'])})"
            for place, each in enumerate(result["events"])
        ]
        show(result, "\n".join(lines) or "No events.", as_json, first=number == 0)


def lexicon(
    wordnet: Annotated[Path, Argument(help="WordNet 3.0 as a zip file.")],
    verbnet: Annotated[Path, Argument(help="VerbNet's XML files as a zip file.")],
    output: Annotated[Path, Option(help="A new JSON file.")],
    senses: Annotated[Path | None, Option(help="Verbs tagged with classes, which settle ambiguous ones.")] = None,
    names: Annotated[list[str] | None, Option(help="Stories that show names' genders. May be repeated.")] = None,
) -> None:
    """Build the table from words to classes, for a recipe's `lexicon`."""
    from ..corpora.lexicon_sources import build_lexicon

    built = build_lexicon(wordnet, verbnet, output, senses=senses, names=names or ())
    print(f"Saved {len(built.verbs):,} verbs and {len(built.noun_classes):,} nouns in {output}.")
