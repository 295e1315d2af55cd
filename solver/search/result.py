"""What a run shows while it goes, and what it leaves."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from solver.experience.splits import SplitCounts
from solver.search.settings import Settings

Ending = Literal["target", "proved", "converged", "time limit", "generations", "stopped"]


class Point(NamedTuple):
    """A run after one generation, in the problem's units; NaN where there is no valid value."""

    generation: int
    evaluations: int
    cpu_seconds: float
    best: float
    mean: float
    population: int


# A trace is an array of points with these fields.
TRACE = np.dtype(list(zip(Point._fields, ("<i8", "<i8", "<f8", "<f8", "<f8", "<i8"), strict=True)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    # As they were used: with the target and κ filled in.
    settings: Settings
    solution: np.ndarray
    # The solution's value; None if it breaks a hard clause.
    best: float | None
    violations: int
    # It met the target, or was proved optimal where there was no target.
    reached: bool
    # It was proved optimal, or equals the stated optimum.
    optimal: bool
    ending: Ending
    cpu_seconds: float
    evaluations: int
    hc_steps: int
    generations: int
    population: int
    # Every improvement, the last point, and a thinned sample of the rest.
    trace: np.ndarray
    splits: SplitCounts | None

    @property
    def valid(self) -> bool:
        return self.violations == 0

    @property
    def bits(self) -> str:
        """The solution as a 0/1 string, in the problem's variable order."""
        return (self.solution + ord("0")).astype(np.uint8).tobytes().decode()
