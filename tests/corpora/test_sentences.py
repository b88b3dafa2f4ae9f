import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_storygen.corpora.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Smith paid 3.50 for tea.", "Dr. J. K. Lee did not."],
        ['"Stop. Wait!" he said.', 'She said, "No. Never."', "Then she left."],
        ["“Go. Now,” said Ann.", "Bo’s dog  stayed."],
        ["The goat stared at me.", "I drew it for my class in art.", "It was OK.", "Nobody laughed."],
        ['She said, "Look at me. I can fly."', "She could not."],
        ["ann went home.", "she slept."],
        ["A line may be\nwrapped.", "It stays one sentence"],
    ],
)
def test_sentences_come_back_as_written(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@settings(derandomize=True, max_examples=300)
@given(st.text() | st.text("aB.!?\"' \n“”é"))
def test_no_text_is_lost(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
