from typing import Any

import evaluate

from hf_storygen.evaluation.module_parts import as_stories, info
from hf_storygen.evaluation.stories import variety


class StoryVariety(evaluate.Metric):
    """Repetition and distinct n-grams."""

    def _info(self) -> Any:
        return info(self)

    def _compute(self, predictions: list[Any]) -> dict[str, Any]:
        return variety(as_stories(predictions))
