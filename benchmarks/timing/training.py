"""Training steps beside eole's, and beside those of transformers' Trainer with peft."""

import random
import time
from itertools import islice

import torch
import transformers
from accelerate import Accelerator
from peft import get_peft_model

from hf_storygen import read_stories
from hf_storygen.hardware import fast_dtype, reuse_freed_memory
from hf_storygen.networks.story.batching import source_length
from hf_storygen.training.loop import fit
from hf_storygen.training.lstm_writer import LstmWriterTask
from hf_storygen.training.recipe import load_recipe
from hf_storygen.training.run_folder import RunFolder
from hf_storygen.training.task import padded_fields
from hf_storygen.training.writer import WriterTask

from .tools import Data, header, row, run_peer

CPU = torch.device("cpu")
WARM_UP = 2
_UNTIMED = {"validations": 1, "max_validation_stories": 1, "checkpoint_every": 10_000, "min_steps": 0, "epochs": 1}


def _our_steps(task, recipe, data: Data, steps: int, dtype: torch.dtype) -> tuple[float, list[list]]:
    """The seconds from one batch's collation to a later one's, and the batches between."""
    collate, seen = task.collate, []

    def watched(examples):
        if torch.is_grad_enabled():
            seen.append((time.perf_counter(), examples))
        return collate(examples)

    task.collate = watched
    accelerator = Accelerator(cpu=True, mixed_precision="bf16" if dtype == torch.bfloat16 else "no")
    fit(accelerator, task, recipe, RunFolder(data.scratch / "run"), WARM_UP + steps + 1)
    return seen[-1][0] - seen[WARM_UP][0], [examples for _, examples in seen[WARM_UP:-1]]


def lstm_training(data: Data, steps: int = 15) -> None:
    """Both in float32, on the same subwords."""
    reuse_freed_memory()
    recipe = load_recipe("storyline-lstm", **_UNTIMED)
    task = LstmWriterTask(recipe, list(islice(read_stories(data.train), 12_000)), CPU)
    seconds, batches = _our_steps(task, recipe, data, steps, torch.float32)
    ours = sum(len(example.labels) for batch in batches for example in batch) / seconds

    files = {side: data.scratch / f"{side}.txt" for side in ("source", "target")}
    with files["source"].open("w") as source, files["target"].open("w") as target:
        for example in task.examples("train", random.Random(0)):
            cut = source_length(task.generator.config, example.input_ids)
            print(*example.input_ids[1:cut], file=source)
            print(*example.input_ids[cut + 1 : -1], file=target)
    job = recipe.model_dump(include={"vocab_size", "embedding_size", "hidden_size", "dropout", "batch_tokens"})
    job |= {"layers": recipe.num_hidden_layers, "warmup_steps": WARM_UP, "steps": steps, "folder": str(data.scratch)}
    peer = run_peer("eole", job | {side: str(file) for side, file in files.items()}, data)
    theirs = peer["tokens"] / peer["seconds"]
    header("Storyline LSTM", "Tokens a second", "Parameters", "Ours, times as many")
    row("hf_storygen", f"{ours:,.0f}", f"{task.generator.num_parameters():,}", "")
    row(f"eole ({peer['memory']})", f"{theirs:,.0f}", f"{peer['parameters']:,}", f"{ours / theirs:.2f}")


def adapter_training(data: Data, steps: int = 5) -> None:
    """The Trainer gets our very batches, which are sorted by length, and the same adapter and precision."""
    recipe, dtype = load_recipe("story-135m", analyzer="valence-bilstm", **_UNTIMED), fast_dtype(CPU)
    task = WriterTask(recipe, list(islice(read_stories(data.train), 1500)), CPU)
    reuse_freed_memory()
    seconds, batches = _our_steps(task, recipe, data, steps, dtype)
    ends = []

    class Watch(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            ends.append(time.perf_counter())

    backbone = transformers.AutoModelForCausalLM.from_pretrained(recipe.base, dtype=dtype, use_cache=False)
    arguments = transformers.TrainingArguments(
        data.scratch / "trainer",
        per_device_train_batch_size=1,  # of our batches
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        remove_unused_columns=False,
        use_cpu=True,
        bf16=dtype == torch.bfloat16,
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(
        get_peft_model(backbone, task.language_model.active_peft_config),
        arguments,
        data_collator=lambda one: padded_fields(one[0], input_ids=0, labels=-100),
        train_dataset=[batches[0], *batches],
        callbacks=[Watch],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    stories, theirs = sum(map(len, batches)), ends[-1] - ends[0]
    header("The writer's adapter", "Stories a second", "Ours, times as many")
    row("hf_storygen", f"{stories / seconds:.2f}", "")
    row("Trainer with peft", f"{stories / theirs:.2f}", f"{theirs / seconds:.2f}")
