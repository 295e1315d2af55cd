"""Earlier answers: finding the last one, and carrying it over to a changed problem."""

from typing import NamedTuple

import numpy as np

from solver.experience.variables import Variables
from solver.problems.explanation import Difference, Explanation
from solver.problems.problem import AnyProblem
from solver.problems.space import Values, bits_text
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

# Of the latest runs, at most this many instances are loaded to see if their variables match.
MOST_INSTANCES_TRIED = 8
MOST_RUNS_SEARCHED = 500


class StoredAnswer(NamedTuple):
    """A run's solution, with the problem as it was then."""

    run_id: int | None
    problem: AnyProblem
    solution: np.ndarray
    # None if it was not valid.
    best: float | None

    def fits(self, problem: AnyProblem) -> bool:
        """Whether it is for a version of this problem, or for one on much the same variables."""
        is_alike = Variables.of(self.problem).resembles(Variables.of(problem))
        return is_alike or (
            self.problem.name == problem.name and len(self._on(problem).added) < problem.shown
        )

    def start_for(self, problem: AnyProblem) -> Values:
        """As `Settings.start` takes it. A new variable starts at 0, or midway."""
        space = problem.space
        if space.is_binary and self.problem.space.is_binary:
            return bits_text(self._on(problem).before.clip(0))
        return space.plain(space.nearest(self.problem.by_name(self.solution)))

    def _on(self, problem: AnyProblem) -> Difference:
        blank = problem.completed(problem.space.point({}))
        return Explanation(problem, blank).since(self.problem, self.solution)


def last_answer(
    workspace: Workspace, problem: AnyProblem, before: int | None = None
) -> StoredAnswer | None:
    """The latest valid answer to an instance of this name; failing that, on these named variables.

    Given `before`, only runs with a lower number count.
    """
    runs = workspace.runs
    rows = runs.find(RunFilter(status="finished", text=problem.name), limit=MOST_RUNS_SEARCHED)
    rows = [row for row in rows if row.instance == problem.name]
    if problem.variable_names.given:
        rows += runs.find(RunFilter(status="finished"), limit=MOST_RUNS_SEARCHED)
    tried: set[int] = set()
    for row in rows:
        is_earlier = before is None or row.id < before
        is_alike = problem.size / 2 <= row.size <= 2 * problem.size
        is_plain = row.best is not None and not row.held
        if is_earlier and is_alike and is_plain and row.instance_id not in tried:
            solution = runs.result(row.id).solution
            answer = StoredAnswer(row.id, runs.problem(row.id), solution, row.best)
            if answer.fits(problem):
                return answer
            tried.add(row.instance_id)
            if len(tried) == MOST_INSTANCES_TRIED:
                break
    return None
