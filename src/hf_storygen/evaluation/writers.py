"""The measures of a writer, on human stories and the controls that analyzers find in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..analysis.storyline import storyline
from ..analysis.valence import ValenceAnalyzer
from ..corpora.story import ENDING_OF_VALENCE, Story
from ..networks.story.formats import prompt_for
from ..networks.story.request import Request
from .judge import Judge
from .likelihood import cloze_accuracy, writer_perplexity
from .metrics import Stories
from .stories import Measures, of_endings, of_storyline_stories

OPPOSITE = {"happy": "sad", "sad": "happy"}


@dataclass
class WriterTrial:
    """Each measure is empty where it does not apply to the writer or to the stories."""

    write: Any  # a story-generation pipeline
    stories: Sequence[Story]
    analyzer: str | Path  # labels the human endings
    judge: Judge
    seed: int = 0

    def __post_init__(self) -> None:
        self.writer = self.write.model, self.write.tokenizer
        self.prompt = prompt_for(*self.writer)
        self.human = [story.sentences for story in self.stories]

    @cached_property
    def storylines(self) -> list[list[str]]:
        return [storyline(story) for story in self.human]

    def _perplexities(
        self, stories: Stories, control: str, right: Sequence[Any], wrong: Sequence[Any], only_ending: bool = False
    ) -> Measures:
        blank = [Request.blank(len(story)) for story in stories]
        requests = {"no_control": blank} | {
            name: [replace(request, **{control: value}) for request, value in zip(blank, values, strict=True)]
            for name, values in {"right_control": right, "wrong_control": wrong}.items()
        }
        if self.prompt.up_to(requests["right_control"][0], stories[0]) == self.prompt.up_to(blank[0], stories[0]):
            requests = {"no_control": blank}  # the model is never shown this control
        elif len(stories) == 1 and not only_ending:
            del requests["wrong_control"]  # there is no other story to take it from
        return {name: writer_perplexity(*self.writer, each, stories, only_ending) for name, each in requests.items()}

    def perplexity(self) -> Measures:
        """The wrong storyline is the next story's, cut or repeated to length."""
        others = zip([*self.storylines[1:], self.storylines[0]], self.human, strict=True)
        wrong = [tuple((other * len(story))[: len(story)]) for other, story in others]
        return self._perplexities(self.human, "keywords", list(map(tuple, self.storylines)), wrong)

    def ending_perplexity(self) -> Measures:
        """Of the last sentences that are happy or sad. The wrong valence is the opposite one."""
        unlabelled = [story.sentences for story in self.stories if not story.valence]
        found = iter(ValenceAnalyzer.from_pretrained(self.analyzer)(unlabelled)["valence"] if unlabelled else [])
        endings = [ENDING_OF_VALENCE[story.valence or next(found)] for story in self.stories]
        stories = [story for story, ending in zip(self.human, endings, strict=True) if ending in OPPOSITE]
        right = [ending for ending in endings if ending in OPPOSITE]
        if not stories:
            return {}
        return self._perplexities(stories, "ending", right, [OPPOSITE[each] for each in right], only_ending=True)

    def cloze(self) -> Measures:
        if not (items := [story for story in self.stories if story.wrong_ending]):
            return {}
        stories, wrong = [story.sentences for story in items], [str(story.wrong_ending) for story in items]
        return {"accuracy": cloze_accuracy(*self.writer, stories, wrong)}

    def _written(self, requests: list[dict[str, Any]], **options: Any) -> list[list[str]]:
        return [story["sentences"] for story in self.write(requests, seed=self.seed, **options)]

    def storylines_guaranteed(self, guarantee: bool = True) -> Measures:
        requests = [{"storyline": each, "sentences": len(each)} for each in self.storylines]
        return of_storyline_stories(self._written(requests, guarantee=guarantee), self.storylines, self.human)

    def storylines_unaided(self) -> Measures:
        return self.storylines_guaranteed(guarantee=False) if "storyline" in self.prompt.learned else {}

    def endings_chosen(self, **options: Any) -> Measures:
        """A happy and a sad ending in place of each story's last sentence."""
        endings = [ending for ending in OPPOSITE for _ in self.human]
        pairs = zip(self.human * len(OPPOSITE), endings, strict=True)
        written = self._written(
            [{"sentences": [*story[:-1], None], "ending": each} for story, each in pairs], **options
        )
        return of_endings(written, endings, self.human * len(OPPOSITE), self.judge)

    def endings_unaided(self) -> Measures:
        return self.endings_chosen(choose_ending=False) if "ending" in self.prompt.learned else {}


MEASURES: dict[str, Callable[[WriterTrial], Measures]] = {
    measure.__name__: measure
    for measure in (
        WriterTrial.perplexity,
        WriterTrial.ending_perplexity,
        WriterTrial.cloze,
        WriterTrial.storylines_guaranteed,
        WriterTrial.storylines_unaided,
        WriterTrial.endings_chosen,
        WriterTrial.endings_unaided,
    )
}
