import pytest

from hf_storygen import RequestError
from hf_storygen.generation.requests import parse_request

_ = None


@pytest.mark.parametrize(
    ("fields", "keywords"),
    [
        ({}, (_, _, _, _, _)),
        ({"storyline": ["a"]}, ("a", _, _, _, _)),
        ({"storyline": ["a", "b", "c"]}, ("a", _, "b", _, "c")),
        ({"storyline": list("abcd")}, ("a", "b", "c", _, "d")),
        ({"storyline": list("abcdefg")}, tuple("abcdefg")),
        ({"storyline": ["a", _, " b  c "], "sentences": 3}, ("a", _, "b c")),
        ({"storyline": ["a", "b"], "begin": "One fell. Two rose."}, (_, _, "a", _, "b")),
        ({"storyline": ["ann", "b", _], "sentences": ["Ann's cat ran.", _, _]}, ("ann", "b", _)),
    ],
)
def test_keywords_are_laid_out_in_order(fields, keywords):
    assert parse_request(fields).keywords == keywords


def test_beginnings():
    assert parse_request({"sentences": ["A b.", "C d."]}).fixed == ("A b.", "C d.", _, _, _)
    assert parse_request({"sentences": ["A b.", _]}).fixed == ("A b.", _)
    assert len(parse_request({"begin": "It rained. " * 6}).fixed) == 7
    request = parse_request({"begin": "Mr. Oak’s  hat fell. And then"})
    assert (request.fixed[:2], request.unfinished) == (("Mr. Oak’s  hat fell.", _), "And then")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"storyline": ["a", " "]}, "keyword is empty"),
        ({"storyline": ["x" * 81]}, "too long.*80"),
        ({"storyline": ["a\0b"]}, "U\\+0000"),
        ({"storyline": [7]}, "must be text"),
        ({"storyline": "park wolf"}, "Give a list"),
        ({"storyline": ["a"] * 51}, "limit is 50"),
        ({"storyline": list("abc"), "sentences": 2}, "3 keywords do not fit"),
        ({"sentences": 0}, "1 to 50"),
        ({"ending": "tragic"}, "Unknown ending 'tragic'.*happy, sad, neutral"),
        ({"storyline": ["wolf", _], "sentences": ["Wolves ran.", _]}, "Sentence 1 .* lacks its keyword 'wolf'"),
        ({"storyline": ["hot dog"], "avoid": ["Dog"]}, "is to be avoided"),
        ({"begin": "A dog ran.", "avoid": "dog"}, "is to be avoided"),
        ({"begin": "It rained. It shone.", "sentences": 2}, "already has 2"),
        ({"begin": " "}, "beginning is empty"),
        ({"keywords": ["a"]}, "Unknown key 'keywords'"),
        (["a"], "must be an object"),
    ],
)
def test_bad_requests_name_their_fault(fields, message):
    with pytest.raises(RequestError, match=message):
        parse_request(fields)
