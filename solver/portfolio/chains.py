"""What the annealing schedule asks of a Metropolis chain."""

from typing import Protocol

import numpy as np

NOISE_LENGTH = 8192
# A flip is taken if its gain exceeds the temperature times an entry drawn from here: evenly spaced
# values of log(u). The small shift refuses a few ties, which in a fixed order could go in circles.
NOISE = np.log((np.random.default_rng(0).permutation(NOISE_LENGTH) + 0.5) / NOISE_LENGTH) + 0.05


def sweeps_in_a_step(nanoseconds: int) -> int:
    """From a fixed estimate of a sweep's time, so that runs repeat.

    A step aims at a millisecond, but also evaluates afresh, which must not outweigh its sweeps.
    """
    return max(10**6 // nanoseconds, min(16, 10**8 // nanoseconds), 1)


class Chain(Protocol):
    # How many solutions are annealed side by side.
    width: int
    sweeps_a_step: int
    # The best that the last call of `sweep` saw.
    best_solution: np.ndarray
    best_fitness: float
    mean_fitness: float

    def solutions(self) -> np.ndarray:
        """The current solutions (width, variables), best first."""

    def barriers(self) -> np.ndarray:
        """After a quench, what each flip would lose, with hard clauses left out."""

    def restart(self, hot: float) -> None:
        """Begin again from random solutions."""

    def sweep(self, temperatures: np.ndarray) -> int:
        """Offer every variable a flip at each temperature; return how many flips were offered."""
