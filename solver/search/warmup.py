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
    # The default solver's first steps are hBOA's; its other members join later.
    names = [algorithm, "anneal", "ils"] if algorithm == DEFAULT_ALGORITHM else [algorithm]
    for name in names:
        for shape in ("pairs", "tables", "clauses"):
            with _one_at_a_time:
                _warm_run(name, None, shape)
    if entry.accepts("population"):
        with _one_at_a_time:
            _warm_prior("distance")


def prepare(problem: AnyProblem, settings: Settings, bias: Bias | None) -> None:
    """Do a small run like this one, so that imports and first calls are not counted as its time.

    Whatever else a run turns out to need is compiled when it does, and is not counted either.
    """
    if not problem.space.is_binary:
        return
    terms = problem.known_terms
    has_pairs = len(terms.tables.variables) <= 2 * len(terms.tables)
    shape = "clauses" if len(terms.clauses) else "pairs" if has_pairs else "tables"
    with _one_at_a_time:
        _warm_run(settings.algorithm, _POPULATION if settings.population else None, shape)
        categories = bias.splits.scheme.categories if bias else ""
        if categories in ("weighted", "strength"):
            _warm_prior(categories)
        elif settings.is_paper and (settings.kappa or settings.max_distance):
            _warm_prior("distance")


@functools.cache
def _warm_run(algorithm: str, population: int | None, shape: str) -> Optimiser:
    problem: AnyProblem = (ring := _ring(shape))
    if not ALGORITHMS[algorithm].can_take(problem):
        problem = BlackBox(size=ring.size, function=ring.evaluate)
    return _run_briefly(problem, Settings(algorithm=algorithm, population=population))


@functools.cache
def _warm_prior(categories: str) -> None:
    taught = _warm_run("hboa", _POPULATION, "tables")
    bias = learn_bias([Experience(taught.task.problem, taught.splits())], Scheme(categories))
    settings = Settings(algorithm="hboa", population=_POPULATION, kappa=1)
    _run_briefly(taught.task.problem, settings, bias)


def _run_briefly(problem: AnyProblem, settings: Settings, bias: Bias | None = None) -> Optimiser:
    task = Task(problem, settings, bias, Progress(), math.inf)
    optimiser: Optimiser = ALGORITHMS[settings.algorithm].start(task)
    for _ in range(_STEPS):
        if not (optimiser.finished or optimiser.proved):
            optimiser.step()
    optimiser.splits()
    return optimiser


def _ring(shape: str) -> Problem:
    """Rugged enough that a population stays diverse."""
    size = 48
    random = np.random.default_rng(0)
    scopes = (np.arange(size)[:, None] + np.arange(2 if shape == "pairs" else 6)) % size
    tables = Tables.of(
        zip(scopes.tolist(), random.random((size, 2 ** scopes.shape[1])).tolist(), strict=True)
    )
    clauses = Clauses.of([([1, -2, 3], None)] if shape == "clauses" else [])
    return Problem(size=size, tables=tables, clauses=clauses)
