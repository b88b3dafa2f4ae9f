import json

import pytest
import torch
import toys

from hf_storygen import RequestError, Retriever
from hf_storygen.evaluation.likelihood import writer_perplexity
from hf_storygen.generation import retrieval
from hf_storygen.networks.story.request import make_request

SENTENCES = sorted({sentence for story, _ in toys.stories(120) for sentence in story})


@pytest.fixture
def retrieve(corpus, toy_writer):
    return Retriever(corpus, toy_writer)


@pytest.mark.parametrize("batch_values", [24_000, 4_000_000])
def test_each_sentence_is_the_likeliest_that_holds_its_keyword(batch_values, retrieve, monkeypatch):
    monkeypatch.setattr(retrieval, "_BATCH_VALUES", batch_values)
    retrieve.model.to(torch.float32)
    keywords, expected = ["kite", "Ada", "walked", "walked"], []

    def surprise(sentence):
        return writer_perplexity(
            retrieve.model, retrieve.prompt.tokenizer, [make_request()], [[*expected, sentence]], True
        )

    for keyword in keywords:
        expected.append(min((each for each in SENTENCES if keyword in each and each not in expected), key=surprise))
    assert retrieve(storyline=[keyword.lower() for keyword in keywords])["sentences"] == expected


def test_an_ending_comes_from_the_stories_with_that_label(retrieve):
    stories = retrieve([{"ending": "happy"}, {"ending": "sad"}], begin="Ann ran. Bo hid.")
    assert [story["sentences"] for story in stories] == [
        ["Ann ran.", "Bo hid.", toys.ENDINGS[valence]] for valence in ("happyEnding", "sadEnding")
    ]


def test_a_keyword_that_the_corpus_lacks_is_skipped_and_named(retrieve, caplog):
    story = retrieve(storyline=["kit", "old drum"])
    assert story["sentences"] == ["An old drum lay there."] and story["skipped"] == ["kit"] and "'kit'" in caplog.text


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"storyline": ["zebra"]}, "none of the keywords"),
        ({}, "nothing to retrieve by"),
        ({"storyline": ["kite"], "title": "Kites"}, "no title"),
        ({"storyline": ["kite", "drum"], "ending": "sad"}, "no sad ending with 'drum'"),
    ],
)
def test_what_cannot_be_retrieved_is_refused(controls, message, retrieve):
    with pytest.raises(RequestError, match=message):
        retrieve(**controls)


def test_the_command_goes_on_after_a_bad_line(storygen, corpus, toy_writer, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"storyline": ["zebra"]}\n{"storyline": ["shelf"]}\n')
    status, out, _ = storygen(
        "retrieve", "--corpus", corpus, "--input", tmp_path / "in.jsonl", "--model", toy_writer, "--json"
    )
    bad, good = map(json.loads, out.splitlines())
    assert status == 2 and "line 1" in bad["error"] and good["text"] == "It stood on the shelf."
