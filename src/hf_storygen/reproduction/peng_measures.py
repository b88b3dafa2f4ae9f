"""The experiments of Peng et al. (2018), with automatic measures where the paper asked people."""

import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from ..analysis.storyline import storyline
from ..analysis.valence import ValenceAnalyzer
from ..corpora.story import Story
from ..corpora.valence_labels import valence_splits
from ..evaluation.judge import Judge
from ..evaluation.likelihood import corpus_perplexity, endings_that_fit
from ..evaluation.metrics import Stories
from ..evaluation.stories import Measures, of_endings, of_storyline_stories
from ..evaluation.writers import WriterTrial
from ..generation.retrieval import Retriever
from ..pipelines import pipeline

logger = logging.getLogger(__name__)

WRITERS = ("story-lstm", "valence-lstm", "storyline-lstm")

_BODIES = (
    "Nora had always wanted to run a marathon. She trained every morning for a year. "
    "On the day of the race it was very hot. Her legs began to hurt near the end.",
    "Owen baked a cake for his mother's birthday. He had never baked before. "
    "He followed the recipe as well as he could. That night his mother took the first bite.",
)
_PAPER_STORYLINES = (
    "john angry meeting park happy",
    "john angry meeting park wolf",
    "jennifer angry meeting park happy",
    "jennifer angry meeting park wolf scared",
)

Answers = dict[str, list[dict[str, Any]]]  # by system


def classifier_accuracy(stories: list[Story], model: str, folds: Sequence[str]) -> dict[str, Measures]:
    def measured(trials: list[tuple[str, list[Story]]]) -> Measures:
        right, labels = [], Counter[str | None]()
        for name, test in trials:
            found = ValenceAnalyzer.from_pretrained(name)([story.sentences for story in test])["valence"]
            right += [story.valence == valence for story, valence in zip(test, found, strict=True)]
            labels.update(story.valence for story in test)
        return {"stories": len(right), "accuracy": fmean(right), "majority": max(labels.values()) / len(right)}

    return {
        "folds": measured([(name, valence_splits(stories, fold)["test"]) for fold, name in enumerate(folds)]),
        "held_out": measured([(model, valence_splits(stories)["test"])]),
    }


def _as_uncontrolled(found: Measures) -> Measures:
    return {"uncontrolled": found["no_control"]} if found else {}


def perplexities(models: Mapping[str, str], stories: list[Story]) -> dict[str, Measures]:
    plain, valence, storylines = (
        WriterTrial(pipeline("story-generation", models[name]), stories, models["valence-bilstm"], Judge())
        for name in WRITERS
    )
    return {
        "stories": storylines.perplexity() | _as_uncontrolled(plain.perplexity()),
        "endings": valence.ending_perplexity() | _as_uncontrolled(plain.ending_perplexity()),
        "cloze": plain.cloze(),
    }


class Study:
    """Section 4.2: each system answers the same requests, made from test stories. Its answers are kept for rating."""

    def __init__(
        self,
        models: Mapping[str, str],
        splits: Mapping[str, list[Story]],
        count: int,
        judge: Judge,
        critic: tuple[Any, Any],
        folder: Path,
    ) -> None:
        self.judge, self.critic, self.folder = judge, critic, folder
        self.human = [story.sentences for story in splits["test"][:count]]
        self.retrieve = Retriever(splits["train"], models["story-lstm"], analyzer=models["valence-bilstm"])
        self.plain, self.by_ending, self.by_storyline = (
            pipeline("story-generation", models[name], analyzer=models["valence-bilstm"], seed=0) for name in WRITERS
        )

    def _end(self, requests: list[dict[str, Any]]) -> Answers:
        return {
            "retrieved": self.retrieve(requests),
            "uncontrolled": self.plain([request | {"ending": None} for request in requests]),
            "controlled": self.by_ending(requests, choose_ending=False),
            "chosen": self.by_ending(requests),
        }

    def _follow(self, storylines: Sequence[list[str]]) -> Answers:
        requests = [{"storyline": each, "sentences": len(each)} for each in storylines]
        return {
            "retrieved": self.retrieve(requests),
            "uncontrolled": self.plain([request | {"storyline": None} for request in requests]),
            "controlled": self.by_storyline(requests, guarantee=False),
            "guaranteed": self.by_storyline(requests),
        }

    def _kept(self, setting: str, answers: Answers) -> dict[str, Stories]:
        (self.folder / setting).mkdir(parents=True, exist_ok=True)
        for system, stories in answers.items():
            lines = "".join(json.dumps(story) + "\n" for story in stories)
            (self.folder / setting / f"{system}.jsonl").write_text(lines, "utf-8")
        return {system: [story["sentences"] for story in stories] for system, stories in answers.items()}

    def endings(self) -> dict[str, Measures]:
        logger.info("Ending %d stories with each system.", len(self.human))
        endings = [("happy", "sad")[index % 2] for index in range(len(self.human))]
        pairs = zip(self.human, endings, strict=True)
        answers = self._end([{"sentences": [*story[:-1], None], "ending": ending} for story, ending in pairs])
        return {
            system: of_endings(stories, endings, self.human, self.judge)
            | {"fit_their_beginning": endings_that_fit(*self.critic, stories)}
            for system, stories in self._kept("endings", answers).items()
        }

    def storylines(self) -> dict[str, Measures]:
        logger.info("Following %d storylines with each system.", len(self.human))
        storylines = list(map(storyline, self.human))
        return {
            system: of_storyline_stories(stories, storylines, self.human)
            | {"critic_perplexity": corpus_perplexity(*self.critic, list(map(" ".join, stories)))}
            for system, stories in self._kept("storylines", self._follow(storylines)).items()
        }

    def ending_samples(self) -> dict[str, dict[str, list[str]]]:
        """By body and system, the endings for a happy and for a sad request."""
        samples = {}
        for body in _BODIES:
            answers = self._end([{"begin": body, "ending": ending} for ending in ("happy", "sad")])
            samples[body] = {system: [story["sentences"][-1] for story in each] for system, each in answers.items()}
        return samples

    def storyline_samples(self) -> dict[str, str]:
        stories = self.by_storyline([{"storyline": each.split()} for each in _PAPER_STORYLINES])
        return {each: story["text"] for each, story in zip(_PAPER_STORYLINES, stories, strict=True)}
