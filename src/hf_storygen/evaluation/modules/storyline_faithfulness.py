from typing import Any

import evaluate

from hf_storygen.evaluation.module_parts import TEXTS, as_stories, info
from hf_storygen.evaluation.stories import storyline_faithfulness


class StorylineFaithfulness(evaluate.Metric):
    """How well stories keep their keywords. The references are storylines."""

    def _info(self) -> Any:
        return info(self, TEXTS)

    def _compute(self, predictions: list[Any], references: list[Any]) -> dict[str, Any]:
        return storyline_faithfulness(as_stories(predictions), references)
