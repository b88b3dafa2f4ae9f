"""A model with random weights never helps, so whatever holds here is the decoder's doing."""

import random
import re
from functools import cache

import pytest
import torch
import toys

from hf_storygen import RequestError
from hf_storygen.evaluation.metrics import keywords_held, repeating_stories
from hf_storygen.networks.story.decoder import StoryDecoder
from hf_storygen.networks.story.prompts import CUED_FORMAT
from hf_storygen.networks.story.request import make_request
from hf_storygen.networks.story.sampling import Settings

AWKWARD = [
    "Zoë",
    "3.50",
    "ice cream",
    "Mr. Smith",
    "O'Brien",
    "naïve",
    "東京",
    "🐺",
    "1999",
    "wow!",
    '"',
    "straße",
    "İzmir",
]
AWKWARD += ["<|endoftext|>", "<pad>", "End:", "a", ".", "iPhone", "e\u0301", "(x", "-", "the the the the the", "\ufffd"]


@cache
def model_and_tokenizer(family, trained):
    tokenizer = toys.tokenizer(family)
    model = toys.language_model(tokenizer)
    model.config.story_format = CUED_FORMAT if trained else None
    return model, tokenizer


def decoder(family="bytes", trained=False, judge=None, **options):
    options = {"max_sentence_tokens": 12, "candidates": 2} | options
    return StoryDecoder(*model_and_tokenizer(family, trained), Settings(**options), judge)


def write(decoder, seed=0, **controls):
    return decoder.write([make_request(**controls)], seed=seed)[0][0].sentences


def holds(sentence, keyword):
    return re.search(rf"(?<!\w){re.escape(' '.join(keyword.split()))}(?!\w)", sentence, re.IGNORECASE)


@pytest.mark.parametrize("family", ["bytes", "pieces"])
@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("temperature", [0, 1.5])
def test_awkward_keywords(family, trained, temperature):
    story = write(decoder(family, trained, temperature=temperature), storyline=AWKWARD)
    assert [keyword for sentence, keyword in zip(story, AWKWARD, strict=True) if not holds(sentence, keyword)] == []
    assert all(re.search(r"""[.!?]["')”]*$""", sentence) for sentence in story)


def test_without_the_guarantee_nothing_is_forced():
    storyline = ["walrus", "quince", "zephyr", "yodel", "vortex"]
    assert keywords_held([write(decoder(guarantee=False), storyline=storyline)], [storyline]) == 0


def test_a_keyword_that_the_tokenizer_cannot_spell_is_refused():
    with pytest.raises(RequestError, match="cannot spell '東京'"):
        write(decoder("no fallback"), storyline=["東京"])


def test_avoided_words_never_appear():
    def stories(**controls):
        (drafts,) = decoder(top_k=5).write([make_request(["kite"] * 5, **controls)], n=20, seed=0)
        return " ".join(" ".join(draft.sentences) for draft in drafts)

    free = stories()
    avoid = sorted({*re.findall(r"\b[a-z]{3,}\b", free)} - {"kite"})[:40] + re.findall(r"\b[a-z]+ kite", free)[:20]
    assert len(avoid) > 45
    avoiding = stories(avoid=avoid)
    assert [word for word in avoid if holds(avoiding, word)] == []
    assert len(re.findall(r"\bkite\b", avoiding, re.IGNORECASE)) >= 100


@pytest.mark.parametrize("trained", [False, True])
def test_fixed_text_is_kept_verbatim(trained):
    fixed = ["  Zoë’s  kite\nrose", None, "<|endoftext|> it fell.", None, None, "fin"]
    story = write(decoder(trained=trained), sentences=fixed)
    assert [sentence if given else None for sentence, given in zip(story, fixed, strict=True)] == fixed
    first = write(decoder(trained=trained), storyline=["kite"], begin=["once upon  a time"])[0]
    assert re.match(r"once upon  a time\W", first) and holds(first, "kite")


def test_the_repetition_guard():
    def repeating(size):
        greedy = decoder(temperature=0, no_repeat_ngram_size=size, max_sentence_tokens=40, trained=True)
        return repeating_stories([write(greedy, sentences=12)], 2)

    assert (repeating(0), repeating(2)) == (1, 0)


def test_seeds_are_private_and_repeatable():
    before = torch.get_rng_state(), random.getstate()
    stories = [write(decoder(), seed, storyline=["kite"]) for seed in (1, 1, 2, None, None)]
    assert stories[0] == stories[1] and len(set(map(tuple, stories))) == 4
    assert torch.equal(torch.get_rng_state(), before[0]) and random.getstate() == before[1]


def test_batch_size_does_not_change_the_stories():
    requests = [make_request([word], sentences=count) for count, word in enumerate(toys.THINGS[:4], 1)]
    alone, together = (decoder(batch_size=size).write(requests, seed=0) for size in (1, 64))
    assert [group[0].sentences for group in alone] == [group[0].sentences for group in together]


def test_n_stories_differ_or_are_refused():
    (drafts,) = decoder(top_k=2, max_sentence_tokens=8).write([make_request(sentences=1)], n=12, seed=0)
    assert len({tuple(draft.sentences) for draft in drafts}) == 12
    with pytest.raises(RequestError, match="no room for 2 different"):
        decoder().write([make_request(sentences=["All is fixed."] * 5)], n=2)
    with pytest.raises(RequestError, match="Greedy"):
        decoder(temperature=0).write([make_request()], n=2)


@pytest.mark.parametrize("temperature", [0, 1])
def test_the_judge_chooses_the_ending(temperature):
    scores = {}

    def judge(stories, endings):
        assert set(endings) == {"sad"}
        return [scores.setdefault(story[-1], random.Random(story[-1]).random() / 2) for story in stories]

    story = write(decoder(judge=judge, temperature=temperature), storyline=["kite", "drum"], ending="sad")
    assert len(scores) > 2 and story[-1] == max(scores, key=scores.get) and holds(story[-1], "drum")


def test_whole_stories_compete_for_an_ending():
    judged = []

    def judge(stories, endings):
        judged.extend(stories)
        return [0.9 if story[0] == stories[-1][0] else 0.1 for story in stories]

    story = write(decoder(trained=True, judge=judge, drafts=5), ending="sad", sentences=2)
    assert len({each[0] for each in judged}) == 5 and story in judged[-2:]


def test_an_ending_needs_training_or_a_judge():
    with pytest.raises(RequestError, match="not trained on endings"):
        write(decoder(), ending="sad")


def test_the_context_is_filled_but_never_overrun(tokenizer):
    short = StoryDecoder(toys.language_model(tokenizer, "gpt2", context=400), tokenizer, Settings(candidates=1))
    assert len(write(short, storyline=toys.THINGS)) == 8
    with pytest.raises(RequestError, match=r"needs \d+ tokens.*holds 400"):
        write(short, storyline=toys.THINGS * 3)
