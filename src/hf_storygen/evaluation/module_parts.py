"""What the scripts in `modules/` share. `evaluate.load` copies each elsewhere, so they import by absolute name."""

from collections.abc import Sequence
from typing import Any

import evaluate
from datasets import Features, List, Value

from ..corpora.layouts import sentences_of
from ..errors import InputError

TEXT, TEXTS = Value("string"), List(Value("string"))


def info(metric: Any, *references: Any) -> Any:
    """A prediction is a story: its text, or a list of its sentences. `references` are the forms that they may take."""
    columns = [{"references": form} for form in references] or [{}]
    features = [Features({"predictions": story, **others}) for story in (TEXT, TEXTS) for others in columns]
    return evaluate.MetricInfo(description=metric.__doc__, citation="", features=features)


def as_stories(values: Sequence[Any]) -> list[list[str]]:
    stories = list(map(sentences_of, values))
    if not all(stories):
        raise InputError(f"Story {stories.index([]) + 1} is empty. Fill it in or leave it out.")
    return stories
