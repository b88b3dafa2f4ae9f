"""Story generation that always follows your storyline and ending."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Imported on first use, so that `storygen --help` does not wait for torch.
_MODULE_OF = {
    "AnalyzerJudge": "generation.endings",
    "Avoid": "networks.plot.criteria",
    "Criterion": "networks.plot.criteria",
    "InputError": "errors",
    "PlotError": "networks.plot.events",
    "RequestError": "networks.story.request",
    "Retriever": "generation.retrieval",
    "Rule": "networks.plot.criteria",
    "adapt": "generation.plots",
    "build_dataset": "corpora.labelled",
    "build_event_dataset": "corpora.events",
    "build_lexicon": "corpora.lexicon_sources",
    "demo": "web.app",
    "evaluate": "evaluation.report",
    "eventify": "analysis.eventify",
    "load_plot_model": "generation.plots",
    "load_writer": "generation.writer",
    "metric_path": "bundled",
    "model_path": "bundled",
    "pipeline": "pipelines",
    "push": "publishing.push",
    "read_stories": "corpora.reader",
    "reproduce": "reproduction.papers",
    "score_ratings": "evaluation.ratings",
    "story_decoder": "networks.story.generate",
    "story_key": "corpora.story",
    "train": "training.train",
    "write_sheets": "evaluation.sheets",
}
__all__ = list(_MODULE_OF)

if TYPE_CHECKING:
    from .analysis.eventify import eventify as eventify
    from .bundled import metric_path as metric_path
    from .bundled import model_path as model_path
    from .corpora.events import build_event_dataset as build_event_dataset
    from .corpora.labelled import build_dataset as build_dataset
    from .corpora.lexicon_sources import build_lexicon as build_lexicon
    from .corpora.reader import read_stories as read_stories
    from .corpora.story import story_key as story_key
    from .errors import InputError as InputError
    from .evaluation.ratings import score_ratings as score_ratings
    from .evaluation.report import evaluate as evaluate
    from .evaluation.sheets import write_sheets as write_sheets
    from .generation.endings import AnalyzerJudge as AnalyzerJudge
    from .generation.plots import adapt as adapt
    from .generation.plots import load_plot_model as load_plot_model
    from .generation.retrieval import Retriever as Retriever
    from .generation.writer import load_writer as load_writer
    from .networks.plot.criteria import Avoid as Avoid
    from .networks.plot.criteria import Criterion as Criterion
    from .networks.plot.criteria import Rule as Rule
    from .networks.plot.events import PlotError as PlotError
    from .networks.story.generate import story_decoder as story_decoder
    from .networks.story.request import RequestError as RequestError
    from .pipelines import pipeline as pipeline
    from .publishing.push import push as push
    from .reproduction.papers import reproduce as reproduce
    from .training.train import train as train
    from .web.app import demo as demo


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
