from typing import Any

import evaluate

from hf_storygen.bundled import DEFAULT_RANKER
from hf_storygen.evaluation.likelihood import cloze_accuracy
from hf_storygen.evaluation.module_parts import TEXT, as_stories, info
from hf_storygen.generation.writer import load_writer


class StoryCloze(evaluate.Metric):
    """Story Cloze accuracy of a writer. The predictions end rightly, and the references are the wrong endings."""

    def _info(self) -> Any:
        return info(self, TEXT)

    def _compute(self, predictions: list[Any], references: list[str], model: str = DEFAULT_RANKER) -> dict[str, Any]:
        return {"accuracy": cloze_accuracy(*load_writer(model), as_stories(predictions), references)}
