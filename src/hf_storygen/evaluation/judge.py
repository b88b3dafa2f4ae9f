"""Whether endings are as they were asked to be, by a classifier that had no part in writing them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from transformers import AutoModelForSequenceClassification, TextClassificationPipeline

from ..analysis.valence import ValenceAnalyzer
from ..bundled import DEFAULT_JUDGE
from ..corpora.story import ENDING_OF_VALENCE, VALENCES
from ..errors import InputError
from ..loading import load_config, load_model, read_settings
from .metrics import Stories

_ENDING_OF_SENTIMENT = {"positive": "happy", "negative": "sad", "neutral": "neutral"}


class Judge:
    """A sentiment classifier, which reads the last sentence, or a valence analyzer. It is loaded on first use."""

    def __init__(self, name: str | Path = DEFAULT_JUDGE) -> None:
        self.name = name

    @cached_property
    def _classifier(self) -> Any:
        if read_settings(self.name).get("task") == "valence":
            return ValenceAnalyzer.from_pretrained(self.name)
        labels = set(load_config(self.name).id2label.values())
        if labels == set(VALENCES):
            return ValenceAnalyzer.from_pretrained(self.name)
        if not {label.lower() for label in labels} <= _ENDING_OF_SENTIMENT.keys():
            raise InputError(
                f"{self.name} cannot judge endings, as its labels are {', '.join(sorted(labels)[:5])}. "
                "Choose a valence analyzer, or a sentiment classifier with the labels positive and negative."
            )
        model, tokenizer = load_model(AutoModelForSequenceClassification, self.name)
        return TextClassificationPipeline(model=model, tokenizer=tokenizer)

    def verdicts(self, stories: Stories) -> list[str]:
        """happy, sad or neutral for each story."""
        if isinstance(self._classifier, ValenceAnalyzer):
            return [ENDING_OF_VALENCE[valence] for valence in self._classifier(stories)["valence"]]
        endings = [story[-1] for story in stories]
        found = self._classifier(endings, batch_size=32, truncation=True, split_special_tokens=True)
        return [_ENDING_OF_SENTIMENT[each["label"].lower()] for each in found]

    def endings_met(self, stories: Stories, endings: Sequence[str | None]) -> dict[str, float]:
        """The share met of the happy requests, and of the sad ones."""
        shares = {}
        for ending in ("happy", "sad"):
            if asked := [story for story, each in zip(stories, endings, strict=True) if each == ending]:
                shares[f"{ending}_met"] = fmean(verdict == ending for verdict in self.verdicts(asked))
        return shares
