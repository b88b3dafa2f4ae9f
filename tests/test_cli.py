import json
import os
import re
import shutil
import sys

import datasets
import pytest
import toys
from processes import in_a_new_process

from hf_storygen import load_writer, model_path


def test_help_imports_neither_torch_nor_transformers():
    done = in_a_new_process("-X", "importtime", "-m", "hf_storygen", "--help")
    imported = {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}
    assert "write" in done.stdout and "typer" in imported and not imported & {"torch", "transformers"}


@pytest.mark.parametrize(
    "arguments",
    [["write", "k" * 81], ["write", "--sentences", 51], ["write", "-n", 1001], ["plot", "--events", 101]],
)
def test_a_limit_is_refused_before_torch_loads(arguments):
    done = in_a_new_process("-X", "importtime", "-m", "hf_storygen", *arguments)
    assert done.returncode == 2 and "storygen: " in done.stderr and not re.search(r"\| +torch\n", done.stderr)


def test_input_is_parsed_only_as_far_as_it_is_written(storygen, toy_writer, tmp_path, monkeypatch):
    (tmp_path / "requests.jsonl").write_text('{"sentences": 1}\n' * 100_000)
    parsed = []
    monkeypatch.setattr("hf_storygen.corpora.files._parse", lambda line: parsed.append(line) or (len(line) < 99 and {}))
    monkeypatch.setattr("hf_storygen.cli.stories.show", lambda *_, **__: sys.exit(7))
    assert storygen("write", "--sentences", 1, "--input", tmp_path / "requests.jsonl", "--model", toy_writer)[0] == 7
    assert len(parsed) < 100


def test_write(storygen, toy_writer):
    arguments = ["write", "kite", "_", "ice cream", "--sentences", 3, "--model", toy_writer, "--seed", 1, "-n", 2]
    status, out, _ = storygen(*arguments, "--json")
    stories = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and [story["storyline"] for story in stories] == [["kite", None, "ice cream"]] * 2
    assert storygen(*arguments)[1] == "\n\n".join(story["text"] for story in stories) + "\n"


def test_a_bad_line_spoils_no_other(storygen, toy_writer, tmp_path):
    lines = ['{"storyline": ["Zoë"]}', "{oops", "", '{"ending": "odd"}', '{"sentences": ["Kept.", null]}']
    (tmp_path / "requests.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    status, out, err = storygen("write", "--input", tmp_path / "requests.jsonl", "--model", toy_writer, "--json")
    first, broken, unknown, last = map(json.loads, out.splitlines())
    assert status == 2 and "Zoë" in first["sentences"][0] and last["sentences"][0] == "Kept."
    assert "line 2: not valid JSON" in broken["error"] and "line 4: Unknown ending" in unknown["error"]
    assert "line 2" in err and "line 4" in err


def test_analyze(storygen, toy_analyzer, corpus):
    status, out, _ = storygen("analyze", corpus, "--model", toy_analyzer, "--json")
    results = [json.loads(line) for line in out.splitlines()]
    assert status == 0 and [each["sentences"] for each in results] == [story for story, _ in toys.stories(120)]
    assert set(results[0]) == {"sentences", "storyline", "valence", "scores"}


def test_build_then_train_then_write(storygen, recipe, toy_analyzer, corpus, tmp_path):
    test_file = toys.write_corpus(tmp_path / "test.csv", 7)
    assert (
        storygen("build", "--data", corpus, test_file, "--output", tmp_path / "set", "--analyzer", toy_analyzer)[0] == 0
    )
    assert len(datasets.load_from_disk(tmp_path / "set")["test"]) == 7
    status, out, _ = storygen(
        "train", recipe(), "--data", tmp_path / "set", "--output", tmp_path / "mine", "--max-steps", 2
    )
    assert status == 0 and "of 2" in out
    assert "kite" in storygen("write", "kite", "--model", tmp_path / "mine")[1].lower()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["write", ""], "keyword is empty"),
        (["write", "--ending", "odd"], "happy, sad, neutral"),
        (["write", "--input", "missing.jsonl"], "Cannot read missing.jsonl"),
        (["write", "--model", "valence-roberta"], "not a writer"),
        (["write", "--model", "./missing/folder"], "No such model"),
        (["write", "--model", os.path.dirname(__file__)], "Give a folder that holds a saved model"),
        (["analyze", "missing.csv"], "No such file"),
        (["train", "missing", "--data", "a.csv", "--output", "b"], "No such recipe"),
    ],
)
def test_bad_input(storygen, arguments, message):
    status, out, err = storygen(*arguments)
    assert (status, out) == (2, "") and message in err


def test_a_model_that_the_hub_lacks(hub, tmp_path):
    endpoint, asked = hub.address, hub.asked
    arguments = ["write", "--model", "nobody/nothing"]
    done = in_a_new_process("-m", "hf_storygen", *arguments, HF_ENDPOINT=endpoint, HF_HOME=str(tmp_path))
    assert any("nobody/nothing" in path for path in asked)
    assert done.returncode == 2 and "No such model: 'nobody/nothing'" in done.stderr and "Traceback" not in done.stderr


def test_no_network_for_the_backbone(tmp_path):
    done = in_a_new_process("-m", "hf_storygen", "write", HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path))
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "Cannot download the backbone 'HuggingFaceTB/SmolLM2-135M'" in done.stderr


def test_damaged_weights(storygen, tmp_path):
    folder = shutil.copytree(model_path("story-135m"), tmp_path / "copy")
    (folder / "adapter_model.safetensors").write_bytes(b"cut short")
    status, _, err = storygen("write", "--model", folder)
    assert status == 2 and "Cannot load the adapter" in err


def test_a_folder_with_no_tokenizer(storygen, tokenizer, tmp_path):
    toys.language_model(tokenizer, "gpt2").save_pretrained(tmp_path)
    status, _, err = storygen("write", "--model", tmp_path)
    assert status == 2 and "has no tokenizer" in err


def test_a_cached_backbone_needs_no_network(hub):
    endpoint, asked = hub.address, hub.asked
    load_writer()
    done = in_a_new_process("-m", "hf_storygen", "write", "kite", "--sentences", 1, HF_ENDPOINT=endpoint)
    assert "kite" in done.stdout.lower() and [path for path in asked if "SmolLM2" in path] == []
