from typing import Any

import evaluate

from hf_storygen.bundled import DEFAULT_ANALYZER, DEFAULT_RANKER
from hf_storygen.corpora.story import Story
from hf_storygen.evaluation.judge import Judge
from hf_storygen.evaluation.module_parts import as_stories, info
from hf_storygen.evaluation.writers import WriterTrial
from hf_storygen.pipelines import pipeline


class StoryPerplexity(evaluate.Metric):
    """A writer's corpus perplexity on the predictions, under right, wrong and no controls."""

    def _info(self) -> Any:
        return info(self)

    def _compute(
        self, predictions: list[Any], model: str = DEFAULT_RANKER, analyzer: str = DEFAULT_ANALYZER
    ) -> dict[str, Any]:
        stories = list(map(Story, as_stories(predictions)))
        trial = WriterTrial(pipeline("story-generation", model), stories, analyzer, Judge())
        return {"perplexity": trial.perplexity(), "ending_perplexity": trial.ending_perplexity()}
