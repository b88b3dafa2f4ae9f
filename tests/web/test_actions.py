"""A client can skip the page's own limits, so the server holds them too."""

import pytest

from hf_storygen import InputError, RequestError
from hf_storygen.web.actions import MAX_SENTENCES, Actions, Sheet


def sheet(count=2, keyword="kite", sentence="It rose.", locked=False):
    return Sheet.read(count, "sad", "0", *(each for each in (keyword, sentence, locked) for _ in range(MAX_SENTENCES)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sheet(count=9), "from 1 to 8"),
        (lambda: sheet(keyword="k" * 41), "Shorten it to 40"),
        (lambda: sheet(sentence="s" * 301), "Shorten it to 300"),
        (lambda: sheet(locked=True).request(), "Every sentence is locked"),
        (lambda: Actions.analyze(None, "word " * 2000), "Shorten it to 5,000"),
        (lambda: Actions.compare_storylines(None, "a " * 9, 0), "at most 8"),
        (lambda: Actions.compare_endings(None, " ", 0), "begin with"),
        (lambda: Actions.plot(None, "meet", 16, 0), "from 1 to 15"),
    ],
)
def test_inputs_are_bounded(call, message):
    with pytest.raises((InputError, RequestError), match=message):
        call()


def test_a_kept_sentence_outranks_its_keyword_and_the_ending():
    request = sheet().request(rewritten=0)
    assert (request["storyline"], request["sentences"], request["ending"]) == (["kite", None], [None, "It rose."], None)
