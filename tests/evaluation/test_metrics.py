import math

import pytest
import torch
import toys

from hf_storygen.evaluation import likelihood, metrics

STORIES = [["John saw a wolf.", "The park was shut!"], ["John's wolves ran.", "They were sad at the PARK."]]
STORYLINES = [["wolf", "park"], ["john", "park"]]


def test_keyword_measures():
    assert metrics.keywords_held(STORIES, STORYLINES) == 3 / 4
    assert metrics.storylines_followed(STORIES, STORYLINES) == 1 / 2
    assert metrics.storylines_followed(STORIES[:1], [["park", "wolf"]]) == 0
    assert metrics.storylines_followed(STORIES[:1], [["wolf"]]) == 0
    assert metrics.keywords_last(STORIES, STORYLINES) == 2 / 4


def test_text_measures():
    assert metrics.repeating_stories([["A b c d.", "E a b c d."], ["A b c d a b c."]]) == 1 / 2
    assert metrics.distinct_ngrams([["A b a b."], ["A b."]]) == 2 / 4
    assert metrics.mean_sentence_words(STORIES) == 17 / 4
    assert metrics.distinct_texts(["He won.", "he won!", "He lost."]) == 2 / 3
    assert metrics.naming_a_feeling(STORIES[1]) == 1 / 2


def test_perplexity_is_over_tokens_and_ignores_padding(toy_model, tokenizer):
    texts = ["Ada wanted a kite. It broke into small pieces.", "Ben"]
    rows = [torch.tensor([[0, *tokenizer.encode(text)]]) for text in texts]
    total = sum(toy_model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) for ids in rows)
    expected = math.exp(total / sum(ids.shape[1] - 1 for ids in rows))
    assert likelihood.corpus_perplexity(toy_model, tokenizer, texts) == pytest.approx(expected, rel=1e-4)


def test_endings_are_scored_after_their_own_beginning_and_the_next(toy_model, tokenizer):
    def log_prob(beginning, ending):
        ids = torch.tensor([[0, *tokenizer.encode(f"{beginning} {ending}")]])
        labels = ids.clone()
        labels[0, : 1 + len(tokenizer.encode(beginning))] = -100
        return -toy_model(ids, labels=labels).loss.item()

    stories = [[sentences[0], sentences[2]] for sentences, _ in toys.stories(20)]
    wins = [
        log_prob(*story) > log_prob(other[0], story[1])
        for story, other in zip(stories, stories[1:] + stories[:1], strict=True)
    ]
    assert 0 < sum(wins) < 20
    assert likelihood.endings_that_fit(toy_model, tokenizer, stories) == sum(wins) / 20
