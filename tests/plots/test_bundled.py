import json
import random
import re
import subprocess
import sys

import pytest
import transformers

from hf_storygen import InputError, PlotError, eventify, model_path, pipeline
from hf_storygen.networks.plot.events import in_class
from hf_storygen.networks.plot.pattern import Pattern


@pytest.fixture(scope="module")
def plot():
    return pipeline("plot-generation")


def at_steps(result, key):
    return [result[key][place] for place in result["positions"]]


def test_the_command_tells_a_plot_in_english(storygen):
    status, printed, progress = storygen(
        "plot", "met", "loving", "marries", "--seed", 0, "--json", "--cast", "Zoë", "--cast", "李明"
    )
    result = json.loads(printed)
    assert status == 0 and "Moves accepted" in progress
    assert result["pattern"] == ["meet-36.3-1", "admire-31.2-1", "marry-36.2"]
    assert len(result["events"]) == len(result["sentences"]) == 10
    assert [re.findall(r"\w+", each)[:3] for each in at_steps(result, "sentences")] == [
        ["Zoë", verb, "李明"] for verb in ("meets", "loves", "marries")
    ]
    assert not re.search(r"[<>_]|\.n\.|-\d", result["text"])
    for event, sentence in zip(result["events"], result["sentences"], strict=True):
        named = {token for token, name in result["cast"].items() if re.search(rf"\b{name}\b", sentence)}
        assert named == {token for token in event if token in result["cast"]}
    found = {(each["sentence"], each["event"][1]) for each in eventify([result["sentences"]])[0]["events"]}
    assert sum((place, event[1]) in found for place, event in enumerate(result["events"])) >= 7


def test_named_roles_hold_in_events_and_text(plot):
    steps = ["Ann meets Bo", "Bo betrayed Ann", "Bo talks to Mary Jane", "Ann buys a ring"]
    for result in plot(steps, n=3, events=5, seed=0):
        first, second, third, _ = at_steps(result, "events")
        assert (first[0], first[2]) == (second[2], second[0]) == ("<PERSON>0", "<PERSON>1")
        assert (third[0], third[3]) == ("<PERSON>1", "<PERSON>2")
        told = [step.replace("betrayed", "betrays") for step in steps]
        assert all(map(re.match, (step + "[ ,.!?]" for step in told), at_steps(result, "sentences")))


def test_any_known_verbs_come_in_order(plot):
    rng, lexicon = random.Random(0), plot.tokenizer.lexicon
    known = [lemma for lemma in lexicon.verbs if plot.tokenizer.knows_verb(lexicon.verb_class(lemma))]
    for length in range(1, 6):
        verbs = rng.sample(known, length)
        for result in plot(verbs, n=16, events=5, sweeps=2, text=False, seed=length):
            remaining = iter(result["events"])
            for verb in verbs:
                assert any(each[0] == "<PERSON>0" and in_class(each[1], lexicon.verb_class(verb)) for each in remaining)


def test_every_known_verb_can_be_a_step(plot):
    tokenizer = plot.tokenizer
    for verb in [each for each in tokenizer.verbs if not each.startswith("not-")]:
        assert Pattern([verb], tokenizer).allowed[0, 1, tokenizer.ids[verb]], verb


def test_a_seed_repeats_and_no_pattern_draws_a_summary(plot):
    options = {"events": 4, "sweeps": 1, "text": False}
    first, again, other = (plot(seed=seed, **options) for seed in (1, 1, 2))
    assert first == again != other and " ".join(first["pattern"]) in plot.model.config.summaries
    stock = transformers.pipeline("plot-generation", model=str(model_path("plot-romance")))
    assert stock([{"seed": 1}, {"seed": 2}], **options) == [first, other]


def test_a_class_id_leaves_the_subject_free(plot):
    results = plot(["transfer-mesg-37.1.1", "become-109.1"], n=30, events=3, text=False, seed=0)
    assert results[0]["pattern"] == ["transfer_mesg-37.1.1", "become-109.1"]
    assert len({at_steps(result, "events")[1][0] for result in results}) > 1


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["maryy"], "nearest known are: marry"),
        (["marry-99.9"], "marry-36.2"),
        (["meet"] * 11, "11 steps do not fit in 10"),
        (["ann meets bo"], "capitalised names"),
        (["Ann is betrayed by Bo"], "is passive"),
        (["meets Bo"], "no subject"),
        (["Ann does not love Bo"], "is negated"),
        (["Ann meets Bo and Cy leaves"], "Cannot read"),
        (["Ann loves Ann"], "two roles"),
        ([""], "must be a text"),
    ],
)
def test_a_bad_pattern_is_refused(plot, steps, message):
    with pytest.raises(PlotError, match=message):
        plot(steps)


def test_other_models_are_refused(storygen):
    with pytest.raises(InputError, match="not a plot model"):
        pipeline("plot-generation", "story-lstm")
    assert storygen("plot", "maryy")[0] == storygen("write", "--model", "realiser-135m")[0] == 2


def test_an_adapted_chain_and_a_trace(storygen, tmp_path):
    assert (
        storygen("adapt", "marry", "--acceptances", 40, "--events", 2, "--output", tmp_path / "chain", "--seed", 0)[0]
        == 0
    )
    _, printed, _ = storygen(
        "plot", "--chain", tmp_path / "chain", "--events", 2, "-n", 20, "--no-text", "--json", "--seed", 0
    )
    plots = [json.loads(line)["events"] for line in printed.splitlines()]
    assert sum(any(event[1] == "marry-36.2" for event in events) for events in plots) >= 12
    assert storygen("plot", "marry", "--events", 2, "--no-text", "--trace", tmp_path / "trace.png")[0] == 0
    assert (tmp_path / "trace.png").read_bytes().startswith(b"\x89PNG")


def test_sampling_needs_no_parser():
    code = "import sys; sys.modules['spacy'] = None; from hf_storygen.cli import main; main()"
    command = [sys.executable, "-c", code, "plot", "meet", "--no-text", "--events", "2"]
    assert "meet-36.3" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
