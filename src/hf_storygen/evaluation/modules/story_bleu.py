from typing import Any

import evaluate

from hf_storygen.evaluation.metrics import bleu
from hf_storygen.evaluation.module_parts import TEXT, TEXTS, as_stories, info


class StoryBleu(evaluate.Metric):
    """Corpus BLEU. The references are human stories."""

    def _info(self) -> Any:
        return info(self, TEXT, TEXTS)

    def _compute(self, predictions: list[Any], references: list[Any]) -> dict[str, Any]:
        return {"bleu": bleu(as_stories(predictions), as_stories(references))}
