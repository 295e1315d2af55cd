"""What the views of a solution are given to show, worked out in a job."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from solver.operations.answers import StoredAnswer
from solver.problems.problem import AnyProblem
from solver.search.result import Result

if TYPE_CHECKING:
    from solver.inspection.pictures import ProblemPicture


@dataclass(frozen=True, eq=False)
class ShownSolution:
    problem: AnyProblem
    result: Result
    picture: "ProblemPicture"
    # The answer that it is compared with, and that one's value for each variable; −1 for a new one.
    earlier: StoredAnswer | None
    before: np.ndarray | None

    @property
    def values(self) -> np.ndarray:
        return self.result.solution[: self.problem.shown]

    @cached_property
    def is_changed(self) -> np.ndarray:
        if self.before is None:
            return np.zeros(self.problem.shown, np.bool_)
        changed: np.ndarray = self.before != self.values
        return changed
