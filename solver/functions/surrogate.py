"""The default algorithm for a user's function."""

import math
from dataclasses import replace

import numpy as np

from solver.experience.bias import Experience, learn_bias
from solver.experience.hierarchy import KnownHierarchy
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.experience.terms import KnownTerms
from solver.experience.variables import Variables
from solver.functions.archive import bits_of, point_of
from solver.functions.models import ModelSolver
from solver.functions.planner import Planner
from solver.problems.problem import AnyProblem
from solver.problems.walsh import Expected, Terms
from solver.search.optimiser import Task

MAX_VARIABLES = 20_000
# Remembered solutions that are called first: older ones seldom beat the latest three.
_MOST_STARTS = 3
# Remembered groups get the first calls only if they hold this share of the variables.
_LEAST_COVERAGE = 0.3


def refusal(problem: AnyProblem) -> str | None:
    cause = f"Surrogate takes at most {MAX_VARIABLES:,} variables; try Annealing or Local search"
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
    groups = task.experience(KnownHierarchy)
    remembered = groups.on(Variables.of(problem)) if groups else None
    # An exact model says all that groups do.
    if remembered and (remembered.coverage < _LEAST_COVERAGE or (known and known.is_exact)):
        remembered = None
    seed = task.settings.seed
    planner = Planner(
        problem.size, seed, problem.noisy, starts, expected, solver, remembered, task.paid.favours
    )
    planner.strategy.budget = task.settings.max_calls or math.inf
    return planner


def leader_of(planner: Planner) -> tuple[np.ndarray, float] | None:
    archive = planner.archive
    has_one = archive.best_fitness > -math.inf
    return (bits_of(archive.best, archive.size), archive.best_fitness) if has_one else None


def findings_of(planner: Planner) -> Findings:
    """What the search has found out so far. Ask on its own thread; asking changes nothing."""
    found = {"terms": planner.strategy.terms(), "hierarchy": planner.strategy.hierarchy()}
    return {name: model.arrays() for name, model in found.items() if model is not None}


def with_found_structure(task: Task, planner: Planner | None) -> Task:
    """For an algorithm that needs distances between variables: by the groups, or the terms."""
    problem = task.function
    hierarchy = planner.strategy.hierarchy() if planner else None
    if not (hierarchy and task.experience(KnownHierarchy)):
        terms = planner.strategy.terms() if planner else None
        subsets = list(terms.subsets()) if terms else []
        return replace(task, problem=replace(problem, subsets=subsets or [[0]]))
    distances = hierarchy.distances()
    problem = replace(problem, distances=distances)
    # The groups as one network: each variable tests the nearest of those before it.
    trees = np.arange(1, problem.size)
    nearest = np.array([distances[tree, :tree].argmin() for tree in trees])
    bias = learn_bias(
        [Experience(problem, SplitCounts.of_models([(trees, nearest)], problem.size))]
    )
    kappa = task.settings.kappa or bias.splits.default_kappa(task.settings.is_paper)
    return replace(task, problem=problem, bias=bias, settings=replace(task.settings, kappa=kappa))


def splits_of(terms: Terms) -> SplitCounts:
    """The terms as one network: of two that interact, the later variable tests the earlier."""
    pairs = np.array(sorted(terms.pairs()), np.int64).reshape(-1, 2)
    return SplitCounts.of_models([(pairs[:, 1], pairs[:, 0])], terms.size)
