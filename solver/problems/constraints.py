"""Linear constraints on bits."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.names import Names
from solver.problems.rows import row_sums, starts_of
from solver.runtime.errors import InputError

if TYPE_CHECKING:
    from solver.problems.problem import Clauses

# Files print coefficients such as a third to about ten digits.
_PRINTED_PRECISION = 1e-9
# What floats lose when a tool moves a constant to a large bound: a few of its last digits, but
# never more than solvers forgive.
_SHIFT_ERROR = 4 * np.finfo(float).eps
_LARGEST_SHIFT_ERROR = 1e-6


def nearly_whole(bounds: np.ndarray) -> np.ndarray:
    """Bounds on whole numbers. One like 2.9999999999999996, from 4.1 − 1.1 in floats, means 3."""
    whole = np.rint(bounds)
    allowed = _PRINTED_PRECISION + (_SHIFT_ERROR * np.abs(bounds)).clip(max=_LARGEST_SHIFT_ERROR)
    return np.where(np.isclose(bounds, whole, rtol=0, atol=allowed), whole, bounds)


@dataclass(frozen=True, eq=False)
class Constraints:
    """Row r holds if `lower[r] <= Σ coefficient · bit <= upper[r]`, within `tolerances[r]`.

    Its terms are `[starts[r]:starts[r + 1]]`, with no variable twice. A row may be empty.
    Where its coefficients are whole, its tolerance is spent on the bounds, by `nearly_whole`.
    """

    starts: np.ndarray  # int64 (rows + 1)
    variables: np.ndarray  # int32
    coefficients: np.ndarray  # float64, beside `variables`
    lower: np.ndarray  # float64 (rows), -inf for none
    upper: np.ndarray  # float64 (rows), inf for none
    # Numbered from 1 if none are given.
    names: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", Names.of(self.names or range(1, 1), len(self), "rows"))
        for bad, cause in (
            (np.isnan(self.lower) | np.isnan(self.upper), "a bound must be a number"),
            (~(self._magnitudes < EXACT_BELOW), "its coefficients must add up to less than 2^53"),
        ):
            if bad.any():
                raise InputError(cause, place=f"constraint {self.names[int(bad.argmax())]}")
        for side, bounds in (("lower", self.lower), ("upper", self.upper)):
            object.__setattr__(self, side, np.where(self._is_whole, nearly_whole(bounds), bounds))

    @classmethod
    def of(
        cls,
        rows: Iterable[tuple[Mapping[int, float], float | None, float | None]] = (),
        names: Sequence[str] = (),
    ) -> "Constraints":
        """From ({variable: coefficient}, lower, upper); variables count from 0, None is open."""
        rows = list(rows)
        return cls(
            starts_of([len(terms) for terms, _, _ in rows]),
            np.fromiter(chain.from_iterable(terms for terms, _, _ in rows), np.int32),
            np.fromiter(chain.from_iterable(terms.values() for terms, _, _ in rows), np.float64),
            np.array([-math.inf if low is None else low for _, low, _ in rows], np.float64),
            np.array([math.inf if high is None else high for _, _, high in rows], np.float64),
            names,
        )

    @classmethod
    def impossible(cls, names: Sequence[str]) -> "Constraints":
        """Rows that never hold. They stand for empty hard clauses, which `Clauses` cannot have."""
        return cls.of([({}, 1, None)] * len(names), names)

    def joined(self, other: "Constraints") -> "Constraints":
        return type(self)(
            np.append(self.starts, other.starts[1:] + self.starts[-1]),
            np.append(self.variables, other.variables),
            np.append(self.coefficients, other.coefficients),
            np.append(self.lower, other.lower),
            np.append(self.upper, other.upper),
            [*self.names, *other.names],
        )

    def with_clauses(self, clauses: "Clauses", kept: np.ndarray) -> "Constraints":
        """Unnamed: these rows, then for each kept clause the row that says the same."""
        lengths = np.diff(clauses.starts)
        entries = np.repeat(kept, lengths)
        negated = row_sums(clauses.starts, 1 - clauses.wanted)[kept]
        return type(self)(
            starts_of(np.append(np.diff(self.starts), lengths[kept])),
            np.append(self.variables, clauses.variables[entries]),
            np.append(self.coefficients, 2.0 * clauses.wanted[entries] - 1),
            np.append(self.lower, 1 - negated),
            np.append(self.upper, np.full(len(negated), np.inf)),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def _magnitudes(self) -> np.ndarray:
        return row_sums(self.starts, np.abs(self.coefficients))

    @cached_property
    def _is_whole(self) -> np.ndarray:
        return row_sums(self.starts, self.coefficients != np.rint(self.coefficients)) == 0

    @cached_property
    def tolerances(self) -> np.ndarray:
        """By how much each row may miss a bound: 0 where its coefficients are whole."""
        lengths = np.diff(self.starts)
        smallest = np.ones(len(self))
        np.minimum.at(smallest, np.repeat(np.arange(len(self)), lengths), np.abs(self.coefficients))
        rounding = np.finfo(float).eps * (2 + np.sqrt(lengths)) * self._magnitudes
        return ~self._is_whole * (rounding + _PRINTED_PRECISION * smallest)

    def activities(self, solution: np.ndarray) -> np.ndarray:
        """Each row's sum for a solution."""
        return row_sums(self.starts, self.coefficients * solution[self.variables])

    def slacks(self, solution: np.ndarray) -> np.ndarray:
        """How far each row is from its nearer bound: 0 if it is tight, below 0 if broken."""
        activities = self.activities(solution)
        slacks = np.minimum(activities - self.lower, self.upper - activities)
        return np.where(np.abs(slacks) <= self.tolerances, 0.0, slacks)

    def broken(self, solution: np.ndarray) -> np.ndarray:
        return self.slacks(solution) < 0
