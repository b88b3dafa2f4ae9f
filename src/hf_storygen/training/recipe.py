"""A recipe: the YAML file that says what to train and how."""

from pathlib import Path
from typing import Literal

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from ..bundled import DEFAULT_ANALYZER, RECIPES
from ..corpora.files import read_text
from ..errors import InputError


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    task: Literal["writer", "valence"]
    base: str  # the model to start from
    analyzer: str = DEFAULT_ANALYZER  # labels a writer's stories
    lora_rank: PositiveInt = 16
    lora_alpha: PositiveInt = 32
    frozen_layers: float = Field(default=0, ge=0, lt=1)  # the lowest share, which then needs no backward pass
    max_story_tokens: int = Field(default=256, ge=16)  # a writer's longer stories are cut at a sentence end
    epochs: PositiveInt = 1
    min_steps: NonNegativeInt = 0  # a small corpus gets more epochs to reach this, up to `max_epochs`
    max_epochs: PositiveInt = 4
    batch_tokens: PositiveInt = 1200  # over all processes, padding included
    learning_rate: PositiveFloat = 1e-3
    warmup: float = Field(default=0.03, ge=0, lt=1)  # the share of steps; the rate then falls linearly
    weight_decay: NonNegativeFloat = 0.0
    validations: PositiveInt = 8  # evenly spaced, besides the one before the first step
    max_training_stories: PositiveInt | None = None
    max_validation_stories: PositiveInt = 400
    checkpoint_every: PositiveInt = 25
    seed: NonNegativeInt = 0


def load_recipe(name: str | Path, **overrides: object) -> Recipe:
    """Read a YAML file, or the bundled recipe of the model with this name."""
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = bundled.get(str(name), Path(name))
    if not path.is_file():
        raise InputError(f"No such recipe: {name}. Give a YAML file or one of: {', '.join(bundled)}.")
    try:
        fields = yaml.safe_load(read_text(path))
        return Recipe.model_validate(fields | overrides if isinstance(fields, dict) else fields)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, each['loc'])) or 'recipe'}: {each['msg']}" for each in error.errors())
        raise InputError(f"{path}: {faults}. docs/training.md lists the fields.") from error
