"""The default algorithm for a user's function."""

import math

import numpy as np

from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.experience.terms import KnownTerms
from solver.functions.archive import bits_of, point_of
from solver.functions.models import ModelSolver
from solver.functions.planner import Planner
from solver.problems.problem import AnyProblem
from solver.problems.walsh import Expected, Terms
from solver.search.optimiser import Task

MAX_VARIABLES = 20_000
# Remembered solutions that are called first: older ones seldom beat the latest three.
_MOST_STARTS = 3


def refusal(problem: AnyProblem) -> str | None:
    cause = f"surrogate takes at most {MAX_VARIABLES:,} variables; try anneal or ils"
    return cause if problem.size > MAX_VARIABLES else None


def planner_for(task: Task) -> Planner:
    problem = task.function
    known = task.experience(KnownTerms)
    expected = known.expected(problem) if known else None
    if len(problem.subsets) and not (expected and expected.terms.is_measured):
        expected = Expected.within(problem.subsets, problem.size) or expected
    # Remembered terms say all that the split counts do, and more.
    solver = ModelSolver(None if known else task.bias, task.settings, task.should_stop)
    starts = [point_of(start.solution.astype(np.uint8)) for start in task.starts[:_MOST_STARTS]]
    planner = Planner(problem.size, task.settings.seed, problem.noisy, starts, expected, solver)
    planner.strategy.budget = task.settings.max_calls or math.inf
    return planner


def leader_of(planner: Planner) -> tuple[np.ndarray, float] | None:
    archive = planner.archive
    has_one = archive.best_fitness > -math.inf
    return (bits_of(archive.best, archive.size), archive.best_fitness) if has_one else None


def findings_of(planner: Planner) -> Findings:
    """What the search has found out so far. Ask on its own thread; asking changes nothing."""
    terms = planner.strategy.terms()
    return {} if terms is None else {"terms": terms.arrays()}


def splits_of(terms: Terms) -> SplitCounts:
    """The terms as one network: of two that interact, the later variable tests the earlier."""
    pairs = np.array(sorted(terms.pairs()), np.int64).reshape(-1, 2)
    return SplitCounts.of_models([(pairs[:, 1], pairs[:, 0])], terms.size)
