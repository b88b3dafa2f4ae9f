"""Training the networks of Peng et al. (2018) by their recipes, each after those that it builds on."""

from pathlib import Path
from typing import Any

from ..corpora.valence_labels import FOLDS
from .training import Data, trained

_SMALL = {
    "vocab_size": 500,
    "embedding_size": 32,
    "hidden_size": 48,
    "max_training_stories": 1000,
    "max_validation_stories": 100,
    "batch_tokens": 1000,
    "epochs": 1,
    "min_steps": 100,
    "max_epochs": 20,
    "validations": 2,
}


def _trained(name: str, data: Data, output: Path, small: bool, **changes: Any) -> str:
    return trained(name, data, output, **(_SMALL if small else {}), **changes)


def train_models(data: Data, folder: Path, bundled: bool, small: bool) -> dict[str, str]:
    """Where each model is, by its bundled name."""
    models: dict[str, str] = {}

    def add(name: str, **changes: Any) -> None:
        models[name] = name if bundled else _trained(name, data, folder / name, small, **changes)

    add("story-lstm")
    add("storyline-lstm")
    add("valence-bilstm", language_model=models["story-lstm"], **({"analyzer": None} if small else {}))
    add("valence-lstm", base=models["story-lstm"], analyzer=models["valence-bilstm"])
    return models


def train_folds(data: Data, folder: Path, language_model: str, small: bool) -> list[str]:
    """A classifier for each fold, which learns from the given labels alone."""
    changes = {"language_model": language_model, "analyzer": None}
    return [_trained("valence-bilstm", data, folder / str(fold), small, fold=fold, **changes) for fold in range(FOLDS)]
