"""Training one of a paper's models by its bundled recipe."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..training.recipe import load_recipe
from ..training.train import train

logger = logging.getLogger(__name__)

Data = str | Path | Sequence[str | Path]


def trained(name: str, data: Data, output: Path, **changes: Any) -> str:
    logger.info("Training %s.", output)
    train(load_recipe(name, **changes), data, output)
    return str(output)
