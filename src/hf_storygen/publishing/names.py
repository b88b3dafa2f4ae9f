"""Models' names as others may see them. A local path means nothing to them, and tells of the user's machine."""

import re
from pathlib import Path
from typing import Any

from ..bundled import MODELS, model_names

LOCAL = "a local copy"
_NAMING = ("base", "analyzer", "language_model", "lexicon", "realiser")  # a recipe's fields


def is_hub_id(name: str) -> bool:
    return bool(re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name)) and name not in model_names() and not Path(name).exists()


def is_portable(name: str) -> bool:
    return name in model_names() or is_hub_id(name)


def portable_name(name: str) -> str:
    if Path(name).parent == MODELS:
        return Path(name).name
    return name if is_portable(name) else LOCAL


def portable_settings(settings: dict[str, Any]) -> dict[str, Any]:
    if "recipe" not in settings:
        return settings
    recipe = settings["recipe"]
    return settings | {"recipe": recipe | {key: portable_name(recipe[key]) for key in _NAMING if recipe.get(key)}}
