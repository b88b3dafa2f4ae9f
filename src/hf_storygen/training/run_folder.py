"""A training run on disk: the best model at the top, and the state to resume from beneath it."""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from ..errors import InputError
from ..loading import FORMAT_VERSION, write_settings
from ..publishing.model_card import CARD_FILE, model_card

Optimizers = Mapping[str, torch.optim.Optimizer]  # by their names in a checkpoint


def trainable(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


class RunFolder:
    """Every file is written aside and then moved into place, so a kill or a full disk leaves the last one whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.corpus: dict[str, int] = {}  # what the card says of it
        self.checkpoint = path / "checkpoint"
        self._identity = self.checkpoint / "run.json"
        self._state = self.checkpoint / "state.safetensors"
        self._staging = self.checkpoint / "staging"

    def check(self, identity: dict[str, Any]) -> None:
        """Refuse a folder that holds anything but a run that agrees with `identity`."""
        if self._identity.exists():
            earlier = json.loads(self._identity.read_text("utf-8"))
            if changed := [key for key, value in identity.items() if earlier.get(key) != value]:
                raise InputError(
                    f"{self.path} holds a run with another {' and '.join(changed)}. "
                    "Repeat its command to resume it, or choose a new --output folder."
                )
        elif (
            self.path.is_file()
            or any(entry != self.checkpoint for entry in self.path.glob("*"))
            or self._state.exists()
        ):
            raise InputError(f"{self.path} is not empty, and holds no run to resume. Choose a new --output folder.")

    def claim(self, identity: dict[str, Any]) -> None:
        self.check(identity)
        text = json.dumps({"format_version": FORMAT_VERSION, **identity}, indent=2)
        self._publish(self.checkpoint, lambda folder: (folder / self._identity.name).write_text(text, "utf-8"))

    def _publish(self, destination: Path, write: Callable[[Path], object]) -> None:
        shutil.rmtree(self._staging, ignore_errors=True)
        try:
            self._staging.mkdir(parents=True)
            write(self._staging)
            for file in self._staging.iterdir():
                with file.open("rb+") as opened:
                    os.fsync(opened.fileno())
        except (OSError, SafetensorError) as error:
            shutil.rmtree(self._staging, ignore_errors=True)
            raise InputError(
                f"Cannot save in {self.path}: {error}. What was saved before is whole. "
                "Free some space, and repeat the command to resume."
            ) from error
        for file in sorted(self._staging.iterdir()):
            file.replace(destination / file.name)
        self._staging.rmdir()

    def save_model(self, save: Callable[[Path], dict[str, Any]], record: dict[str, Any]) -> None:
        def write(folder: Path) -> None:
            write_settings(folder, {**save(folder), "corpus": self.corpus, **record})
            (folder / CARD_FILE).write_text(model_card(folder, self.path.resolve().name), "utf-8")

        self._publish(self.path, write)

    def save_state(self, model: torch.nn.Module, optimizers: Optimizers, progress: dict[str, Any]) -> None:
        tensors = {f"weight/{name}": weight for name, weight in trainable(model).items()}
        for owner, optimizer in optimizers.items():
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"{owner}/{index}/{key}": value for key, value in state.items()}
        # Copies, because safetensors refuses tensors that share storage, as an LSTM's do under cuDNN.
        copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
        metadata = {"progress": json.dumps(progress)}
        self._publish(self.checkpoint, lambda folder: save_file(copies, folder / self._state.name, metadata))

    def restore_state(self, model: torch.nn.Module, optimizers: Optimizers) -> dict[str, Any] | None:
        """Load the last checkpoint and return its progress, or None when there is none."""
        if not self._state.exists():
            return None
        with safe_open(self._state, "pt") as saved, torch.no_grad():
            for name, weight in trainable(model).items():
                weight.copy_(saved.get_tensor(f"weight/{name}"))
            for owner, optimizer in optimizers.items():
                moments: dict[int, dict[str, torch.Tensor]] = {}
                for name in saved.keys():  # noqa: SIM118 (not a dict)
                    if name.startswith(f"{owner}/"):
                        _, index, key = name.split("/")
                        moments.setdefault(int(index), {})[key] = saved.get_tensor(name).clone()
                optimizer.load_state_dict({"state": moments, "param_groups": optimizer.state_dict()["param_groups"]})
            return json.loads(saved.metadata()["progress"])
