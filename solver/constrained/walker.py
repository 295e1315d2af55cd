"""What the two weighting searches share: restarts, and reporting what they find."""

import numpy as np

from solver.constrained.assignment import (
    BEST_BROKEN,
    BEST_COST,
    COST,
    TIME,
    WORK,
    assignment_of,
    place,
)
from solver.constrained.bounds import Bounds
from solver.runtime.random import random_state
from solver.search import costs

# The median soft weight. None counts for more than this many medians.
_MEDIAN_WEIGHT = 2**20
# A walk has stalled after this many steps without a gain, about 0.1 s,
_LEAST_PATIENCE = 30
# plus this many times the steps that its last gain took.
_PATIENCE = 3


class Walker:
    def __init__(self, bounds: Bounds, method: str) -> None:
        self.bounds, self.method = bounds, method
        self.state = state = assignment_of(bounds.formula)
        self.random = random_state(bounds.seed)
        self.budget = int(bounds.step_nanoseconds / costs.WALK_READ)
        self.base_weights = state.weights.copy()
        # The emphasis at which a mean soft clause counts as much as a hard one does at first.
        self.unit = 1.0
        if len(soft := state.costs[state.hard_count :]):
            ratios = (soft / np.median(soft)).clip(max=_MEDIAN_WEIGHT)
            self.base_weights[state.hard_count :] = np.ceil(ratios * _MEDIAN_WEIGHT)
            self.unit = float(1 / self.base_weights[state.hard_count :].mean())
        # The walk's costs are the formula's, less the low bits of very large ones.
        total = int(bounds.formula.prices.sum() + bounds.formula.weights.sum())
        self._cost_unit = total // max(1, int(soft.sum()))
        self._steps = self._gained_at = self._restarts = self._flips = 0
        self._record = (0, 0)

    @property
    def has_stalled(self) -> bool:
        return self._steps > _LEAST_PATIENCE + self._restarts + (1 + _PATIENCE) * self._gained_at

    def restart(self, emphasis: float) -> float:
        """Begin again from the best solution with fresh weights, and return the work."""
        state = self.state
        state.bits[:], state.weights[:] = self.bounds.best, self.base_weights
        state.emphasis[0] = emphasis * self.unit
        place(state)
        self._steps = self._gained_at = 0
        self._restarts += 1
        self._record = self._standing()
        return costs.WALK_RESTART_ENTRY * self.bounds.formula.length

    def count_as_broken(self, rows: int) -> None:
        self.state.counters[BEST_BROKEN] += rows
        self._record = self._standing()

    def report(self) -> float:
        """Offer what the last step gained, and return its work."""
        counters = self.state.counters
        self._steps += 1
        if self._standing() < self._record:
            self._record, self._gained_at = self._standing(), self._steps
            self.bounds.offer(self.state.best, self.method)
        self.bounds.flips += int(counters[TIME]) - self._flips
        self._flips = int(counters[TIME])
        work, counters[WORK] = costs.WALK_READ * int(counters[WORK]), 0
        return work

    def note_visit(self) -> None:
        """Pass on the current solution, which is valid."""
        cost = int(self.state.counters[COST]) * self._cost_unit
        self.bounds.visited.append((self.state.bits.copy(), cost))

    def _standing(self) -> tuple[int, int]:
        return self.state.counters[BEST_BROKEN], self.state.counters[BEST_COST]
