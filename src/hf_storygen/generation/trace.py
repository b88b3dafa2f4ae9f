"""A picture of the sampler's chains."""

from pathlib import Path
from typing import BinaryIO

import torch

from ..errors import InputError

_CHAINS_SHOWN = 30


def save_trace(trace: torch.Tensor, file: str | Path | BinaryIO) -> None:
    """`trace` is [sweeps + 1, chains]. The file's suffix chooses its format; an open file gets a PNG."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise InputError('A trace plot needs matplotlib. In the checkout, run: pip install ".[demo]"') from error
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Sweep", ylabel="Succession score per word")
    axes.plot(trace[:, :_CHAINS_SHOWN].cpu(), color="0.8", linewidth=0.7)
    axes.plot(trace.mean(1).cpu(), linewidth=2, label=f"Mean of {trace.shape[1]} chains")
    axes.legend()
    try:
        figure.savefig(Path(file).expanduser() if isinstance(file, str | Path) else file)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot save the trace as {file}: {error}. Name a .png or .svg in a folder that exists."
        ) from error
