"""A model's repository: weights, tokenizer, generation config, code and card."""

import logging
import shutil
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from typing import Any

from huggingface_hub import ModelCard, snapshot_download
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification
from transformers.dynamic_module_utils import custom_object_save, get_relative_import_files

from ..analysis.valence import LABEL_OPTIONS
from ..bundled import LICENSE, MODELS, NOTICE
from ..errors import InputError
from ..generation.wording import WORDINGS_FILE
from ..generation.writer import load_writer
from ..loading import (
    SETTINGS_FILE,
    backbone_of,
    load_config,
    load_model,
    load_tokenizer,
    locate,
    model_file,
    read_settings,
    write_settings,
)
from ..models import AUTO_CLASSES
from .model_card import CARD_FILE, bundled_card, for_repository, model_card, own_card
from .names import is_portable, portable_name, portable_settings

logger = logging.getLogger(__name__)

# Nothing else in a folder is published: it may hold checkpoints, logs or the user's stories.
_KEPT = ("model*.safetensors", "model.safetensors.index.json", "adapter_model.safetensors", "adapter_config.json")
_KEPT_BESIDE = (SETTINGS_FILE, WORDINGS_FILE)


def write_model(
    name: str | Path, folder: Path, repo_id: str, *, license: str | None, realiser: str | None, token: str | None
) -> None:
    hub = {"token": token} if token else {}
    model, tokenizer = _load(name, **hub)
    source = Path(locate(name))
    if not source.is_dir():
        source = Path(snapshot_download(str(name), allow_patterns=[*_KEPT, *_KEPT_BESIDE, CARD_FILE], token=token))
    backbone = backbone_of(source)
    is_merged = backbone is not None and not is_portable(backbone)  # others could not load that backbone
    for file in source.iterdir():
        if file.name in _KEPT_BESIDE or (not is_merged and any(fnmatch(file.name, each) for each in _KEPT)):
            shutil.copyfile(file, folder / file.name)
    _name_realiser(model, realiser)
    if is_merged:
        model.save_pretrained(folder)
    else:
        if model.is_remote_code():
            custom_object_save(model, folder, config=model.config)
        if backbone is None:
            model.config.dtype = load_config(name, **hub).dtype  # as stored, not as this machine loaded it
            model.config.save_pretrained(folder)
        if hasattr(model, "generation_config") and model.can_generate():
            model.generation_config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    own = ModelCard(bundled_card(source.name)) if source.parent == MODELS else own_card(source)
    if is_merged and own.text.strip():
        logger.warning("The backbone is a local folder, so the model is published merged, with a new card to match.")
    _complete(model, folder, repo_id, license, None if is_merged else own)


def save_loaded(model: Any, tokenizer: Any, folder: Path) -> None:
    """Its weights may have changed since loading, so it keeps the record of its training but none of its figures."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder to save in.")
    origin = model.name_or_path
    is_found = origin and (is_portable(origin) or Path(origin).is_dir())
    settings = read_settings(origin) if is_found else {}
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    settings.pop("validation", None)
    write_settings(folder, settings | {"loaded_from": portable_name(origin) if origin else None})


def write_loaded(
    model: Any, tokenizer: Any, folder: Path, repo_id: str, *, license: str | None, realiser: str | None
) -> None:
    if tokenizer is None and not model.name_or_path:
        raise InputError("This model was not loaded from a folder, so its tokenizer is unknown. Pass `tokenizer=`.")
    _name_realiser(model, realiser)
    save_loaded(model, load_tokenizer(model.name_or_path) if tokenizer is None else tokenizer, folder)
    _complete(model, folder, repo_id, license)


def _load(name: str | Path, **hub: Any) -> tuple[Any, Any]:
    task = read_settings(name, **hub).get("task")
    config = None if model_file(name, "adapter_config.json", **hub) else load_config(name, **hub)
    if own := [auto for network, auto in AUTO_CLASSES.items() if type(config) is network.config_class]:
        return load_model(own[0], name, **hub)
    if task == "valence":
        return load_model(AutoModelForSequenceClassification, name, **LABEL_OPTIONS, **hub)
    if task == "realiser":
        return load_model(AutoModelForCausalLM, name, **hub)
    if config and "SequenceClassification" in str(config.architectures):
        return load_model(AutoModelForSequenceClassification, name, **hub)
    return load_writer(name, **hub)


def _name_realiser(model: Any, realiser: str | None) -> None:
    if model.config.model_type != "plot":
        if realiser:
            raise InputError("--realiser is for a plot model. Leave it out.")
    elif is_portable(named := realiser or model.config.realiser or ""):
        model.config.realiser = named
    elif named:
        raise InputError(f"Others cannot load the realiser {named}. Push it first, and give its id with --realiser.")


def _complete(model: Any, folder: Path, repo_id: str, license: str | None, own: Any = None) -> None:
    settings = read_settings(folder)
    if settings:
        write_settings(folder, portable_settings(settings))
    if model.can_generate() and not model.is_remote_code() and settings.get("task", "writer") == "writer":
        entry = str(import_module("..networks.story.generate", __package__).__file__)
        (folder / "custom_generate").mkdir()
        for file in {entry, *get_relative_import_files(entry)}:
            shutil.copyfile(file, folder / "custom_generate" / Path(file).name)
    shutil.copyfile(NOTICE, folder / "NOTICE")
    if any(folder.rglob("*.py")):
        shutil.copyfile(LICENSE, folder / "LICENSE-CODE")
    card = ModelCard(model_card(folder, repo_id.split("/")[-1]))
    if own is not None and own.text.strip():
        card.text = own.text
    if own is not None and own.data.to_dict():
        card.data = own.data
    if license:
        card.data["license"] = license
    (folder / CARD_FILE).write_text(for_repository(str(card), repo_id), "utf-8")
