"""`storygen evaluate`: the measures of a file of stories, or of a writer on them."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bundled import DEFAULT_ANALYZER, DEFAULT_JUDGE, WRITER_TRIAL_STORIES
from ..corpora.reader import read_all
from ..corpora.story import Story
from ..errors import InputError
from ..networks.story.request import RequestError, check_names
from ..pipelines import pipeline
from .judge import Judge
from .metrics import bleu
from .stories import storyline_faithfulness, variety
from .writers import MEASURES, WriterTrial

logger = logging.getLogger(__name__)


def evaluate(
    file: str | Path,
    model: str | Path | None = None,
    *,
    references: str | Path | None = None,
    count: int | None = None,
    measure: Sequence[str] = (),
    analyzer: str | Path = DEFAULT_ANALYZER,
    judge: str | Path = DEFAULT_JUDGE,
    seed: int = 0,
    text_column: str | None = None,
) -> dict[str, Any]:
    """The number of stories used, and groups of measures: of the file's stories, or of `model` on them."""
    names = [measure] if isinstance(measure, str) else list(measure)
    check_names(names, list(MEASURES), "measure")
    if count is not None and count < 1:
        raise InputError(f"--count is {count}. It must be at least 1.")
    if model is None and names:
        raise InputError("--measure chooses among a writer's measures. Give --model too, or leave it out.")
    if model is not None and references is not None:
        raise InputError("A writer is compared with the file's own stories. Leave out --references or --model.")
    every_story = read_all(file, text_column)
    stories = every_story[: count or (None if model is None else WRITER_TRIAL_STORIES)]
    if len(stories) < len(every_story):
        logger.info("Using the first %d of %d stories; --count changes that.", len(stories), len(every_story))
    if model is None:
        human = None if references is None else read_all(references, text_column)[:count]
        return {"stories": len(stories), **_of_file(stories, human, Judge(judge))}

    trial = WriterTrial(pipeline("story-generation", model), stories, analyzer, Judge(judge), seed)
    report: dict[str, Any] = {"stories": len(stories)}
    for name in names or MEASURES:
        logger.info("Measuring %s.", name)
        try:
            found = MEASURES[name](trial)
        except RequestError as error:
            raise InputError(f"{file} cannot be used for {name}. {error}") from error
        if found:
            report[name] = found
        elif names:
            raise InputError(f"{name} does not apply to {model} on {file}. docs/evaluation.md says what each needs.")
    return report


def _of_file(stories: list[Story], references: list[Story] | None, judge: Judge) -> dict[str, Any]:
    if references is not None and len(references) != len(stories):
        raise InputError(
            f"There are {len(stories)} stories and {len(references)} references. Give one for each, in order, "
            "or use --count."
        )
    texts = [story.sentences for story in stories]
    groups = {
        "variety": variety(texts),
        "storylines": storyline_faithfulness(texts, [story.storyline for story in stories]),
        "endings": judge.endings_met(texts, [story.ending for story in stories]),
        "references": {"bleu": bleu(texts, [story.sentences for story in references])} if references else {},
    }
    return {name: measures for name, measures in groups.items() if measures}
