"""What the methods on one formula share: its best solution, and a bound below its cost."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from solver.constrained.formula import Formula

_NANOSECONDS_A_READ = 8


class Bounds:
    def __init__(self, formula: Formula, seed: int, should_stop: Callable[[], bool]) -> None:
        self.formula, self.seed, self.should_stop = formula, seed, should_stop
        # Never changed in place. Before any is valid, the one that breaks least.
        self.best = np.zeros(formula.size, np.uint8)
        self.violations: float = math.inf
        self.method = ""
        # Exact whole numbers. No valid solution is known while `upper` is infinite, and none
        # exists once `lower` is.
        self.lower: float = 0
        self.upper: float = math.inf
        self.flips = 0
        # The work of checking offers, since it was last collected.
        self.work = 0
        # Long enough that checking and publishing a step's solution is a small part of it.
        self.step_nanoseconds = min(max(3e6, 150.0 * formula.length), 1e8)

    @property
    def is_closed(self) -> bool:
        return self.lower >= self.upper

    def offer(self, bits: np.ndarray, method: str) -> None:
        """Check a solution exactly, and keep it if it is the best."""
        self.work += 50_000 + _NANOSECONDS_A_READ * self.formula.length
        violations = self.formula.violations(bits)
        cost = math.inf if violations else self.formula.cost(bits)
        if (violations, cost) < (self.violations, self.upper):
            self.best, self.violations, self.upper = bits.astype(np.uint8), violations, cost
            self.method = method

    def close(self) -> None:
        """No valid solution is better than the best one."""
        self.lower = self.upper


# Yields the work of each short step, in nanoseconds estimated from counts.
Steps = Iterator[float]
