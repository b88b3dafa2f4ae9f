"""The models and the experiments of Peng et al. (2018), in order."""

from pathlib import Path
from typing import Any

from ..corpora.splits import split_stories
from ..corpora.story import Story
from ..evaluation.judge import Judge
from ..generation.writer import load_writer
from .peng_measures import Study, classifier_accuracy, perplexities
from .peng_models import train_folds, train_models
from .training import Data


def peng_results(
    data: Data,
    stories: list[Story],
    folder: Path,
    bundled: bool,
    small: bool,
    count: int,
    judge: str | Path,
    critic: str | Path,
) -> dict[str, Any]:
    splits = split_stories(stories)
    # Both are loaded before the training, so that a wrong name does not cost hours.
    judging, critic_model = Judge(judge), load_writer(critic)
    judging.verdicts([stories[0].sentences])

    models = train_models(data, folder / "models", bundled, small)
    folds = train_folds(data, folder / "folds", models["story-lstm"], small)
    study = Study(models, splits, count, judging, critic_model, folder / "stories")
    return {
        "stories": {split: len(each) for split, each in splits.items()},
        "classifier": classifier_accuracy(stories, models["valence-bilstm"], folds),
        "perplexity": {split: perplexities(models, splits[split]) for split in ("validation", "test")},
        "groups": len(study.human),
        "endings": study.endings(),
        "storylines": study.storylines(),
        "ending_samples": study.ending_samples(),
        "storyline_samples": study.storyline_samples(),
    }
