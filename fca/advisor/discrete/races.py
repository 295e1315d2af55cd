"""Races on generated instances: the knowledge that ships for `auto`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import geometric_mean
from typing import Any

from fca.advisor.discrete.records import MISS_FACTOR, RACED, save_records
from fca.advisor.discrete.shape import instance_features
from fca.advisor.discrete.structured import race_instance
from solver.operations.solving import AlgorithmChoice
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.workspace import Workspace

TIME_LIMIT = 0.4
MOST_RUNS = 5
# The run that sets a target has a seed that no contender gets.
TARGET_SEED = 100
GENERATED: list[tuple[str, dict[str, Any]]] = [
    *(("spinglass", {"side": side}) for side in (6, 12, 15, 18, 22, 28, 50, 120)),
    *(("spinglass", {"side": side, "couplings": "gaussian"}) for side in (8, 16, 32, 80)),
    *(("spinglass", {"side": side, "dimensions": 3}) for side in (5, 8, 14)),
    *(("nk", {"size": size}) for size in (24, 40, 70, 110, 160, 220, 600, 3000, 15_000)),
    *(("nk", {"size": size, "k": k}) for size in (60, 300) for k in (2, 7)),
    *(("nk", {"size": size, "k": 4}) for size in (120, 450, 1500)),
    *(("nk-random", {"size": size}) for size in (20, 40, 80, 200, 1000, 10_000)),
    *(("nk-random", {"size": size, "k": k}) for size in (36, 120) for k in (1, 5)),
    *(("trap", {"size": size}) for size in (20, 40, 80, 160, 500, 10_000)),
    *(("trap", {"size": size, "k": k}) for size in (48, 240) for k in (3, 8)),
    *(("maxsat", {"size": size}) for size in (25, 70, 120, 180, 260, 500, 5000)),
    *(("maxsat", {"size": size, "max_weight": 100, "ratio": 8}) for size in (40, 200, 2000)),
    *(("maxsat", {"size": size, "k": 2, "ratio": 12}) for size in (60, 400)),
    *(("vertexcover", {"size": size}) for size in (30, 80, 160, 400, 1500, 60_000)),
    *(("vertexcover", {"size": size, "degree": 20}) for size in (200, 1000)),
    *(("cut", {"size": size, "degree": degree}) for size in (200, 6000) for degree in (3, 12)),
    *(("qubo", {"size": size}) for size in (60, 250, 900)),
    *(("tour", {"size": size}) for size in (8, 16, 30)),
    *(("packing", {"size": size}) for size in (150, 3000)),
    *(("colouring", {"size": size}) for size in (40, 400)),
]


def with_best_known(problem: Problem, limit: float, progress: Progress) -> Problem:
    """With its optimum, or failing that what the default solver finds in half the limit."""
    if problem.optimum is not None:
        return problem
    settings = Settings(seed=TARGET_SEED, time_limit=limit / 2)
    return replace(problem, optimum=solve(problem, settings, progress=progress.silent()).best)


def time_to_best(
    problem: Problem,
    algorithm: str | Callable[[Problem], AlgorithmChoice],
    limit: float,
    progress: Progress,
) -> float:
    """CPU seconds to `problem.optimum`; a miss or a refusal counts as ten times the limit.

    Short runs vary most and cost least, so this is the geometric mean of several.
    """
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < limit / 5:
        # A copy, so that no run gains by what an earlier one worked out.
        fresh = replace(problem)
        choice = (
            AlgorithmChoice(algorithm, None, "") if isinstance(algorithm, str) else algorithm(fresh)
        )
        settings = Settings(algorithm=choice.algorithm, seed=len(times), time_limit=limit)
        try:
            result = solve(fresh, settings, progress=progress)
        except InputError:
            return MISS_FACTOR * limit
        progress.check()
        seconds = choice.cpu_seconds + result.cpu_seconds
        times.append(seconds if result.reached and seconds <= limit else MISS_FACTOR * limit)
    return geometric_mean(times)


def _race(kind: str, parameters: dict[str, Any], progress: Progress) -> list[Any]:
    problem = with_best_known(race_instance(kind, 0, **parameters), TIME_LIMIT, progress)
    times = (time_to_best(problem, name, TIME_LIMIT, progress) for name in RACED)
    return [problem.name, *instance_features(problem), *(float(f"{one:.3g}") for one in times)]


def save_races(
    path: AnyPath, workspace: Workspace, workers: int | None, progress: Progress
) -> None:
    """Resumes after an interruption; once the file is saved, the next call starts afresh."""
    jobs = {f"{kind} {values}": partial(_race, kind, values) for kind, values in GENERATED}
    saved = workspace.documents("advisor races 2")
    with open_pool(workers) as pool:
        results = run_jobs(jobs, saved, pool, progress, label="Races")
    save_records(path, results.values())
    saved.clear()
