import random

from hf_storygen.training.controls import random_request

STORY = {
    "sentences": ["Ada wanted a red kite.", "She saved ten coins.", "A gale tore it apart."],
    "storyline": ["red", "coins", "gale"],
    "title": "Kite",
    "valence": 1,
    "valence_scores": [0.0, 1.0, 0.0],
}


def requests(story):
    rng = random.Random(0)
    return [random_request(story, rng) for _ in range(1000)]


def test_every_subset_of_controls_occurs():
    assert len({(any(each.keywords), each.ending, each.title) for each in requests(STORY)}) == 8


def test_keywords_vary_and_belong_to_their_sentence():
    first = {each.keywords[0] for each in requests(STORY)} - {None}
    assert {"Ada", "ada", "wanted", "red", "kite", "red kite"} <= first
    assert all(keyword.lower() in STORY["sentences"][0].lower() for keyword in first)


def test_doubtful_endings_are_seldom_taught():
    doubtful = STORY | {"valence_scores": [0.3, 0.5, 0.2]}
    assert sum(each.ending == "sad" for each in requests(doubtful)) < 20
    assert sum(each.ending == "sad" for each in requests(STORY)) > 800
