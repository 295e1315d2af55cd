"""How much each variable and each term matters, whether that is known or estimated."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

# The heaviest terms that are listed.
MOST_TERMS = 2000


class Term(NamedTuple):
    variables: tuple[int, ...]
    words: str
    # What it adds to the value where it is 1, in the problem's units.
    weight: float
    # Of the model's variance.
    share: float


class Accuracy(NamedTuple):
    """Of a model on calls that it was not fitted to."""

    # The share of squared error that it removes from the better of the mean and the nearest call.
    explained: float
    typical_error: float
    calls: int


@dataclass(frozen=True, eq=False)
class Effects:
    """Variance is over solutions drawn evenly; a term's is split equally among its variables."""

    # In any unit.
    variances: np.ndarray
    # What setting a bit to 1 adds to the mean value.
    slopes: np.ndarray
    terms: list[Term]
    # For each variable that is no bit: some of its values, and what each adds to the mean value.
    curves: Mapping[int, tuple[list[Any], np.ndarray]] = field(default_factory=dict)
    is_exact: bool = True
    accuracy: Accuracy | None = None
    # Where it is set, worse values than this counted as this.
    cap: float | None = None
    # The variables whose own effect the calls do not pin down.
    unsure: Collection[int] = ()

    @classmethod
    def unknown(cls, size: int) -> "Effects":
        return cls(np.zeros(size), np.zeros(size), [], is_exact=False)

    @property
    def importance(self) -> np.ndarray:
        return self.variances / (float(self.variances.sum()) or 1)

    def words(self, variable: int) -> str:
        """From the value at which the objective is lowest on average to where it is highest."""
        values, changes = self.curve(variable)
        if not np.ptp(changes):
            return "none alone"
        ends = (values[changes.argmin()], values[changes.argmax()])
        low, high = (f"{end:.4g}" if isinstance(end, float) else str(end) for end in ends)
        doubt = "unsure: " * (variable in self.unsure)
        return f"{doubt}{np.ptp(changes):.3g} higher at {high} than at {low}"

    def curve(self, variable: int) -> tuple[list[Any], np.ndarray]:
        return self.curves.get(variable) or ([0, 1], self.slopes[variable] * np.array([-0.5, 0.5]))
