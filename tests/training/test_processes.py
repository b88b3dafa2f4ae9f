import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch
import toys
from safetensors.torch import load_file

from hf_storygen import train

STATE = "checkpoint/state.safetensors"


def same_tensors(first, second):
    first, second = load_file(first), load_file(second)
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("weights", ["adapter_model.safetensors", "model.safetensors"])
def test_a_killed_run_resumes_to_the_same_weights(weights, recipe, lstm_recipe, corpus, tmp_path, tokenizer, caplog):
    base = toys.save(tmp_path / "gpt2", toys.language_model(tokenizer, "gpt2"), tokenizer)  # it has dropout
    path = recipe(base=base, epochs=6) if "adapter" in weights else lstm_recipe(control="storyline", epochs=12)
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    command = [sys.executable, "-m", "hf_storygen", "train", path, "--data", corpus, "--output", killed]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (killed / STATE).exists():
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    with caplog.at_level("INFO", "hf_storygen"):
        resumed = train(path, corpus, killed)
    assert 0 < next(each.args[0] for each in caplog.records if "Resuming" in each.msg) < resumed["step"]
    assert resumed == train(path, corpus, whole)
    assert same_tensors(killed / STATE, whole / STATE)
    assert same_tensors(killed / weights, whole / weights)


@pytest.mark.parametrize("kind", ["adapter", "lstm"])
def test_two_processes_train_like_one(kind, recipe, lstm_recipe, corpus, tmp_path):
    path = recipe() if kind == "adapter" else lstm_recipe(control="storyline", dropout=0, epochs=2)
    # Short of MPI, this flag is how Accelerate starts several processes. With no GPU they train on the CPU.
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={free.getsockname()[1]}"]
    command = ["-m", "hf_storygen", "train", path, "--data", corpus, "--output", tmp_path / "two"]
    subprocess.run(
        [*launch, *command], check=True, timeout=300, env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}
    )
    two = json.loads((tmp_path / "two/storygen_config.json").read_text())["validation"]
    one = train(path, corpus, tmp_path / "one")
    assert two == pytest.approx(one["best"], rel=0.02)
    assert two["perplexity"] < one["history"][0]["perplexity"] / 2
