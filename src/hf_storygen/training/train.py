"""`storygen train`: from a recipe and story files to a saved model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers
from filelock import FileLock, Timeout

from ..corpora.reader import read_all
from ..corpora.rocstories import count_rocstories
from ..corpora.story import Story
from ..errors import InputError
from ..hardware import best_device, fast_dtype, reuse_freed_memory
from ..publishing.push import push as publish
from ..publishing.upload import Uploader, check_repo_id
from .loop import fit
from .lstm_writer import LstmWriterTask
from .plot import PlotTask
from .realiser import RealiserTask
from .recipe import AnyRecipe, load_recipe
from .run_folder import RunFolder
from .task import Task
from .valence import ValenceTask
from .writer import WriterTask

_TASKS: dict[str, Callable[[Any, list[Story], torch.device], Task]] = {
    "valence": ValenceTask,
    "writer": WriterTask,
    "lstm-writer": LstmWriterTask,
    "bilstm-valence": ValenceTask,
    "plot": PlotTask,
    "realiser": RealiserTask,
}


def train(
    recipe: str | Path | AnyRecipe,
    data: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    from_: str | Path | None = None,
    max_steps: int | None = None,
    text_column: str | None = None,
    tracker: Sequence[str] = (),
    push: str | None = None,
    public: bool = False,
) -> dict[str, Any]:
    """Train by `recipe`, or resume the same run in `output`. Returns the step reached and the validation results."""
    settings = load_recipe(recipe, **({"base": str(from_)} if from_ else {}))
    if max_steps is not None and max_steps < 1:
        raise InputError(f"--max-steps is {max_steps}. It must be at least 1.")
    trackers = [tracker] if isinstance(tracker, str) else list(tracker)
    if missing := set(trackers) - {str(name) for name in get_available_trackers()}:
        raise InputError(
            f"The tracker {missing.pop()!r} is not installed. Install one of: {', '.join(LOGGER_TYPE_TO_CLASS)}."
        )
    folder = RunFolder(Path(output).expanduser())
    identity: dict[str, Any] = settings.model_dump()
    folder.check(identity)  # before the slow work
    if push:
        check_repo_id(push)
        Uploader()
    elif public:
        raise InputError("--public is for publishing. Add --push REPO_ID, or leave it out.")

    reuse_freed_memory()
    device = best_device()
    accelerator = Accelerator(
        cpu=device.type == "cpu",
        mixed_precision="bf16" if fast_dtype(device) == torch.bfloat16 else "no",
        log_with=trackers or None,
        project_dir=folder.checkpoint,
    )
    with accelerator.main_process_first():  # the others then find the labels cached
        stories = read_all(data, text_column)
        task = _TASKS[settings.task](settings, stories, accelerator.device)
    folder.corpus = {"stories": len(stories), "rocstories": count_rocstories(each.sentences for each in stories)}
    folder.checkpoint.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder.checkpoint / f"{accelerator.process_index}.lock", blocking=False):
            if accelerator.is_main_process:
                folder.claim(identity | {"corpus": task.fingerprint})
            accelerator.init_trackers("storygen", identity)
            progress = fit(accelerator, task, settings, folder, max_steps)
    except Timeout as error:
        raise InputError(
            f"Another run is training in {output}. Wait for it, or choose a new --output folder."
        ) from error
    accelerator.end_training()
    if push and accelerator.is_main_process:
        try:
            progress["address"] = publish(folder.path.resolve(), push, public=public)[0]
        except InputError as error:
            raise InputError(f"{error} The model is saved in {output}, and `storygen push` publishes it.") from None
    return progress
