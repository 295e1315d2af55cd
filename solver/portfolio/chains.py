"""Annealing schedules, and what they ask of a Metropolis chain."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

NOISE_LENGTH = 8192
# A flip is taken if its gain exceeds the temperature times an entry drawn from here: evenly spaced
# values of log(u). The small shift refuses a few ties, which in a fixed order could go in circles.
NOISE = np.log((np.random.default_rng(0).permutation(NOISE_LENGTH) + 0.5) / NOISE_LENGTH) + 0.05
# The first temperature, as a share of the typical barrier: enough to melt a local optimum.
_HOT = 0.2
# The last, as a share of the low barriers, which then hold.
_COLD = 0.1
# The sweeps of a first anneal, which already solve most small instances.
FIRST_SWEEPS = 32
# The sweeps at temperature 0 that bring a chain to a local optimum.
QUENCH_SWEEPS = 3
# A step's nanoseconds, so that plots and limits stay prompt.
_STEP_WORK = 1e6
# A step still has these sweeps, to outweigh evaluating afresh, if they take at most so many ns.
_LEAST_SWEEPS = 48
_MOST_STEP_WORK = 1e8


def temperature_range(barriers: np.ndarray, tolerance: float) -> tuple[float, float]:
    """Hot enough to climb the usual barrier of a local optimum, and too cold for the low ones."""
    barriers = np.sort(barriers[barriers > max(tolerance, 1e-12 * barriers.max(initial=0))])
    if len(barriers) == 0:
        return _HOT, _COLD
    typical = barriers[-1] * np.sqrt(np.square(barriers / barriers[-1]).mean())
    return _HOT * float(typical), _COLD * float(barriers[len(barriers) // 10])


def cooling(hot: float, cold: float, sweeps: int, at_once: int) -> Iterator[np.ndarray]:
    """One anneal's temperatures, a step's worth at a time, ending in a quench."""
    end = sweeps + QUENCH_SWEEPS
    for start in range(0, end, at_once):
        elapsed = np.arange(start, min(start + at_once, end)) / sweeps
        yield np.where(elapsed < 1, hot * (cold / hot) ** elapsed, 0)


def sweeps_in_a_step(sweep_work: float) -> int:
    return int(max(_STEP_WORK / sweep_work, min(_LEAST_SWEEPS, _MOST_STEP_WORK / sweep_work), 1))


class Chain(Protocol):
    # How many solutions are annealed side by side.
    width: int
    # In nominal nanoseconds.
    sweep_work: float
    # The best that the last call of `sweep` saw.
    best_solution: np.ndarray
    best_fitness: float
    mean_fitness: float

    def solutions(self) -> np.ndarray:
        """The current solutions (width, variables), best first."""

    def barriers(self) -> np.ndarray:
        """After a quench, what each flip would lose, with hard clauses left out."""

    def restart(self, hot: float, start: np.ndarray | None = None) -> None:
        """Begin again, from a given solution or from random ones."""

    def resample(self) -> None:
        """Replace the solutions that have lately done worst by copies of the best."""

    def sweep(self, temperatures: np.ndarray) -> int:
        """Offer every variable a flip at each temperature; return how many flips were offered."""
