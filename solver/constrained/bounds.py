"""What the methods on one formula share: its best solution, and a bound below its cost."""

import math
from collections.abc import Callable

import numpy as np

from solver.constrained.covers.graph import ConflictGraph
from solver.constrained.formula import Formula
from solver.search import costs

# A step's nanoseconds for each entry of the formula, so that checking and publishing its solution
# is a small part of it; but no fewer in all than the first bound, and no more than the second.
_STEP_AN_ENTRY = 150.0
_STEP_BOUNDS = (3e6, 1e8)


class Bounds:
    def __init__(
        self,
        formula: Formula,
        seed: int,
        should_stop: Callable[[], bool],
        graph: ConflictGraph | None = None,
    ) -> None:
        self.formula, self.seed, self.should_stop = formula, seed, should_stop
        self._graph = graph
        # Never changed in place. Before any is valid, the one that breaks least.
        self.best = np.zeros(formula.size, np.uint8)
        self.violations: float = math.inf
        self.method = ""
        # Exact whole numbers. No valid solution is known while `upper` is infinite, and none
        # exists once `lower` is.
        self.lower: float = 0
        self.upper: float = math.inf
        # What HiGHS takes for a lower bound. A solution that costs less shows it to be wrong.
        self.estimate = -math.inf
        # The share of its tree that HiGHS has closed.
        self.explored = 0.0
        # Valid solutions that a walk has passed through, with their rough costs, until collected.
        self.visited: list[tuple[np.ndarray, int]] = []
        self.flips = 0
        self._work = 0
        self.step_nanoseconds = float(np.clip(_STEP_AN_ENTRY * formula.length, *_STEP_BOUNDS))

    @property
    def graph(self) -> ConflictGraph:
        """For the methods that take only a formula which is an independent set."""
        assert self._graph
        return self._graph

    @property
    def is_closed(self) -> bool:
        return self.lower >= self.upper

    @property
    def is_claimed(self) -> bool:
        """HiGHS holds that no valid solution is better than the best one."""
        return self.estimate == self.upper

    @property
    def likely_lower(self) -> float:
        """The bound to judge progress by: HiGHS's, until that is in need of a proof, or wrong."""
        return max(self.lower, self.estimate) if self.estimate < self.upper else self.lower

    def offer(self, bits: np.ndarray, method: str) -> None:
        """Check a solution exactly, and keep it if it is the best."""
        self._work += costs.FORMULA_CHECK + costs.FORMULA_CHECK_READ * self.formula.length
        violations = self.formula.violations(bits)
        cost = math.inf if violations else self.formula.cost(bits)
        if (violations, cost) < (self.violations, self.upper):
            self.best, self.violations, self.upper = bits.astype(np.uint8), violations, cost
            self.method = method

    def take_work(self) -> float:
        """That of checking offers, since it was last asked."""
        work, self._work = self._work, 0
        return work

    def close(self) -> None:
        """No valid solution is better than the best one."""
        self.lower = self.upper
