"""Expected running time (ERT), in calls or in seconds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Descent(NamedTuple):
    """A run that, having spent `costs[i]`, was `gaps[i]` from its goal, and spent `length` in all.

    Costs never fall, and gaps never rise.
    """

    costs: np.ndarray
    gaps: np.ndarray
    length: float

    def until(self, targets: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """What it spent until it came within each target or ended, and whether it came."""
        first_hit = np.searchsorted(-self.gaps, np.negative(targets))
        return np.append(self.costs, self.length)[first_hit], first_hit < len(self.gaps)


def expected_costs(runs: Iterable[Descent], targets: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Each target's ERT and successes. ERT is what all runs spent on it, per success."""
    spent, successes = np.zeros(np.shape(targets)), np.zeros(np.shape(targets), int)
    for run in runs:
        cost, reached = run.until(targets)
        spent += cost
        successes += reached
    return np.where(successes, spent / np.maximum(successes, 1), np.inf), successes
