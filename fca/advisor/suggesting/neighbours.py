"""Which candidates tell look-alikes apart.

Of the problems that the known features cannot tell from one, do those that are near it in a
candidate have results more like its own? This finds what no single split shows: a candidate
that marks families of problems, or that matters only together with a known feature.
"""

import numpy as np

from fca.advisor.suggesting.screen import seldom_reached

LOOKALIKES = 15
# The difference in rank, from 0 to 1, at which two problems count 1/e as near.
NEARNESS = 0.1
# What a look-alike that is far away still counts for in a forecast.
LEAST_WEIGHT = 0.02
SHUFFLES = 500


class Neighbours:
    """`weights` (problems, problems) say how alike two are; `results` is (problems, any)."""

    def __init__(self, weights: np.ndarray, results: np.ndarray) -> None:
        self._random = np.random.default_rng(0)
        distances = 1e-9 * self._random.random(weights.shape) - weights
        np.fill_diagonal(distances, np.inf)
        count = min(LOOKALIKES, len(weights) - 1)
        self._others = np.argpartition(distances, count - 1, axis=1)[:, :count]
        self._results = results
        unlike = np.linalg.norm(results[:, None] - results[self._others], axis=2)
        self._likeness = (unlike.mean(axis=1, keepdims=True) - unlike).astype(np.float32)

    def agreement(self, values: np.ndarray) -> float:
        return float(np.vdot(self._nearness(values), self._likeness))

    def bar(self, count: int) -> float:
        """The agreement that one of `count` candidates would seldom reach by luck."""
        unknown = np.full(len(self._results), np.nan)
        return seldom_reached(np.array([self.agreement(unknown) for _ in range(SHUFFLES)]), count)

    def error(self, values: np.ndarray) -> float:
        """That of forecasting each problem's results from its look-alikes, the near ones most."""
        weights = self._nearness(values) + LEAST_WEIGHT
        weights /= weights.sum(axis=1, keepdims=True)
        forecast = np.einsum("pk,pka->pa", weights, self._results[self._others])
        return float(np.square(forecast - self._results).sum())

    def _nearness(self, values: np.ndarray) -> np.ndarray:
        """Ties and unknown values fall at random, so that luck is the same for every candidate."""
        turns, known = self._random.random(len(values)), ~np.isnan(values)
        order = np.flatnonzero(known)[np.lexsort((turns[known], values[known]))]
        turns[order] = np.sort(turns[known])
        ranks = turns.argsort().argsort().astype(np.float32) / len(values)
        return np.asarray(np.exp(-np.abs(ranks[:, None] - ranks[self._others]) / NEARNESS))
