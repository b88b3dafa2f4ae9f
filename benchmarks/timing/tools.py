"""What the timed groups share."""

import json
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PEERS, ENVIRONMENTS = ROOT / "benchmarks" / "peers", ROOT / "runs" / "peers"
STORYGEN = [sys.executable, "-m", "hf_storygen"]


@dataclass(frozen=True)
class Data:
    train: Path  # ROCStories
    test: Path  # Story Cloze
    plots: Path
    scratch: Path


def timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - started, result


def run_process(*command) -> tuple[float, str]:
    """Its seconds, and its peak memory."""
    done = subprocess.run([sys.executable, __file__, *map(str, command)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr[-3000:]}")
    return tuple(json.loads(done.stdout))


def peak_memory(who: int = resource.RUSAGE_SELF) -> str:
    return f"{resource.getrusage(who).ru_maxrss * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f} GB"


def run_peer(name: str, job: dict, data: Data) -> dict:
    """In the peer's own environment, which is made on first use."""
    python = ENVIRONMENTS / name / "bin" / "python"
    if not python.exists():
        run_process(sys.executable, "-m", "venv", ENVIRONMENTS / name)
    run_process(python, "-m", "pip", "install", "--requirement", PEERS / f"{name}.txt")
    asked, answer = data.scratch / "job.json", data.scratch / "result.json"
    asked.write_text(json.dumps(job), "utf-8")
    _, memory = run_process(python, PEERS / f"run_{name}.py", asked, answer)
    return json.loads(answer.read_text("utf-8")) | {"memory": memory}


def row(*cells) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def write_lines(path: Path, records) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


if __name__ == "__main__":  # a small go-between, since a process's peak memory starts at its parent's
    taken = timed(subprocess.run, sys.argv[1:], stdout=subprocess.DEVNULL, check=True)[0]
    print(json.dumps([taken, peak_memory(resource.RUSAGE_CHILDREN)]))
