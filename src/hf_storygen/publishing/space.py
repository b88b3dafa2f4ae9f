"""The Space's repository. It carries this package and spaCy's English parser, since neither is on an index."""

import shutil
from importlib import import_module, metadata
from pathlib import Path

from huggingface_hub import SpaceCardData
from packaging.requirements import Requirement

from ..analysis.events import PARSER, load_parser
from ..bundled import LICENSE, MODELS, NOTICE, PACKAGE, RECIPES, model_names
from ..errors import InputError
from ..loading import backbone_of

_EXTRAS = ("demo", "events")
_APP = """import os

from hf_storygen import demo

demo(host=os.environ.get("GRADIO_SERVER_NAME", "127.0.0.1"))  # Spaces sets it
"""
_ABOUT = """
# hf_storygen

Write a story around your keywords and edit it sentence by sentence, compare writers, analyze a story, or sample a plot.
The models are small and nothing filters their words.

To run it on your own machine: `pip install -r requirements.txt && python app.py`.

The code is under the Apache License 2.0. `hf_storygen/NOTICE` credits the models' data. `en_core_web_sm` is Explosion's
English pipeline for spaCy, under the MIT License.
"""


def _requirements() -> dict[str, str]:
    """At the versions installed here, which are known to work together."""
    wanted = map(Requirement, metadata.requires("hf_storygen") or [])
    names = [
        each.name for each in wanted if not each.marker or any(each.marker.evaluate({"extra": x}) for x in _EXTRAS)
    ]
    try:
        return {name: metadata.version(name).partition("+")[0] for name in names}
    except metadata.PackageNotFoundError as error:
        raise InputError(f'The Space needs {error.name}. In the checkout, run: pip install ".[demo,events]"') from error


def write_space(folder: Path) -> None:
    versions = _requirements()
    load_parser()
    parser, package = Path(str(import_module(PARSER).__file__)).parent, folder / PACKAGE.name
    trees = {PACKAGE: package, MODELS: package / MODELS.name, RECIPES: package / RECIPES.name, parser: folder / PARSER}
    for source, copy in trees.items():
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__", ".*"), dirs_exist_ok=True)
    for file in (LICENSE, NOTICE):
        shutil.copyfile(file, package / file.name)
    card = SpaceCardData(
        title="hf_storygen",
        emoji="📖",
        short_description="Stories that follow your keywords and ending",
        sdk="gradio",
        sdk_version=versions["gradio"],
        python_version="3.11",  # the default is too old for transformers
        app_file="app.py",
        license="apache-2.0",
        models=sorted(set(filter(None, map(backbone_of, model_names())))),
    )
    requirements = "".join(f"{name}=={version}\n" for name, version in versions.items())
    files = {"app.py": _APP, "requirements.txt": requirements, "README.md": f"---\n{card.to_yaml()}\n---\n{_ABOUT}"}
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
