"""An example series: which of a shop's 80 products should go upstairs this week?

Some pairs of products sell better on the same floor, and some apart. Which pairs matter stays the
same from week to week, but how much they do drifts. The solver is told none of this: it only calls
a week's function with 80 bits, one for each product, and gets that week's profit.
"""

import numpy as np

PRODUCTS, PAIRS, WEEKS = 80, 180, 6

_random = np.random.default_rng(1)
_first, _second = _random.permutation(np.argwhere(np.tri(PRODUCTS, k=-1)))[:PAIRS].T
_bonuses = _random.normal(0, 100, PAIRS) + _random.normal(0, 15, (WEEKS, PAIRS)).cumsum(axis=0)


def _profit(upstairs: np.ndarray, week: int) -> float:
    return float(_bonuses[week - 1].round() @ (upstairs[_first] == upstairs[_second]))


def week_1(upstairs: np.ndarray) -> float:
    return _profit(upstairs, 1)


def week_2(upstairs: np.ndarray) -> float:
    return _profit(upstairs, 2)


def week_3(upstairs: np.ndarray) -> float:
    return _profit(upstairs, 3)


def week_4(upstairs: np.ndarray) -> float:
    return _profit(upstairs, 4)


def week_5(upstairs: np.ndarray) -> float:
    return _profit(upstairs, 5)


def week_6(upstairs: np.ndarray) -> float:
    return _profit(upstairs, 6)
