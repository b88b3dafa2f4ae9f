"""`storygen eventify`: each story's events, and its summary by the Skipping RNN."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..bundled import DEFAULT_PLOT_MODEL
from ..corpora.layouts import story_sentences
from ..generation.plots import load_plot_model
from ..networks.plot.events import check_number
from .events import Eventifier, load_lexicon

_SHOWN = ("event", "words", "sentence")


def eventify(stories: Any, *, model: str | Path = DEFAULT_PLOT_MODEL, summary: int | None = None) -> Any:
    """Of a story's text, or of a list of stories: texts, lists of sentences, or what `read_stories` yields."""
    results = stream_events([stories] if isinstance(stories, str) else stories, model, summary)
    return next(results) if isinstance(stories, str) else list(results)


def stream_events(stories: Iterable[Any], model: str | Path, summary: int | None) -> Iterator[dict[str, Any]]:
    if summary is not None:
        check_number("summary", summary, 1, 1000)
        plot_model, tokenizer = load_plot_model(model)
    for events in Eventifier(load_lexicon(model))(map(story_sentences, stories)):
        shown = [{key: event[key] for key in _SHOWN} for event in events]
        yield {"events": shown} if summary is None else with_summary(shown, plot_model, tokenizer, summary)


def with_summary(events: list[dict[str, Any]], plot_model: Any, tokenizer: Any, size: int) -> dict[str, Any]:
    ids = tokenizer.encode_events([event["event"] for event in events])
    return {"events": events, "summary": plot_model.skipping.summarise([ids], min(size, len(ids)))[0] if ids else []}
