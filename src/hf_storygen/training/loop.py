"""The one training loop. Batches, dropout and learning rate follow from the seed and the step, so resuming is exact."""

import logging
import math
import random
from collections.abc import Sequence
from typing import Any

import torch
from accelerate import Accelerator
from tqdm.auto import tqdm

from ..errors import InputError
from ..networks.story.batching import batches_by_length
from .muon import Muon
from .recipe import Recipe
from .run_folder import Optimizers, RunFolder, trainable
from .task import Example, Task

logger = logging.getLogger(__name__)

Batch = list[Example]


def _batches(task: Task, recipe: Recipe, split: str, epoch: int = 0) -> list[Batch]:
    rng = random.Random(f"{recipe.seed}/{split}/{epoch}")
    examples = list(task.examples(split, rng))
    rng.shuffle(examples)
    groups = batches_by_length([example.length for example in examples], recipe.batch_tokens)
    rng.shuffle(groups)
    return [[examples[index] for index in group] for group in groups]


def _schedule(task: Task, recipe: Recipe) -> list[Batch]:
    batches = _batches(task, recipe, "train")
    epochs = max(recipe.epochs, min(recipe.max_epochs, math.ceil(recipe.min_steps / len(batches))))
    for epoch in range(1, epochs):
        batches += _batches(task, recipe, "train", epoch)
    return batches


def _rate_share(recipe: Recipe, step: int, steps: int) -> float:
    warmup = math.ceil(recipe.warmup * steps)
    return min((step + 1) / (warmup + 1), (steps - step) / max(steps - warmup, 1))


def _optimizers(model: torch.nn.Module, recipe: Recipe) -> Optimizers:
    weights, decay = list(trainable(model).values()), recipe.weight_decay
    optimizers: dict[str, torch.optim.Optimizer] = {}
    if recipe.muon_learning_rate:
        embeddings = {module.weight for module in model.modules() if isinstance(module, torch.nn.Embedding)}
        matrices = {each: None for each in weights if each.ndim == 2 and len(each) > 3 and each not in embeddings}
        weights = [each for each in weights if each not in matrices]
        optimizers["muon"] = Muon(list(matrices), recipe.muon_learning_rate, decay)
    if weights:
        optimizers["optimizer"] = torch.optim.AdamW(
            weights, recipe.learning_rate, betas=(0.9, 0.98), weight_decay=decay, fused=True
        )
    return optimizers


def _has_stalled(progress: dict[str, Any], patience: int | None) -> bool:
    return sum(each["step"] > progress["best"]["step"] for each in progress["history"]) == patience


def _sums(accelerator: Accelerator, model: Any, task: Task, batch: Batch) -> dict[str, torch.Tensor]:
    """This process's share of the batch. One with no share still takes part in the gradient exchange."""
    share = batch[accelerator.process_index :: accelerator.num_processes]
    inputs = {name: tensor.to(accelerator.device) for name, tensor in task.collate(share or batch[:1]).items()}
    return {name: value * float(bool(share)) for name, value in model(**inputs).items()}


@torch.no_grad()
def _validate(accelerator: Accelerator, model: Any, task: Task, batches: Sequence[Batch]) -> dict[str, float]:
    model.eval()
    sums = [_sums(accelerator, model, task, batch) for batch in batches]
    model.train()
    totals = {name: float(accelerator.reduce(sum(each[name] for each in sums))) for name in sums[0]}
    count = totals.pop("count")
    return task.report({name: total / count for name, total in totals.items()})


def fit(
    accelerator: Accelerator, task: Task, recipe: Recipe, folder: RunFolder, max_steps: int | None = None
) -> dict[str, Any]:
    """Train, keeping the best model in `folder`. Returns the step reached, the best validation and all of them."""
    batches = _schedule(task, recipe)[:max_steps]
    validation = _batches(task, recipe, "validation")
    steps = len(batches)
    weights = list(trainable(task.model.to(accelerator.device)).values())
    optimizers = _optimizers(task.model, recipe)
    progress = folder.restore_state(task.model, optimizers) or {"step": 0, "best": None, "history": []}
    model, *steppers = accelerator.prepare(task.model.train(), *optimizers.values())

    def validate() -> None:
        step = progress["step"]
        measures = _validate(accelerator, model, task, validation)
        accelerator.log({f"validation/{name}": value for name, value in measures.items()}, step=step)
        logger.info(
            "Step %d of %d: %s", step, steps, ", ".join(f"{name} {value:.4g}" for name, value in measures.items())
        )
        progress["history"].append({"step": step, **measures})
        if progress["best"] is None or measures["error"] < progress["best"]["error"]:
            progress["best"] = progress["history"][-1]
            if accelerator.is_main_process:
                folder.save_model(task.save, {"recipe": recipe.model_dump(), "validation": progress["best"]})

    if progress["step"]:
        logger.info("Resuming after step %d of %d.", progress["step"], steps)
    else:
        validate()
    validation_steps = {math.ceil(steps * (part + 1) / recipe.validations) for part in range(recipe.validations)}
    remaining = range(progress["step"], steps)
    bar = tqdm(remaining, "Training", steps, initial=remaining.start, disable=not accelerator.is_main_process)
    for step in bar:
        if _has_stalled(progress, recipe.patience):
            logger.info("Stopping: validation has not improved since step %d.", progress["best"]["step"])
            break
        torch.manual_seed(random.Random(f"{recipe.seed}/{step}/{accelerator.process_index}").getrandbits(63))
        share = _rate_share(recipe, step, steps)
        for optimizer in optimizers.values():
            optimizer.param_groups[0]["lr"] = share * optimizer.defaults["lr"]
        sums = _sums(accelerator, model, task, batches[step])
        count = accelerator.reduce(sums["count"])
        loss = float(accelerator.reduce(sums["loss"].detach()) / count)
        if not math.isfinite(loss):
            raise InputError(f"The loss became {loss} at step {step + 1}. Lower the recipe's learning_rate.")
        accelerator.backward(sums["loss"] * accelerator.num_processes / count)  # processes' gradients are averaged
        accelerator.clip_grad_norm_(weights, 1.0)
        for stepper in steppers:
            stepper.step()
            stepper.zero_grad()

        progress["step"] = done = step + 1
        bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
        accelerator.log({"train/loss": loss, "train/learning_rate": share * recipe.learning_rate}, step=done)
        if done in validation_steps:
            validate()
        if accelerator.is_main_process and (done in validation_steps or done % recipe.checkpoint_every == 0):
            folder.save_state(task.model, optimizers, progress)
    accelerator.wait_for_everyone()
    return progress
