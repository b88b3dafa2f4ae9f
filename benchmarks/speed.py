"""Every feature's speed and peak memory, with its peers in the same run. Prints Markdown tables.

python benchmarks/speed.py train.csv cloze_test_test__spring2016.csv romance_test.jsonl.gz [--only GROUP]...
"""

import multiprocessing
import tempfile
from importlib import import_module
from pathlib import Path

import typer
from timing.tools import Data, peak_memory

GROUPS = {
    **dict.fromkeys(["stock", "decoders"], "writing"),
    **dict.fromkeys(["lstm_training", "adapter_training"], "training"),
    **dict.fromkeys(["mcmc", "eventifying"], "plots"),
    **dict.fromkeys(["storylines", "scale"], "corpora"),
    **dict.fromkeys(["start_up", "features"], "interfaces"),
}


def run_group(name: str, *files: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        getattr(import_module(f"timing.{GROUPS[name]}"), name)(Data(*files, Path(scratch)))
    print(f"\nThe process of `{name}` peaked at {peak_memory()}.", flush=True)


def main(train: Path, test: Path, plots: Path, only: list[str] | None = None) -> None:
    if unknown := set(only or ()) - set(GROUPS):
        raise SystemExit(f"No group is called {unknown.pop()}. Choose from: {', '.join(GROUPS)}.")
    for name in only or GROUPS:
        process = multiprocessing.get_context("spawn").Process(target=run_group, args=(name, train, test, plots))
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"The group {name} failed.")


if __name__ == "__main__":
    typer.run(main)
