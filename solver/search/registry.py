"""Finding the optimiser that settings name, and having its kernels ready."""

import functools
import math
import pkgutil
import threading

import numpy as np

from solver.experience.bias import Bias, Scheme
from solver.problems.problem import Clauses, Problem, Tables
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
_rehearsing = threading.Lock()


def optimiser_for(task: Task) -> Optimiser:
    optimiser: Optimiser = pkgutil.resolve_name(_OPTIMISERS[task.settings.algorithm])(task)
    return optimiser


def prepare(settings: Settings, bias: Bias | None) -> None:
    """Compile or load what a run will call, so that this is not counted as its time."""
    scheme = bias.scheme if bias else Scheme() if settings.max_distance else None
    with _rehearsing:
        _rehearse(settings.algorithm, 64 if settings.population else None)
        if scheme:
            _rehearse_distances(scheme.categories == "weighted")


@functools.cache
def _rehearse(algorithm: str, population: int | None) -> None:
    settings = Settings(algorithm=algorithm, population=population)
    optimiser = optimiser_for(Task(_small_problem(), settings, None, Progress(), math.inf))
    for _ in range(_REHEARSAL_STEPS):
        if not (optimiser.finished or optimiser.proved):
            optimiser.step()
    optimiser.splits()


@functools.cache
def _rehearse_distances(weighted: bool) -> None:
    scheme = Scheme("weighted" if weighted else "distance")
    np.unique(scheme.categorise(_small_problem(), np.array([0]), np.array([1])))


def _small_problem() -> Problem:
    """A ring with terms of every kind, rugged enough that a population stays diverse."""
    size = 24
    random = np.random.default_rng(0)
    scopes = [(first + np.arange(2 + first % 3)) % size for first in range(size)]
    tables = Tables.of(
        (scope.tolist(), random.random(2 ** len(scope)).tolist()) for scope in scopes
    )
    return Problem(size=size, tables=tables, clauses=Clauses.of([([1, -2, 3], None)]))
