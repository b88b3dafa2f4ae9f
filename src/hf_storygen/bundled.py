"""Where the models and recipes that ship with the package are."""

from importlib import import_module
from pathlib import Path

from .errors import InputError

DEFAULT_WRITER = "story-135m"
DEFAULT_ANALYZER = "valence-roberta"
SMALL_ANALYZER = "valence-bilstm"  # chooses the LSTMs' endings, so that they need no download
DEFAULT_RANKER = "story-lstm"  # scores retrieved sentences
DEFAULT_PLOT_MODEL = "plot-romance"
DEFAULT_REALISER = "realiser-135m"
DEFAULT_JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
DEFAULT_CRITIC = "openai-community/gpt2"
WRITER_TRIAL_STORIES = 200
STUDY_GROUPS = 200

PACKAGE = Path(__file__).parent
# A wheel holds these inside the package; a checkout holds them at its root.
_ROOT = (
    PACKAGE.parents[1] if (PACKAGE.parents[1] / "pyproject.toml").exists() and PACKAGE.parent.name == "src" else PACKAGE
)
MODELS = _ROOT / "modeling"
RECIPES = _ROOT / "recipes"
LICENSE, NOTICE = _ROOT / "LICENSE", _ROOT / "NOTICE"


def model_names() -> list[str]:
    return sorted(folder.name for folder in MODELS.iterdir() if folder.is_dir())


def model_path(name: str) -> Path:
    """The folder of a bundled model, for `from_pretrained`."""
    if name not in model_names():
        raise InputError(f"No bundled model is called {name!r}. Choose from: {', '.join(model_names())}.")
    import_module(".models", __package__)  # so that transformers knows the bundled networks
    return MODELS / name


def metric_path(name: str) -> str:
    """The script of a metric, for `evaluate.load`."""
    scripts = {path.stem: path for path in sorted((PACKAGE / "evaluation" / "modules").glob("[a-z]*.py"))}
    if name not in scripts:
        raise InputError(f"No metric is called {name!r}. Choose from: {', '.join(scripts)}.")
    return str(scripts[name])
