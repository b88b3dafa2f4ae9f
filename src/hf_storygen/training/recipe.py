"""A recipe: the YAML file that says what to train and how."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)

from ..bundled import DEFAULT_ANALYZER, DEFAULT_PLOT_MODEL, DEFAULT_REALISER, RECIPES
from ..corpora.files import read_text
from ..corpora.valence_labels import FOLDS
from ..errors import InputError


class Recipe(BaseModel):
    """What the training loop needs."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    epochs: PositiveInt = 1
    min_steps: NonNegativeInt = 0  # a small corpus gets more epochs to reach this, up to `max_epochs`
    max_epochs: PositiveInt = 4
    batch_tokens: PositiveInt = 1200  # over all processes, padding included
    learning_rate: PositiveFloat = 1e-3
    muon_learning_rate: PositiveFloat | None = None  # if given, Muon trains the matrices other than embeddings
    warmup: float = Field(default=0.03, ge=0, lt=1)  # the share of steps; the rate then falls linearly
    weight_decay: NonNegativeFloat = 0.0
    validations: PositiveInt = 8  # evenly spaced, besides the one before the first step
    patience: PositiveInt | None = None  # stop after this many validations in a row with no new best
    max_training_stories: PositiveInt | None = None
    max_validation_stories: PositiveInt = 400
    checkpoint_every: PositiveInt = 25
    seed: NonNegativeInt = 0


class LoraRecipe(Recipe):
    base: str  # the model to start from
    lora_rank: PositiveInt = 16
    lora_alpha: PositiveInt = 32
    frozen_layers: float = Field(default=0, ge=0, lt=1)  # the lowest share, which then needs no backward pass


class AdapterRecipe(LoraRecipe):
    task: Literal["writer", "valence"]
    analyzer: str = DEFAULT_ANALYZER  # labels a writer's stories
    max_story_tokens: int = Field(default=256, ge=16)  # a writer's longer stories are cut at a sentence end


class NetworkRecipe(Recipe):
    base: str | None = None  # a network to train further, which brings its own tokenizer and sizes
    vocab_size: int = Field(default=8000, ge=300)  # the bytes and special tokens come first
    embedding_size: int = Field(default=256, gt=0, multiple_of=2)
    hidden_size: PositiveInt = 512
    dropout: float = Field(default=0.1, ge=0, lt=1)


class LstmWriterRecipe(NetworkRecipe):
    task: Literal["lstm-writer"]
    control: Literal["none", "ending", "storyline"] = "none"
    num_hidden_layers: int = Field(default=2, ge=2)
    analyzer: str = DEFAULT_ANALYZER
    base_share: float = Field(default=0, ge=0, lt=1)  # of the starting weights in those that are saved
    rake_share: float = Field(default=1, ge=0, le=1)  # of storylines; the rest have keywords as users choose them
    max_story_tokens: int = Field(default=256, ge=16)


class BiLstmRecipe(NetworkRecipe):
    task: Literal["bilstm-valence"]
    language_model: str | None = None  # a new network starts with this LSTM's tokenizer, embeddings and first layer
    analyzer: str | None = None  # a stronger classifier, whose scores label the stories that have no label
    max_analyzed_stories: PositiveInt | None = None
    fold: int | None = Field(default=None, ge=0, lt=FOLDS)  # of cross-validation, in place of the usual split


class EventRecipe(Recipe):
    lexicon: str = DEFAULT_PLOT_MODEL  # a plot model, or a file from `storygen lexicon`
    genre: str | None = None  # where the corpus tells genres, only this one is kept


class PlotRecipe(EventRecipe):
    task: Literal["plot"]
    min_count: PositiveInt = 10  # of a token in the vocabulary
    embedding_size: PositiveInt = 300
    hidden_size: PositiveInt = 128
    dropout: float = Field(default=0.1, ge=0, lt=1)
    summary_events: int = Field(default=3, ge=1, le=10)
    realiser: str = DEFAULT_REALISER


class RealiserRecipe(EventRecipe, LoraRecipe):
    task: Literal["realiser"]


AnyRecipe = AdapterRecipe | LstmWriterRecipe | BiLstmRecipe | PlotRecipe | RealiserRecipe
_READER: TypeAdapter[AnyRecipe] = TypeAdapter(Annotated[AnyRecipe, Field(discriminator="task")])


def load_recipe(name: str | Path | AnyRecipe, **overrides: object) -> AnyRecipe:
    """Read a YAML file, or the bundled recipe of the model with this name."""
    if not isinstance(name, str | Path):
        return _READER.validate_python(name.model_dump() | overrides)
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = bundled.get(str(name), Path(name))
    if not path.is_file():
        raise InputError(f"No such recipe: {name}. Give a YAML file or one of: {', '.join(bundled)}.")
    try:
        fields = yaml.safe_load(read_text(path))
        return _READER.validate_python(fields | overrides if isinstance(fields, dict) else fields)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        faults = "; ".join(f"{each['loc'][-1] if each['loc'] else 'recipe'}: {each['msg']}" for each in error.errors())
        raise InputError(f"{path}: {faults}. docs/training.md lists the fields.") from error
