"""An example series: which of 40 products should a shop stock this week?

Some products sell better together, and some take each other's customers. Which ones do so stays
the same from week to week, but by how much drifts. The solver is told none of this: it only calls
a week's function with 40 bits, one for each product, and gets that week's profit.
"""

import numpy as np

PRODUCTS = 40
WEEKS = 6

_random = np.random.default_rng(1)
_pairs = _random.permutation(np.argwhere(np.tri(PRODUCTS, k=-1)))[:70]
_margins = _random.normal(0, 100, PRODUCTS) + _random.normal(0, 15, (WEEKS, PRODUCTS)).cumsum(0)
_effects = _random.normal(0, 150, 70) + _random.normal(0, 20, (WEEKS, 70)).cumsum(0)


def _profit(stocked: np.ndarray, week: int) -> float:
    together = stocked[_pairs[:, 0]] * stocked[_pairs[:, 1]]
    return float(_margins[week - 1].round() @ stocked + _effects[week - 1].round() @ together)


def week_1(stocked: np.ndarray) -> float:
    return _profit(stocked, 1)


def week_2(stocked: np.ndarray) -> float:
    return _profit(stocked, 2)


def week_3(stocked: np.ndarray) -> float:
    return _profit(stocked, 3)


def week_4(stocked: np.ndarray) -> float:
    return _profit(stocked, 4)


def week_5(stocked: np.ndarray) -> float:
    return _profit(stocked, 5)


def week_6(stocked: np.ndarray) -> float:
    return _profit(stocked, 6)
