"""How advice does on held-out problems, with a candidate among its features."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import Feature
from fca.advisor.selector import learn, shortlist
from solver.runtime.progress import Progress

# Chance moves a small study's result most, so it is learned again until so many cases are scored.
SCORED_CASES = 200
MOST_REPEATS = 4
# The quantile of regrets past which they count alike, so that a few timeouts do not decide.
FAR_BEHIND = 0.75


class Trial:
    """Each case is judged by the trees that did not learn from it."""

    def __init__(self, cases: Cases, progress: Progress) -> None:
        self.cases, self._progress, self._selectors = cases, progress, []
        for seed in range(int(np.clip(SCORED_CASES // len(cases.groups), 1, MOST_REPEATS))):
            progress.check()
            self._selectors.append(learn(cases, seed))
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

    def error_of_gain(self, earlier: "Trial") -> float:
        return float((self.parts - earlier.parts).std() * np.sqrt(len(self.parts)))

    @cached_property
    def residuals(self) -> np.ndarray:
        """(problems, leading algorithms): how much worse each does than the features predict."""
        regrets = self.cases.regrets[:, shortlist(self.cases)]
        regrets = np.minimum(regrets, np.quantile(regrets[regrets > 0], FAR_BEHIND))
        regrets -= regrets.mean(axis=1, keepdims=True)
        expected = np.mean([each.held_out_means(regrets) for each in self._selectors], axis=0)
        return self.cases.group_means(regrets - expected)
