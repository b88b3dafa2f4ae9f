"""Choosing endings with the valence analyzer."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ..analysis.lexicon import names_a_feeling
from ..analysis.valence import ValenceAnalyzer
from ..bundled import DEFAULT_ANALYZER
from ..corpora.story import ENDING_OF_VALENCE

MET = 0.5  # the score from which an ending counts as the one asked for

_COLUMN = {ending: column for column, ending in enumerate(ENDING_OF_VALENCE.values())}
_NAMED_FEELING = 0.95  # "He was sad." is a last resort: it loses to an ending that clearly shows an outcome


class AnalyzerJudge:
    """Scores how well stories have the endings asked of them. The analyzer is loaded on first use."""

    def __init__(self, analyzer: str | Path = DEFAULT_ANALYZER) -> None:
        self._name = analyzer

    @cached_property
    def analyzer(self) -> ValenceAnalyzer:
        return ValenceAnalyzer.from_pretrained(self._name)

    def __call__(self, stories: Sequence[Sequence[str]], endings: Sequence[str]) -> list[float]:
        return [
            scores[_COLUMN[ending]] * (_NAMED_FEELING if names_a_feeling(story[-1]) else 1)
            for story, ending, scores in zip(stories, endings, self.analyzer.scores(stories).tolist(), strict=True)
        ]
