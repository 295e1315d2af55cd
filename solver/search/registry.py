"""Finding the optimiser that settings name, and having its kernels ready."""

import functools
import math
import pkgutil
import threading

import numpy as np

from solver.experience.bias import Bias, Experience, Scheme, learn_bias
from solver.problems.problem import AnyProblem, Clauses, Problem, Tables
from solver.runtime.progress import Progress
from solver.search.optimiser import Optimiser, Task
from solver.search.settings import Settings

# Imported on use, so that a run loads only its own kernels.
_OPTIMISERS = {
    "hboa": "solver.hboa.optimisers:hboa_for",
    "anneal": "solver.portfolio.anneal:Annealing",
    "ils": "solver.portfolio.ils:IteratedLocalSearch",
    "exact": "solver.portfolio.exact:Exact",
}
_REHEARSAL_STEPS = 3
_REHEARSAL_POPULATION = 64
_rehearsing = threading.Lock()


def optimiser_for(task: Task) -> Optimiser:
    optimiser: Optimiser = pkgutil.resolve_name(_OPTIMISERS[task.settings.algorithm])(task)
    return optimiser


def warm_up(algorithm: str = "hboa") -> None:
    """Compile or load an algorithm's kernels now, so that its first run starts at once."""
    with _rehearsing:
        for is_quadratic in (True, False):
            _rehearse(algorithm, None, is_quadratic)
        if algorithm == "hboa":
            _rehearse(algorithm, _REHEARSAL_POPULATION, False)
            _rehearse_bias("distance")


def prepare(problem: AnyProblem, settings: Settings, bias: Bias | None) -> None:
    """Do a small run like this one, so that imports and first calls are not counted as its time."""
    is_quadratic = (
        isinstance(problem, Problem)
        and not len(problem.clauses)
        and bool(problem.tables.orders.max(initial=0) <= 2)
    )
    population = _REHEARSAL_POPULATION if settings.population else None
    with _rehearsing:
        _rehearse(settings.algorithm, population, is_quadratic)
        if bias or settings.max_distance:
            _rehearse_bias(
                "weighted" if bias and bias.scheme.categories == "weighted" else "distance"
            )


@functools.cache
def _rehearse(algorithm: str, population: int | None, is_quadratic: bool) -> Optimiser:
    return _run_briefly(_ring(is_quadratic), Settings(algorithm=algorithm, population=population))


@functools.cache
def _rehearse_bias(categories: str) -> None:
    rehearsal = _rehearse("hboa", None, False)
    problem, splits = rehearsal.task.problem, rehearsal.splits()
    bias = learn_bias([Experience(problem, splits)] if splits else [], Scheme(categories))
    _run_briefly(problem, Settings(kappa=1), bias)


def _run_briefly(problem: AnyProblem, settings: Settings, bias: Bias | None = None) -> Optimiser:
    optimiser = optimiser_for(Task(problem, settings, bias, Progress(), math.inf))
    for _ in range(_REHEARSAL_STEPS):
        if not (optimiser.finished or optimiser.proved):
            optimiser.step()
    optimiser.splits()
    return optimiser


def _ring(is_quadratic: bool) -> Problem:
    """Rugged enough that a population stays diverse."""
    size = 48
    random = np.random.default_rng(0)
    scopes = (np.arange(size)[:, None] + np.arange(2 if is_quadratic else 6)) % size
    tables = Tables.of(
        zip(scopes.tolist(), random.random((size, 2 ** scopes.shape[1])).tolist(), strict=True)
    )
    clauses = Clauses.of([] if is_quadratic else [([1, -2, 3], None)])
    return Problem(size=size, tables=tables, clauses=clauses)
