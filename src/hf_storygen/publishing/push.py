"""`storygen push`: a model, all bundled models, a data set or the Space, to the Hub or to a folder."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..bundled import model_names
from ..corpora.files import new_folder, written_whole
from ..errors import InputError
from .upload import Uploader, check_repo_id

ALL_MODELS, SPACE = "all", "space"

_REPLACED = {
    "model": ("model*.safetensors*", "adapter_*", "config.json", "storygen_config.json", "custom_generate/*"),
    "dataset": ("data/*.parquet",),
    "space": ("hf_storygen/*", "en_core_web_sm/*"),
}


@dataclass(frozen=True)
class _Repository:
    id: str
    type: str
    write: Callable[[Path], object]


def push(
    source: str | Path,
    repo_id: str,
    *,
    public: bool = False,
    dry_run: str | Path | None = None,
    labels_only: bool = False,
    license: str | None = None,
    realiser: str | None = None,
    token: str | None = None,
) -> list[str]:
    """Returns the addresses, or with `dry_run` the folders.

    `source` is a model, a built data set's folder, "space", or "all" with a namespace as `repo_id`.
    """
    check_repo_id(repo_id)
    is_dataset = Path(source, "dataset_dict.json").expanduser().is_file() and source not in (ALL_MODELS, SPACE)
    if labels_only and not is_dataset:
        raise InputError(f"--labels-only is for a data set from `storygen build`, and {source} is none.")
    if (license or realiser) and source in (ALL_MODELS, SPACE):
        raise InputError(f"--license and --realiser are for one model or data set. Leave them out with {source!r}.")
    if realiser and is_dataset:
        raise InputError("--realiser is for a plot model. Leave it out.")
    if source not in (ALL_MODELS, SPACE, *model_names()) and Path(source).expanduser().is_file():
        raise InputError(f"{source} is a file. Give a model's folder, or make a data set with `storygen build` first.")
    if source == ALL_MODELS and "/" in repo_id:
        raise InputError(f"All models go under a user or an organisation. Give one, such as {repo_id.split('/')[0]}.")
    uploader = _uploader(dry_run, token)
    if uploader and source != ALL_MODELS:
        repo_id = uploader.full_id(repo_id)

    if source == SPACE:
        from .space import write_space

        repositories = [_Repository(repo_id, "space", write_space)]
    elif is_dataset:
        from .dataset import write_dataset

        options: dict[str, Any] = {"public": public, "labels_only": labels_only, "license": license}
        repositories = [_repository(repo_id, "dataset", write_dataset, Path(source).expanduser(), **options)]
    else:
        from .model import write_model

        models = {f"{repo_id}/{name}": name for name in model_names()} if source == ALL_MODELS else {repo_id: source}
        options = {"license": license, "realiser": realiser, "token": token}
        repositories = [_repository(each, "model", write_model, name, **options) for each, name in models.items()]
    return _publish(repositories, uploader, public, dry_run)


def push_loaded(
    model: Any,
    tokenizer: Any,
    repo_id: str,
    *,
    private: bool | None = True,
    token: str | bool | None = None,
    commit_message: str | None = None,
    license: str | None = None,
    realiser: str | None = None,
    dry_run: str | Path | None = None,
) -> str:
    """A model as it is in memory. With no `tokenizer`, it gets the one that it was loaded beside."""
    from .model import write_loaded

    check_repo_id(repo_id)
    uploader = _uploader(dry_run, token)
    repo_id = uploader.full_id(repo_id) if uploader else repo_id
    repository = _repository(repo_id, "model", write_loaded, model, tokenizer, license=license, realiser=realiser)
    return _publish([repository], uploader, private is False, dry_run, commit_message)[0]


def _uploader(dry_run: Any, token: str | bool | None) -> Uploader | None:
    if dry_run is None or dry_run is False:
        return Uploader(token)
    if not isinstance(dry_run, str | Path) or not dry_run:
        raise InputError(f"`dry_run` is {dry_run!r}. Give a new folder to write the repository in.")
    return None


def _repository(
    repo_id: str, repo_type: str, write: Callable[..., object], *sources: Any, **options: Any
) -> _Repository:
    return _Repository(repo_id, repo_type, lambda folder: write(*sources, folder, repo_id, **options))


def _publish(
    repositories: Sequence[_Repository],
    uploader: Uploader | None,
    public: bool,
    dry_run: str | Path | None,
    message: str | None = None,
) -> list[str]:
    if uploader is None:
        folder = new_folder(dry_run or "", "--dry-run")
        names = [each.id.split("/")[-1] if len(repositories) > 1 else "" for each in repositories]
        with written_whole(folder) as staging:
            for name, repository in zip(names, repositories, strict=True):
                (staging / name).mkdir(exist_ok=True)
                repository.write(staging / name)
        return [str(folder / name) for name in names]
    addresses = []
    for repository in repositories:
        with tempfile.TemporaryDirectory() as temporary:
            repository.write(Path(temporary))  # first, so that what is refused leaves no empty repository
            address = uploader.create(repository.id, repository.type, public)
            summary = message or "Publish with hf_storygen"
            uploader.commit(Path(temporary), repository.id, repository.type, _REPLACED[repository.type], summary)
        addresses.append(address)
    return addresses
