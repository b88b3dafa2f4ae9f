from hf_storygen.analysis.storyline import phrases, storyline


def test_phrases_end_at_stop_words_and_punctuation():
    assert phrases("Ann's red kite cost 3.50, and it didn’t fly.") == [
        ["Ann's", "red", "kite", "cost", "3.50"],
        ["fly"],
    ]


def test_words_score_by_degree_over_frequency_in_the_whole_story():
    # Alone, the first sentence is a tie that "elephant" would win; "red" gains from the second.
    assert storyline(["The elephant was red."]) == ["elephant"]
    assert storyline(["The elephant was red.", "It had big red ears."]) == ["red", "ears"]


def test_ties_go_to_a_new_word():
    assert storyline(["Annabel was in a hut.", "Annabel had a hut."]) == ["annabel", "hut"]


def test_every_sentence_gets_a_keyword():
    assert storyline(["It was nothing.", "...", "Zoë!"]) == ["nothing", "...", "zoë"]
