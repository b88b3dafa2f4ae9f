import csv
import json
import math

import evaluate as hf_evaluate
import pytest
import torch
import toys

from hf_storygen import InputError, evaluate, metric_path
from hf_storygen.evaluation.likelihood import cloze_accuracy, writer_perplexity
from hf_storygen.networks.story.formats import prompt_for
from hf_storygen.networks.story.request import make_request

WRITTEN = [
    {"sentences": ["Ann found a kite.", "She won a wonderful prize."], "storyline": ["kite", None], "ending": "happy"},
    {"sentences": ["Bo lost a drum.", "It was a terrible loss."], "storyline": ["loss", "map"], "ending": "happy"},
    {"sentences": ["Cy ran far away.", "Cy ran far away and died."], "storyline": [None, None], "ending": "sad"},
]
STORIES = [each["sentences"] for each in WRITTEN]
FAITHFULNESS = {"storylines_followed": 1 / 2, "keywords_in_their_sentence": 1 / 3, "keywords_used": 2 / 3}


@pytest.fixture
def written(tmp_path):
    (tmp_path / "written.jsonl").write_text("\n".join(map(json.dumps, WRITTEN)))
    return tmp_path / "written.jsonl"


def test_a_file_is_measured_against_what_was_asked(storygen, written):
    status, out, _ = storygen("evaluate", written, "--references", written, "--json")
    report = json.loads(out)
    assert status == 0 and report["storylines"] == FAITHFULNESS
    assert report["endings"] == {"happy_met": 0.5, "sad_met": 1}
    assert report["variety"]["repeat_a_4gram"] == 1 / 3 and report["references"]["bleu"] == pytest.approx(100)
    assert "keywords_used" in storygen("evaluate", written, "--count", 1)[1]


def test_any_writer_gets_the_measures_that_apply(toy_writer, toy_analyzer, tmp_path):
    header = [*(f"InputSentence{n}" for n in range(1, 5)), "SentenceQuiz1", "SentenceQuiz2", "AnswerRightEnding"]
    with (tmp_path / "cloze.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*story, "It flew.", 1] for story, _ in toys.stories(3))])
    report = evaluate(
        tmp_path / "cloze.csv",
        toy_writer,
        count=2,
        analyzer=toy_analyzer,
        judge=toy_analyzer,
        measure=["perplexity", "cloze", "storylines_guaranteed"],
    )
    assert report["stories"] == 2 and list(report["perplexity"]) == ["no_control"]
    assert report["storylines_guaranteed"]["storylines_followed"] == 1 and "accuracy" in report["cloze"]
    with pytest.raises(InputError, match="storylines_unaided does not apply"):
        evaluate(tmp_path / "cloze.csv", toy_writer, measure="storylines_unaided")


def test_a_writers_perplexity_counts_the_stories_text_alone(tokenizer):
    model = toys.language_model(tokenizer)
    model.config.story_format = "cued-1"
    prompt, request = prompt_for(model, tokenizer), make_request(["kite", "prize"], "happy", sentences=2)
    log_probs = []
    for index, sentence in enumerate(STORIES[0]):
        before, tokens = (
            prompt.up_to(request, STORIES[0][:index]) + prompt.cue(request, index),
            prompt.sentence(sentence),
        )
        predicted = model(torch.tensor([before + tokens])).logits[0, len(before) - 1 : -1].log_softmax(-1)
        log_probs.append(predicted[range(len(tokens)), tokens].detach())
    for only_ending, counted in {False: torch.cat(log_probs), True: log_probs[-1]}.items():
        found = writer_perplexity(model, tokenizer, [request], STORIES[:1], only_ending)
        assert found == pytest.approx(math.exp(-counted.mean()), rel=1e-4)


def test_cloze_prefers_the_ending_with_the_lower_perplexity(toy_model, tokenizer):
    def surprise(story):
        return writer_perplexity(toy_model, tokenizer, [make_request()], [story], only_ending=True)

    stories = [story for story, _ in toys.stories(12)]
    wins = sum(surprise(story) < surprise([*story[:4], story[1]]) for story in stories)
    assert 0 < wins < 12
    assert cloze_accuracy(toy_model, tokenizer, stories, [story[1] for story in stories]) == wins / 12


@pytest.mark.parametrize("form", [list, " ".join])
def test_the_metrics_load_through_evaluate_with_no_network(
    form, no_network, written, toy_writer, toy_analyzer, tmp_path
):
    def computed(name, **inputs):
        module = hf_evaluate.load(metric_path(name), cache_dir=tmp_path)
        return module.compute(predictions=list(map(form, STORIES)), **inputs)

    own = evaluate(written, judge=toy_analyzer)
    assert computed("story_variety") == own["variety"]
    assert computed("story_bleu", references=STORIES)["bleu"] == pytest.approx(100)
    assert computed("storyline_faithfulness", references=[each["storyline"] for each in WRITTEN]) == FAITHFULNESS
    assert (
        computed("storyline_faithfulness", references=[[None, "prize"], ["bo", None], [None, None]])["keywords_used"]
        == 1
    )
    assert computed("ending_faithfulness", references=["happy", "happy", "sad"], judge=toy_analyzer) == own["endings"]
    perplexity = evaluate(written, toy_writer, measure="perplexity")["perplexity"]
    assert computed("story_perplexity", model=toy_writer, analyzer=toy_analyzer)["perplexity"] == perplexity
    assert computed("story_cloze", references=[story[-1] for story in STORIES], model=toy_writer) == {"accuracy": 0}
