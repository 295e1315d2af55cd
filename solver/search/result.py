"""What a run shows while it goes, and what it leaves."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from solver.calling.ledger import CallSummary
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.search.settings import Settings

Ending = Literal[
    "target",
    "proved",
    "converged",
    "time limit",
    "generations",
    "stopped",
    "budget",
    "failures",
    "infeasible",
]
# A valid result is "proved" optimal, or "matches" the optimum that its instance states. That value
# is wrong if the result "beats" it, or "refutes" it by a proof that it is out of reach.
Claim = Literal["proved", "matches", "beats", "refutes", ""]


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


# A trace is an array of points with these fields.
_TYPES = ("<i8", "<i8", "<f8", "<f8", "<f8", "<i8", "<i8", "<U24")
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
    # Of the user's own variables, which in `solution` auxiliary ones may follow.
    names: Sequence[Hashable] = ()

    @property
    def proved(self) -> bool:
        return self.valid and self.ending == "proved"

    @property
    def valid(self) -> bool:
        return self.violations == 0

    @property
    def bits(self) -> str:
        """The solution as a 0/1 string, in the problem's variable order."""
        own = self.solution[: len(self.names) or None]
        return (own + ord("0")).astype(np.uint8).tobytes().decode()

    @property
    def values(self) -> dict[Hashable, int]:
        """The solution by name; variables without names are numbered as in their file."""
        return dict(zip(self.names, self.solution.tolist(), strict=False))

    @property
    def has_names(self) -> bool:
        return bool(self.names) and not isinstance(self.names, range)
