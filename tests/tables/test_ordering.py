import random

import pytest

from solver.tables.ordering import natural_order


@pytest.mark.parametrize(
    "line",
    [
        "low, moderate, high, very high",
        "tiny, small, large, huge",
        "none, very low, Low, medium, medium-high, HIGH, extreme",
        "strongly disagree, disagree, neutral, somewhat agree, agree, strongly agree",
        "very poor, poor, good, very good, excellent",
        "XS, S, M, L, XL",
        "LC, NT, VU, EN, CR",
        "stage 2, stage 9, stage 10",
        "no, yes",
    ],
)
def test_graded_words_get_their_order(line):
    words = line.split(", ")
    assert natural_order(random.Random(0).sample(words, len(words))) == words


@pytest.mark.parametrize(
    "line", ["red, green", "low, high, purple", "small, hot", "large, big", "M, L", "5 kg, 20 g"]
)
def test_no_order_is_made_up(line):
    assert natural_order(line.split(", ")) is None
