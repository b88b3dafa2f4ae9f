"""The bundled models, on their real backbones."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers

from hf_storygen import InputError, RequestError, model_path, pipeline, story_decoder
from hf_storygen.evaluation.metrics import keywords_held, storylines_followed

STORYLINE = ["john", "angry", "meeting", "park", "wolf"]
BODY = [
    "Mina entered a baking contest.",
    "She practiced all month.",
    "She brought her best pie.",
    "The judges tried it.",
]


@pytest.fixture(scope="module")
def write():
    return pipeline("story-generation")


@pytest.fixture(scope="module")
def analyze():
    return pipeline("story-analysis")


def test_the_first_example(write, analyze):
    story = write(storyline=STORYLINE, ending="sad", seed=0)
    assert storylines_followed([story["sentences"]], [STORYLINE]) == 1
    assert "John" in story["sentences"][0] and all(sentence[0].isupper() for sentence in story["sentences"])
    assert story["text"] == " ".join(story["sentences"])
    assert story["ending_met"] and analyze(story["text"])["valence"] == "sadEnding"


def test_the_default_writer_uses_keywords_unforced(write):
    stories = write(storyline=STORYLINE, guarantee=False, n=8, seed=0)
    assert keywords_held([story["sentences"] for story in stories], [STORYLINE] * 8) > 0.7


def test_a_batch_keeps_its_order_and_takes_shared_controls(write, analyze):
    happy, sad = write([{"ending": "happy"}, {"ending": "sad"}], begin=" ".join(BODY), seed=0)
    assert happy["sentences"][:4] == sad["sentences"][:4] == BODY
    assert [each["valence"] for each in analyze([happy, sad])] == ["happyEnding", "sadEnding"]
    with pytest.raises(RequestError, match="Request 2: Unknown ending"):
        write([{}, {"ending": "odd"}])


def test_an_ending_that_is_not_met_is_never_silent(write, monkeypatch, caplog):
    with pytest.raises(RequestError, match="does not read as a sad ending"):
        write(sentences=[*BODY[:3], None, "She won first prize!"], ending="sad")
    monkeypatch.setattr(write, "judge", lambda stories, endings: [0.1] * len(stories))
    assert write(sentences=BODY, ending="sad", candidates=1)["ending_met"] is False
    assert "No clearly sad ending" in caplog.text


def test_analysis(analyze):
    result = analyze("Mr. Oak saved 3.50 a week. A thief stole all of his savings.")
    assert result["sentences"] == ["Mr. Oak saved 3.50 a week.", "A thief stole all of his savings."]
    assert len(result["storyline"]) == 2 and result["valence"] == "sadEnding"
    assert sum(result["scores"].values()) == pytest.approx(1)
    middle = BODY * 20  # a long story loses its start, never its end
    long = analyze([["A dog ran.", *middle, "She won."], ["A cat ran.", *middle, "She won."], [*middle, "She lost."]])
    assert long[0]["scores"] == pytest.approx(long[1]["scores"], abs=0.01)
    assert long[0]["scores"]["happyEnding"] > long[2]["scores"]["happyEnding"] + 0.2
    with pytest.raises(InputError, match="empty"):
        analyze(" ")
    with pytest.raises(InputError, match="600,000 characters"):
        analyze("Go on." * 100_000)


def test_transformers_builds_the_same_pipelines(write, analyze):
    theirs = transformers.pipeline("story-generation", model=str(model_path("story-135m")))
    assert theirs(storyline=STORYLINE, seed=3) == write(storyline=STORYLINE, seed=3)
    assert transformers.pipeline("story-analysis", str(model_path("valence-roberta")))([BODY]) == analyze([BODY])


@pytest.mark.parametrize("name", ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_other_peoples_models(name):
    storyline = ["Zoë", "ice cream", "3.50"]
    model, tokenizer = (
        transformers.AutoModelForCausalLM.from_pretrained(name),
        transformers.AutoTokenizer.from_pretrained(name),
    )
    options = {"storyline": storyline, "sentences": 3, "seed": 0, "max_new_tokens": 75, "candidates": 2}
    output = model.generate(custom_generate=story_decoder(tokenizer), return_dict_in_generate=True, **options)
    story = pipeline("story-generation", model, tokenizer=tokenizer)(ending="happy", **options)
    assert storylines_followed([*output.sentences, story["sentences"]], [storyline] * 2) == 1


def test_on_sentence_follows_the_story(write):
    seen = []
    story = write(storyline=STORYLINE[:3], sentences=3, ending="happy", seed=0, on_sentence=seen.append)
    assert seen == [story["sentences"][:count] for count in (1, 2, 3)]


def test_threads_get_the_results_of_their_seeds(toy_writer):
    write = pipeline("story-generation", toy_writer, max_sentence_tokens=10)

    def story(seed):
        return write(storyline=["kite", "drum"], seed=seed)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(story, range(4))) == list(map(story, range(4)))


@pytest.mark.parametrize(
    ("task", "model", "options"),
    [
        ("story-generation", "storyline-lstm", {"storyline": ["kite", "<s>"], "ending": "sad", "drafts": 2}),
        ("plot-generation", None, {"pattern": ["meet"], "events": 2, "sweeps": 2}),
    ],
)
def test_threads_share_a_pipeline_that_has_yet_to_load_its_helpers(task, model, options):
    shared = pipeline(task, model, **options)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda seed: shared(seed=seed), range(3))) == [shared(seed=seed) for seed in range(3)]


def test_a_fault_that_shows_only_in_the_writing_spoils_no_other_request(toy_writer):
    write = pipeline("story-generation", toy_writer, max_sentence_tokens=10, dtype=torch.float32)
    requests = [{"storyline": ["kite"]}, {"sentences": ["All fixed."] * 5}, {"storyline": ["drum"]}]
    first, fault, last = write.stream(requests, n=2, seed=0)
    assert "no room for 2 different" in str(fault)
    assert [first, last] == write([requests[0], {}, requests[2]], n=2, seed=0)[::2]
