"""`storygen reproduce`: from a paper's data files to its models and its tables."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..bundled import DEFAULT_CRITIC, DEFAULT_JUDGE, STUDY_GROUPS
from ..corpora.files import new_folder
from ..corpora.reader import read_all
from ..corpora.splits import split_stories
from ..errors import InputError
from ..evaluation.judge import Judge
from ..generation.writer import load_writer
from ..models.story.request import check_names
from .peng_measures import Study, classifier_accuracy, perplexities
from .peng_models import train_folds, train_models
from .peng_tables import tables

PAPERS = ("peng-2018",)


def reproduce(
    paper: str,
    data: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    bundled: bool = False,
    small: bool = False,
    count: int = STUDY_GROUPS,
    judge: str | Path = DEFAULT_JUDGE,
    critic: str | Path = DEFAULT_CRITIC,
) -> dict[str, Any]:
    """The results, with their Markdown under "tables". Called again, it resumes the training and measures anew."""
    check_names([paper], PAPERS, "paper")
    if count < 2:
        raise InputError(f"--count is {count}. It must be at least 2.")
    folder = Path(output).expanduser().resolve()
    if not (folder / paper).is_dir():
        new_folder(output)
    folder /= paper
    stories = read_all(data)
    splits = split_stories(stories)
    # Both are loaded before the training, so that a wrong name does not cost hours.
    judging, critic_model = Judge(judge), load_writer(critic)
    judging.verdicts([stories[0].sentences])

    models = train_models(data, folder / "models", bundled, small)
    folds = train_folds(data, folder / "folds", models["story-lstm"], small)
    study = Study(models, splits, count, judging, critic_model, folder / "stories")
    results = {
        "stories": {split: len(each) for split, each in splits.items()},
        "classifier": classifier_accuracy(stories, models["valence-bilstm"], folds),
        "perplexity": {split: perplexities(models, splits[split]) for split in ("validation", "test")},
        "groups": len(study.human),
        "endings": study.endings(),
        "storylines": study.storylines(),
        "ending_samples": study.ending_samples(),
        "storyline_samples": study.storyline_samples(),
    }
    text = tables(results)
    (folder / "results.json").write_text(json.dumps(results, indent=2) + "\n", "utf-8")
    (folder / "tables.md").write_text(text, "utf-8")
    return results | {"tables": text}
