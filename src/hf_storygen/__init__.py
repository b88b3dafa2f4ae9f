"""Story generation that always follows your storyline and ending."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Imported on first use, so that `storygen --help` does not wait for torch.
_MODULE_OF = {
    "AnalyzerJudge": "generation.endings",
    "InputError": "errors",
    "RequestError": "models.story.request",
    "build_dataset": "corpora.labelled",
    "load_writer": "generation.writer",
    "model_path": "bundled",
    "pipeline": "pipelines",
    "read_stories": "corpora.reader",
    "story_decoder": "models.story.generate",
    "train": "training.train",
}
__all__ = list(_MODULE_OF)

if TYPE_CHECKING:
    from .bundled import model_path as model_path
    from .corpora.labelled import build_dataset as build_dataset
    from .corpora.reader import read_stories as read_stories
    from .errors import InputError as InputError
    from .generation.endings import AnalyzerJudge as AnalyzerJudge
    from .generation.writer import load_writer as load_writer
    from .models.story.generate import story_decoder as story_decoder
    from .models.story.request import RequestError as RequestError
    from .pipelines import pipeline as pipeline
    from .training.train import train as train


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
