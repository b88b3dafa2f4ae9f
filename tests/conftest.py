import socket
import sys

import datasets
import pytest
import toys
import yaml
from stand_in_hub import stand_in_hub

from hf_storygen import cli
from hf_storygen.analysis.valence import LABEL_OPTIONS


@pytest.fixture(autouse=True)
def private_label_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture(scope="session")
def tokenizer():
    return toys.tokenizer()


@pytest.fixture(scope="session")
def toy_model(tokenizer):
    return toys.language_model(tokenizer)


@pytest.fixture(scope="session")
def toy_writer(tmp_path_factory, toy_model, tokenizer):
    return toys.save(tmp_path_factory.mktemp("writer"), toy_model, tokenizer)


@pytest.fixture(scope="session")
def toy_analyzer(tmp_path_factory, tokenizer):
    return toys.save(tmp_path_factory.mktemp("analyzer"), toys.encoder(tokenizer, **LABEL_OPTIONS), tokenizer)


@pytest.fixture
def corpus(tmp_path):
    return toys.write_corpus(tmp_path / "stories.csv", 120)


@pytest.fixture
def recipe(tmp_path, toy_writer, toy_analyzer):
    def write(**changes):
        fields = {"task": "writer", "base": toy_writer, "analyzer": toy_analyzer, "lora_rank": 4, "batch_tokens": 600}
        fields |= {"learning_rate": 0.01, "validations": 2, "checkpoint_every": 3}
        path = tmp_path / "recipe.yaml"
        path.write_text(yaml.safe_dump(fields | changes))
        return str(path)

    return write


@pytest.fixture
def lstm_recipe(tmp_path):
    def write(**changes):
        fields = {"task": "lstm-writer", "vocab_size": 400, "embedding_size": 16, "hidden_size": 32}
        fields |= {"batch_tokens": 600, "learning_rate": 0.03, "muon_learning_rate": 0.03}
        path = tmp_path / "lstm.yaml"
        path.write_text(yaml.safe_dump(fields | {"validations": 2, "checkpoint_every": 3} | changes))
        return str(path)

    return write


@pytest.fixture
def hub():
    with stand_in_hub() as running:
        yield running


@pytest.fixture
def no_network(monkeypatch):
    """Fails the test on any attempt, even one that a library catches."""
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert not attempts


@pytest.fixture
def storygen(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["storygen", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return run
