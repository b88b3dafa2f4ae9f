"""Where the models and recipes that ship with the package are."""

from pathlib import Path

from .errors import InputError

DEFAULT_WRITER = "story-135m"
DEFAULT_ANALYZER = "valence-roberta"

_PACKAGE = Path(__file__).parent
# A wheel holds both folders inside the package; a checkout holds them at its root.
_ROOT = (
    _PACKAGE.parents[1]
    if (_PACKAGE.parents[1] / "pyproject.toml").exists() and _PACKAGE.parent.name == "src"
    else _PACKAGE
)
MODELS = _ROOT / "modeling"
RECIPES = _ROOT / "recipes"


def model_names() -> list[str]:
    return sorted(folder.name for folder in MODELS.iterdir() if folder.is_dir())


def model_path(name: str) -> Path:
    """The folder of a bundled model, for `from_pretrained`."""
    if name not in model_names():
        raise InputError(f"No bundled model is called {name!r}. Choose from: {', '.join(model_names())}.")
    return MODELS / name
