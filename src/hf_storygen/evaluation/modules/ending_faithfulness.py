from typing import Any

import evaluate

from hf_storygen.bundled import DEFAULT_JUDGE
from hf_storygen.evaluation.judge import Judge
from hf_storygen.evaluation.module_parts import TEXT, as_stories, info
from hf_storygen.networks.story.request import ENDINGS, check_names


class EndingFaithfulness(evaluate.Metric):
    """The shares of happy and of sad requests that are met. The references are the endings asked for."""

    def _info(self) -> Any:
        return info(self, TEXT)

    def _compute(self, predictions: list[Any], references: list[str], judge: str = DEFAULT_JUDGE) -> dict[str, Any]:
        check_names(references, ENDINGS, "ending")
        return Judge(judge).endings_met(as_stories(predictions), references)
