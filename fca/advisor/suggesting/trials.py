"""How advice does on held-out problems, with a candidate among its features."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import Feature
from fca.advisor.selector import exceeds, learn, shortlist
from fca.advisor.suggesting.neighbours import Neighbours
from solver.runtime.progress import Progress

# Chance moves a small study's result most, so it is learned again until so many cases are scored.
SCORED_CASES = 200
MOST_REPEATS = 4
# The quantile of regrets past which they count alike, so that a few timeouts do not decide.
FAR_BEHIND = 0.75
# A gain is clear from this many standard errors, and this share of the gap.
CLEAR_ERRORS = 2
CLEAR_GAIN = 0.05


class Trial:
    """Each case is judged by the trees that did not learn from it."""

    def __init__(self, cases: Cases, progress: Progress, first_seed: int = 0) -> None:
        self.cases, self._progress, self._selectors = cases, progress, []
        for seed in range(int(np.clip(SCORED_CASES // len(cases.groups), 1, MOST_REPEATS))):
            progress.check()
            self._selectors.append(learn(cases, first_seed + seed))
        rows = np.arange(len(cases.groups))
        advised = np.mean([cases.filled[rows, s.held_out_choices] for s in self._selectors], axis=0)
        saved = cases.filled[:, cases.single_best] - advised
        # Each problem's part of the gap closed.
        self.parts = np.bincount(cases.group_numbers, saved) / (cases.gap * len(rows))
        self.gap_closed = float(self.parts.sum())

    def adding(self, *added: tuple[Feature, np.ndarray]) -> "Trial":
        """With further features, each with its value for each problem."""
        cases = self.cases
        features = (*cases.features, *(feature for feature, _ in added))
        columns = (values[cases.group_numbers] for _, values in added)
        positions = np.column_stack([cases.positions, *columns])
        return Trial(replace(cases, features=features, positions=positions), self._progress)

    @cached_property
    def again(self) -> "Trial":
        """With other trees, whose luck played no part in choosing it."""
        return Trial(self.cases, self._progress, MOST_REPEATS)

    def gains_clearly(self, earlier: "Trial") -> bool:
        is_large = self.gap_closed - earlier.gap_closed > CLEAR_GAIN
        return is_large and bool(exceeds(self.parts - earlier.parts, CLEAR_ERRORS))

    def predicts_better(self, earlier: "Trial") -> bool:
        """Steadier evidence than the gap closed, which may rest on a few timeouts."""
        return bool(exceeds((earlier.residuals**2 - self.residuals**2).sum(axis=1), CLEAR_ERRORS))

    @cached_property
    def results(self) -> np.ndarray:
        """(cases, leading algorithms): how much worse each does than the others."""
        regrets = self.cases.regrets[:, shortlist(self.cases)]
        regrets = np.minimum(regrets, np.quantile(regrets[regrets > 0], FAR_BEHIND))
        return np.asarray(regrets - regrets.mean(axis=1, keepdims=True))

    @cached_property
    def residuals(self) -> np.ndarray:
        """(problems, leading algorithms): the results less what the features predict."""
        return self.cases.group_means(self.results - self._weights @ self.results)

    def neighbours(self) -> Neighbours:
        means = self.cases.group_means
        return Neighbours(means(means(self._weights).T).T, means(self.results))

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.asarray(np.mean([each.held_out_weights() for each in self._selectors], axis=0))
