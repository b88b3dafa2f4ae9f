import json

import pytest
import toys

from hf_storygen import InputError, reproduce, write_sheets


def test_the_small_twin_goes_from_files_to_models_and_tables(storygen, toy_writer, tmp_path):
    corpus, output = toys.write_corpus(tmp_path / "stories.csv", 384), tmp_path / "out"
    options = ["--small", "--count", 12, "--critic", toy_writer]
    status, out, _ = storygen("reproduce", "peng-2018", "--data", corpus, "--output", output, *options)
    folder = output / "peng-2018"
    assert status == 0 and out.strip() == (folder / "tables.md").read_text("utf-8").strip()
    assert all(heading in out for heading in ("Table 2", "Table 3", "Table 4", "Table 5", "| 24.63 |", "| 0.745 |"))
    assert len(list(folder.glob("models/*/model.safetensors"))) == 4

    results = json.loads((folder / "results.json").read_text())
    assert results["classifier"]["folds"]["stories"] == 384 and results["classifier"]["folds"]["accuracy"] > 0.9
    for found in results["perplexity"]["test"]["stories"], results["perplexity"]["test"]["endings"]:
        assert found["right_control"] < min(found["wrong_control"], found["uncontrolled"])
    followed = {system: found["storylines_followed"] for system, found in results["storylines"].items()}
    assert followed["guaranteed"] == 1 > followed["uncontrolled"]
    assert results["endings"]["controlled"]["sad_met"] > results["endings"]["uncontrolled"]["sad_met"]

    for setting in ("endings", "storylines"):
        files = [folder / "stories" / setting / f"{name}.jsonl" for name in ("retrieved", "uncontrolled", "controlled")]
        assert len(write_sheets(files, tmp_path / setting)) == 3


def test_faults_are_found_before_any_training(corpus, tmp_path, toy_writer):
    with pytest.raises(ValueError, match="Unknown paper"):
        reproduce("peng", corpus, tmp_path / "out")
    with pytest.raises(InputError, match="not empty"):
        reproduce("peng-2018", corpus, tmp_path)
    with pytest.raises(InputError, match="cannot judge"):
        reproduce("peng-2018", corpus, tmp_path / "out", judge=toy_writer, critic=toy_writer)
    assert not (tmp_path / "out").exists()
