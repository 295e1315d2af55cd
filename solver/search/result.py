"""What a run shows while it goes, and what it leaves."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from solver.calling.ledger import CallSummary
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.problems.space import Space, Value, bits_text
from solver.search.algorithms import method_name
from solver.search.scheduler import Contribution
from solver.search.settings import Settings

Ending = Literal[
    "target",
    "proved",
    "converged",
    "time limit",
    "generations",
    "gap",
    "stopped",
    "budget",
    "failures",
    "infeasible",
    # These two rest on HiGHS's floating point, and no exact method has confirmed them.
    "tolerance",
    "likely infeasible",
]
# A valid result is "proved" optimal, or "matches" the optimum that its instance states. That value
# is wrong if the result "beats" it, or "refutes" it by a proof that it is out of reach.
# With variables held, the most that can be said is that it is the best while they are "held".
Claim = Literal["proved", "tolerance", "matches", "beats", "refutes", "held", ""]

# A gain below this share of the value is rounding, and earns a method no credit.
_LAST_DIGITS = 1e-12


class Point(NamedTuple):
    """A run after one generation, in the problem's units; NaN where there is no valid value."""

    generation: int
    evaluations: int
    cpu_seconds: float
    best: float
    mean: float
    population: int
    # The hard clauses and constraints that the best solution breaks, and the method that found it.
    violations: int = 0
    method: str = ""
    # No solution is better than this.
    bound: float = math.nan


def gap_between(best: float | None, bound: float | None) -> float | None:
    """Their distance as a share of the best value; None where there is no such share."""
    if best is None or bound is None or math.isnan(best - bound):
        return None
    return abs(best - bound) / abs(best) if best else None if bound else 0.0


class Conflict(NamedTuple):
    """Constraints that cannot hold together; minimal if they can without any one of them."""

    names: Sequence[str] = ()
    is_minimal: bool = False


class Stage(NamedTuple):
    """After so many evaluations an optimiser took over, for this reason."""

    evaluations: int
    optimiser: str
    reason: str

    def __str__(self) -> str:
        return f"From call {self.evaluations + 1:,}: {method_name(self.optimiser)}. {self.reason}"


# A trace is an array of points with these fields.
_TYPES = ("<i8", "<i8", "<f8", "<f8", "<f8", "<i8", "<i8", "<U24", "<f8")
TRACE = np.dtype(list(zip(Point._fields, _TYPES, strict=True)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What `solve` returns: the best solution, what is known of it, and what it cost.

    Example:
        >>> result = solve(problem)
        >>> result.best, result.values, result.bits, result.proved, result.cpu_seconds
    """

    # As they were used: with the target and κ filled in.
    settings: Settings
    # A point of `space`, which auxiliary variables may follow.
    solution: np.ndarray
    # The solution's value; None if it breaks a hard clause.
    best: float | None
    violations: int
    # It met the target, or was proved optimal where there was no target.
    reached: bool
    # It was proved optimal, or equals the stated optimum; `claim` says which.
    optimal: bool
    claim: Claim = ""
    stated_optimum: float | None = None
    ending: Ending
    # Only if it is "infeasible": what cannot hold.
    cause: str = ""
    # The names of constraints that cannot hold together; `notes` says if fewer might do.
    conflict: Sequence[str] = ()
    cpu_seconds: float
    evaluations: int
    hc_steps: int
    generations: int
    population: int
    # Every improvement, the last point, and a thinned sample of the rest.
    trace: np.ndarray
    splits: SplitCounts | None
    findings: Findings = field(default_factory=dict)
    # Only for a function: its failed calls, and how many calls an earlier run had paid for.
    calls: CallSummary | None = None
    # The user's own variables; None where a stored result was read without them.
    space: Space | None = None
    # No solution is better than this. Short of a proof, it may rest on HiGHS's floating point.
    bound: float | None = None
    # What each method cost and gained; and where the advisor chose them, when and why.
    methods: Sequence[Contribution] = ()
    stages: Sequence[Stage] = ()
    # What the user should know, in sentences: that the function has changed, or is noisy.
    notes: Sequence[str] = ()
    # The values that were held. The bound and the ending are then about those solutions only.
    held: Mapping[str, Value] = field(default_factory=dict)

    @property
    def proved(self) -> bool:
        return self.valid and self.ending == "proved" and not self.held

    @property
    def gap(self) -> float | None:
        """How much better a solution could be, as a share of `best`."""
        return gap_between(self.best, self.bound)

    @property
    def valid(self) -> bool:
        return self.violations == 0

    @property
    def stopped(self) -> bool:
        return self.ending == "stopped"

    @property
    def point(self) -> np.ndarray:
        """The solution as an array of the user's own variables."""
        return self.space.whole_point(self.solution) if self.space else self.solution

    @property
    def is_binary(self) -> bool:
        return self.point.dtype == np.uint8

    @property
    def bits(self) -> str:
        """A solution of bits as a 0/1 string, in the problem's variable order; else empty."""
        return bits_text(self.point) if self.is_binary else ""

    @property
    def values(self) -> dict[Hashable, Any]:
        """The solution by name; variables without names are numbered as in their file."""
        return self.space.values(self.solution) if self.space else {}

    @property
    def has_names(self) -> bool:
        return bool(self.space and self.space.whole.names.given)

    @property
    def found_by(self) -> str:
        """The method that came to the best value, but for its last digits."""
        values = self.trace["best"][np.isfinite(self.trace["best"])]
        if not len(values):
            return self.settings.algorithm
        margin = _LAST_DIGITS * min(abs(values[0] - values[-1]), 1 + abs(values[-1]))
        arrival = (np.abs(self.trace["best"] - values[-1]) <= margin).argmax()
        return str(self.trace["method"][arrival]) or self.settings.algorithm

    @property
    def reused(self) -> int:
        """The evaluations that were read from a workspace, and so cost nothing."""
        return self.calls.reused if self.calls else 0

    @property
    def failures(self) -> int:
        """How many calls of a function raised, crashed or hung."""
        return len(self.calls.errors) if self.calls else 0
