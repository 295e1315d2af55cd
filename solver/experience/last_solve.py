"""How the latest linear model was solved: its LP's basis, and whether the run closed its gap."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from solver.experience.kind import ExperienceKind
from solver.experience.variables import Variables
from solver.problems.problem import AnyProblem

# As HiGHS numbers the places of a column or row in a basis.
AT_LOWER, BASIC, _PLACES = 0, 1, "01234"


class _Places(NamedTuple):
    owners: Variables
    digits: str

    @classmethod
    def of(cls, owners: Variables, places: np.ndarray) -> "_Places":
        return cls(owners, "".join(map(str, places[: owners.size].tolist())))

    def moved_to(self, owners: Variables, count: int, if_new: int) -> list[int]:
        known = [*map(int, self.digits), if_new]
        places = [known[at] for at in self.owners.places_of(owners).tolist()]
        return places + [if_new] * (count - len(places))


def _rows_of(problem: AnyProblem) -> Variables:
    rows = problem.known_terms.constraints
    return Variables(len(rows), tuple(rows.names))


@dataclass(frozen=True, eq=False)
class LastSolve(ExperienceKind):
    stands_alone = False

    columns: _Places
    rows: _Places
    was_closed: bool
    # The nanoseconds that the LP takes without a basis, and whether one has failed to save much.
    cold_work: float
    is_vain: bool

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        for run in reversed(runs):
            if (found := run.findings.get("basis")) and (rows := _rows_of(run.problem)).size:
                columns = _Places.of(Variables.of(run.problem), found["columns"])
                is_closed, (work, is_vain) = bool(found["closed"][0]), found["effort"]
                places = columns, _Places.of(rows, found["rows"])
                return cls(*places, is_closed, float(work), bool(is_vain))
        return None

    def merged(self, later: Self) -> Self:
        return later

    def refusal(self, problem: AnyProblem) -> str | None:
        fits = self.columns.owners.resembles(Variables.of(problem))
        fits = fits and self.rows.owners.resembles(_rows_of(problem))
        return None if fits else "its LP is of another model"

    def basis(self, problem: AnyProblem, rows: int, columns: int) -> tuple[list[int], list[int]]:
        """For an LP whose first rows and columns are the problem's. It may need mending."""
        return (
            self.rows.moved_to(_rows_of(problem), rows, BASIC),
            self.columns.moved_to(Variables.of(problem), columns, AT_LOWER),
        )

    def describe(self) -> str:
        return "a warm start for the LP"

    def to_dict(self) -> dict[str, Any]:
        sides = [[side.owners.to_json(), side.digits] for side in (self.columns, self.rows)]
        return {"basis": sides, "closed": self.was_closed, "effort": [self.cold_work, self.is_vain]}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        columns, rows = (_Places(Variables.from_json(own), text) for own, text in data["basis"])
        for owners, digits in (columns, rows):
            if len(digits) != owners.size or digits.strip(_PLACES):
                raise ValueError("a basis does not fit its model")
        work, is_vain = data["effort"]
        if not 0 <= work < math.inf:
            raise ValueError("an LP's work is out of range")
        return cls(columns, rows, bool(data["closed"]), float(work), bool(is_vain))
