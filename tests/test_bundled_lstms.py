import json
import subprocess
import sys

import pytest
import toys

from hf_storygen import Retriever, evaluate, pipeline
from hf_storygen.evaluation.metrics import keywords_held, storylines_followed

WRITERS = ["story-lstm", "valence-lstm", "storyline-lstm"]
STORYLINES = [["john", "angry", "meeting", "park", "wolf"], ["Zoë", None, "ice cream", "</s>", "雪"]]


@pytest.mark.parametrize("model", WRITERS)
def test_each_keeps_the_guarantee_with_no_network(model, no_network):
    stories = pipeline("story-generation", model)([{"storyline": each} for each in STORYLINES], ending="sad", seed=0)
    assert storylines_followed([story["sentences"] for story in stories], STORYLINES) == 1
    assert all("ending_met" in story for story in stories)


def test_the_command_needs_nothing_from_the_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [sys.executable, "-m", "hf_storygen", "write", *STORYLINES[0], "--model", "storyline-lstm", "--json"]
    story = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    assert storylines_followed([story["sentences"]], STORYLINES[:1]) == 1


def test_the_storyline_model_uses_keywords_unaided():
    write = pipeline("story-generation", "storyline-lstm")
    stories = write(storyline=STORYLINES[0], guarantee=False, n=20, seed=0)
    assert keywords_held([story["sentences"] for story in stories], STORYLINES[:1] * 20) > 0.85


def test_the_valence_model_and_the_classifier_agree_on_endings(no_network):
    write, analyze = pipeline("story-generation", "valence-lstm"), pipeline("story-analysis", "valence-bilstm")
    for ending in ("happy", "sad"):
        stories = write(
            begin="Mina baked a pie for the fair.", sentences=3, ending=ending, choose_ending=False, n=20, seed=0
        )
        assert sum(result["valence"] == f"{ending}Ending" for result in analyze(stories)) >= 14


def test_the_right_storyline_lowers_perplexity_and_a_wrong_one_raises_it(tmp_path):
    (tmp_path / "stories.txt").write_text("\n".join(" ".join(story) for story, _ in toys.stories(8)))
    found = evaluate(tmp_path / "stories.txt", "storyline-lstm", measure="perplexity")["perplexity"]
    assert found["right_control"] < found["no_control"] < found["wrong_control"]


def test_retrieval_ranks_a_sentence_above_its_jumbled_words(tmp_path, no_network):
    (tmp_path / "stories.txt").write_text("Dog a new she bought. She bought a new dog. Bought dog she new a.")
    assert Retriever(tmp_path / "stories.txt")(storyline=["dog"])["text"] == "She bought a new dog."
