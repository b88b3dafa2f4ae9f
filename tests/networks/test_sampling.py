import math
import random
from collections import Counter

import pytest

from hf_storygen import RequestError
from hf_storygen.networks.story.sampling import Settings, draws


def drawn(settings, rng):
    return draws([*map(math.log, [0.6, 0.3, 0.1]), -math.inf], list("abcd"), settings, rng)


@pytest.mark.parametrize(
    ("temperature", "top_p", "min_p", "shares"),
    [
        (1, 1, 0.2, {"a": 2 / 3, "b": 1 / 3}),
        (1, 1, 0, {"a": 0.6, "b": 0.3, "c": 0.1}),
        (1, 0.8, 0, {"a": 2 / 3, "b": 1 / 3}),
        (0.5, 1, 0, {"a": 36 / 46, "b": 9 / 46, "c": 1 / 46}),
        (0, 1, 0, {"a": 1}),
    ],
)
def test_first_draws_follow_temperature_and_cuts(temperature, top_p, min_p, shares):
    rng, settings = random.Random(0), Settings(temperature=temperature, top_p=top_p, min_p=min_p)
    counts = Counter(next(drawn(settings, rng)) for _ in range(10_000))
    assert {name: count / 10_000 for name, count in counts.items()} == pytest.approx(shares, abs=0.015)


def test_later_draws_reach_beyond_the_nucleus():
    assert list(drawn(Settings(top_p=0.1), random.Random(0))) == ["a", "b", "c"]


@pytest.mark.parametrize("setting", [{"temperature": -1}, {"temperature": math.nan}, {"top_p": 2}, {"candidates": 1.5}])
def test_bad_settings(setting):
    with pytest.raises(RequestError, match=next(iter(setting))):
        Settings(**setting)
