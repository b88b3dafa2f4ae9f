"""Both guarantees on seeded random requests, checked by plain code of their own. REQUESTS=10000 makes it a long run."""

import os
import random
import re
import unicodedata
from collections import Counter

import pytest
import toys

from hf_storygen import load_writer, pipeline
from hf_storygen.networks.story.lstm_prompts import SPECIAL_TOKENS
from hf_storygen.networks.story.prompts import CUED_FORMAT

REQUESTS = int(os.environ.get("REQUESTS", 300))
WRITERS = [(family, trained) for family in ("bytes", "pieces", "unigram", "wordpiece") for trained in (False, True)]
WRITERS += [("storyline-lstm", True), ("valence-lstm", True)]
MARKERS = ["<|endoftext|>", "<|user|>", "<unk>", "\nEnd:", "Sad", "Next", "Title x", ":", "##", "▁", *SPECIAL_TOKENS]
PIECES = [*MARKERS, *toys.THINGS, "Mr.", "3.50", "a.m.", "’s", "-", '"', "“", "(", ")", "…", "ß", "İ", "e\u0301", "!"]


def random_text(rng, ranges):
    def piece():
        if rng.random() < 0.5:
            return rng.choice(PIECES)
        return "".join(chr(rng.randrange(32, rng.choice(ranges))) for _ in range(3))

    while True:
        text = rng.choice(["", " "]).join(piece() for _ in range(rng.choice([1, 1, 2, 3])))
        if text.strip() and not any(unicodedata.category(each) in ("Cc", "Cs") for each in text.replace("\n", "")):
            return text


def random_request(rng, ranges):
    sentences = [random_text(rng, ranges) if rng.random() < 0.15 else None for _ in range(rng.randint(1, 3))]
    sentences[rng.randrange(len(sentences))] = None
    storyline = [None if fixed or rng.random() < 0.1 else random_text(rng, ranges) for fixed in sentences]
    return {"storyline": storyline, "sentences": sentences, "avoid": rng.sample(toys.PLACES, rng.randint(0, 3))}


def holds(text, phrase):
    return re.search(rf"(?<!\w){re.escape(' '.join(phrase.split()))}(?!\w)", text, re.IGNORECASE)


@pytest.mark.parametrize(("family", "trained"), WRITERS)
def test_keywords_fixed_text_and_avoided_words(family, trained):
    if family.endswith("lstm"):
        model, tokenizer = load_writer(family)
    else:
        tokenizer = toys.tokenizer(family)
        model = toys.language_model(tokenizer)
        model.config.story_format = CUED_FORMAT if trained else None
    write = pipeline("story-generation", model, tokenizer=tokenizer, max_sentence_tokens=12, candidates=2)
    rng, outcomes = random.Random(f"{family}/{trained}"), Counter()
    ranges = [127, 383] if family in ("unigram", "wordpiece") else [127, 127, 383, 0x3100, 0x1FAFF]
    requests = [random_request(rng, ranges) for _ in range(REQUESTS // len(WRITERS))]
    for request, result in zip(requests, write.stream(requests, seed=0), strict=True):
        if isinstance(result, ValueError):
            # A tokenizer may refuse only a character that it lacks, or its own marker.
            lacking = {"pieces": "▁", "unigram": "[^ -~¡-ž]|<", "wordpiece": "[^ -~¡-ž]|<|##"}[family]
            assert "cannot spell" in str(result) and re.search(lacking, str(result)), request
            outcomes["refused"] += 1
            continue
        (story,) = result
        for text, keyword, fixed in zip(story["sentences"], request["storyline"], request["sentences"], strict=True):
            assert text == fixed if fixed else not keyword or holds(text, keyword), (request, text)
        assert not any(holds(story["text"], word) for word in request["avoid"]), (request, story)
        outcomes["kept"] += 1
    print(family, trained, dict(outcomes))
    assert outcomes["kept"] > len(requests) / 5


def test_patterns():
    plot, rng = pipeline("plot-generation"), random.Random(0)
    lexicon, people = plot.tokenizer.lexicon, ["Ann", "Bo", "李明", "<PERSON>3"]
    verbs = [lemma for lemma in lexicon.verbs if plot.tokenizer.knows_verb(lexicon.verb_class(lemma))]
    verbs = [lemma for lemma in verbs if lemma.isalpha() and lemma.islower() and lexicon.lemma(lemma) == lemma]
    for seed in range(REQUESTS // 10):
        steps = [(verb, *rng.sample(people, 2)) for verb in rng.choices(verbs, k=rng.randint(1, 4))]
        pattern, events = [f"{doer} {verb} {other}" for verb, doer, other in steps], len(steps) + rng.randint(0, 2)
        for result in plot(pattern, cast=people, events=events, n=4, sweeps=1, text=False, seed=seed):
            remaining = iter(result["events"])
            for verb, *roles in steps:
                wanted = [f"<PERSON>{people.index(name)}" for name in roles]
                in_class = re.compile(rf"{re.escape(lexicon.verb_class(verb))}(-\d+)*").fullmatch
                assert any([each[0], each[2]] == wanted and in_class(each[1]) for each in remaining), pattern
            assert len(result["events"]) == events
