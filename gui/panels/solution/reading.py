"""What the views of a solution are given to show, worked out in a job."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from solver.operations.answers import StoredAnswer
from solver.problems.explanation import Difference, Explanation
from solver.problems.problem import AnyProblem
from solver.search.result import Result

if TYPE_CHECKING:
    from solver.inspection.pictures import ProblemPicture


@dataclass(frozen=True, eq=False)
class ShownSolution:
    problem: AnyProblem
    result: Result
    picture: "ProblemPicture"
    # The answer that it is compared with.
    earlier: StoredAnswer | None

    def __post_init__(self) -> None:
        """These are lazy, and too slow for the GUI thread."""
        explanation = self.explanation
        _ = self.difference, explanation.flip_changes, explanation.flip_breaks, explanation.slacks
        _ = explanation.grids

    @cached_property
    def explanation(self) -> Explanation:
        return Explanation(self.problem, self.result.solution)

    @cached_property
    def difference(self) -> Difference | None:
        if self.earlier is None or not self.earlier.fits(self.problem):
            return None
        return self.explanation.since(self.earlier.problem, self.earlier.solution)

    @property
    def values(self) -> np.ndarray:
        return self.explanation.values

    @cached_property
    def is_changed(self) -> np.ndarray:
        """Whether each variable has moved, or is new."""
        changed = np.zeros(len(self.values), np.bool_)
        if self.difference:
            changed[self.difference.changed] = changed[self.difference.added] = True
        return changed
