"""Choosing endings with the valence analyzer."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ..analysis.lexicon import names_a_feeling
from ..analysis.valence import ValenceAnalyzer
from ..bundled import DEFAULT_ANALYZER
from ..corpora.story import ENDING_OF_VALENCE

MET = 0.4  # the score of an ending that the analyzer gives even odds

_COLUMN = {ending: column for column, ending in enumerate(ENDING_OF_VALENCE.values())}
_NAMED_FEELING = 0.985  # "He was sad." loses to an ending that clearly shows an outcome
_ALONE_WEIGHT = 0.2  # among endings that suit the story, the clearest also reads so without it
_SUITS = 0.9


class AnalyzerJudge:
    """Scores how well stories have the endings asked of them. The analyzer is loaded on first use."""

    def __init__(self, analyzer: str | Path = DEFAULT_ANALYZER) -> None:
        self._name = analyzer

    @cached_property
    def analyzer(self) -> ValenceAnalyzer:
        return ValenceAnalyzer.from_pretrained(self._name)

    def _probability(self, stories: Sequence[Sequence[str]], endings: Sequence[str]) -> list[float]:
        scores = self.analyzer.scores(stories).tolist()
        return [each[_COLUMN[ending]] for each, ending in zip(scores, endings, strict=True)]

    def __call__(self, stories: Sequence[Sequence[str]], endings: Sequence[str]) -> list[float]:
        in_story = self._probability(stories, endings)
        suiting = [index for index, score in enumerate(in_story) if score > _SUITS]
        found = self._probability([stories[index][-1:] for index in suiting], [endings[index] for index in suiting])
        alone = dict(zip(suiting, found, strict=True))
        return [
            score
            * (1 - _ALONE_WEIGHT * (1 - alone.get(index, 0)))
            * (_NAMED_FEELING if names_a_feeling(story[-1]) else 1)
            for index, (story, score) in enumerate(zip(stories, in_story, strict=True))
        ]
