"""Having an algorithm's kernels compiled or loaded before its time is counted."""

import functools
import math
import threading

import numpy as np

from solver.experience.bias import Bias, Experience, learn_bias
from solver.experience.categories import Scheme
from solver.problems.problem import AnyProblem, BlackBox, Clauses, Problem, Tables
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM
from solver.search.optimiser import Optimiser, Task
from solver.search.settings import Settings

_STEPS = 3
_POPULATION = 64
_one_at_a_time = threading.Lock()


def warm_up(algorithm: str = DEFAULT_ALGORITHM) -> None:
    """Compile or load an algorithm's kernels now, so that its first run starts at once."""
    entry = ALGORITHMS[algorithm]
    with _one_at_a_time:
        for is_quadratic in (True, False):
            _warm_run(algorithm, None, is_quadratic)
        if entry.accepts("population"):
            _warm_run(algorithm, _POPULATION, False)
        if "splits" in entry.experience:
            _warm_prior("distance")


def prepare(problem: AnyProblem, settings: Settings, bias: Bias | None) -> None:
    """Do a small run like this one, so that imports and first calls are not counted as its time."""
    is_quadratic = (
        isinstance(problem, Problem)
        and not len(problem.clauses)
        and bool(problem.tables.orders.max(initial=0) <= 2)
    )
    with _one_at_a_time:
        _warm_run(settings.algorithm, _POPULATION if settings.population else None, is_quadratic)
        if settings.kappa or settings.max_distance:
            is_weighted = bias and bias.splits.scheme.categories == "weighted"
            _warm_prior("weighted" if is_weighted else "distance")


@functools.cache
def _warm_run(algorithm: str, population: int | None, is_quadratic: bool) -> Optimiser:
    problem: AnyProblem = (ring := _ring(is_quadratic))
    if not ALGORITHMS[algorithm].can_take(problem):
        problem = BlackBox(size=ring.size, function=ring.evaluate)
    return _run_briefly(problem, Settings(algorithm=algorithm, population=population))


@functools.cache
def _warm_prior(categories: str) -> None:
    taught = _warm_run("hboa", None, False)
    bias = learn_bias([Experience(taught.task.problem, taught.splits())], Scheme(categories))
    _run_briefly(taught.task.problem, Settings(algorithm="hboa", kappa=1), bias)


def _run_briefly(problem: AnyProblem, settings: Settings, bias: Bias | None = None) -> Optimiser:
    task = Task(problem, settings, bias, Progress(), math.inf)
    optimiser: Optimiser = ALGORITHMS[settings.algorithm].start(task)
    for _ in range(_STEPS):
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
