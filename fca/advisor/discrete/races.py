"""Races on generated instances: the knowledge that ships for `auto`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from statistics import geometric_mean
from typing import Any

from fca.advisor.discrete.records import BIASED, CONTENDERS, MISS_FACTOR, save_records
from fca.advisor.discrete.shape import instance_features
from solver.experience.bias import Bias, Experience, learn_bias
from solver.operations.solving import AlgorithmChoice
from solver.operations.targets import best_known
from solver.problems.generators import generate
from solver.problems.problem import Problem
from solver.runtime.cpu import thread_seconds
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.workspace import Workspace

TIME_LIMIT = 0.5
INSTANCES = 2
MOST_RUNS = 5
# A bias is learned on instances that are not raced.
BIAS_SEED = 100
MOST_TEACHERS = 10
GENERATED: list[tuple[str, dict[str, Any]]] = [
    *(("spinglass", {"side": side}) for side in (6, 12, 15, 18, 22, 28)),
    *(("spinglass", {"side": side, "couplings": "gaussian"}) for side in (8, 16)),
    *(("spinglass", {"side": side, "dimensions": 3}) for side in (5, 8)),
    *(("nk", {"size": size}) for size in (24, 40, 70, 110, 160, 180, 220, 250, 600)),
    *(("nk", {"size": size, "k": k}) for size in (60, 300) for k in (2, 7)),
    *(("nk", {"size": size, "k": 4}) for size in (120, 450, 1500)),
    *(("nk-random", {"size": size}) for size in (20, 40, 80, 200)),
    *(("nk-random", {"size": size, "k": k}) for size in (36, 120) for k in (1, 5)),
    *(("trap", {"size": size}) for size in (20, 40, 80, 160, 500)),
    *(("trap", {"size": size, "k": k}) for size in (48, 240) for k in (3, 8)),
    *(("maxsat", {"size": size}) for size in (25, 70, 90, 120, 150, 180, 220, 260, 500)),
    *(("maxsat", {"size": size, "max_weight": 100, "ratio": 8}) for size in (40, 200)),
    *(("maxsat", {"size": size, "k": 2, "ratio": 12}) for size in (60, 400)),
    *(("vertexcover", {"size": size}) for size in (30, 80, 160, 400, 1500)),
    *(("vertexcover", {"size": 200, "degree": degree}) for degree in (2, 20)),
]


def with_best_known(problem: Problem, limit: float, progress: Progress) -> Problem:
    """With its optimum, or failing that the best value that any algorithm finds in the limit."""
    limits = Settings(seed=BIAS_SEED, time_limit=limit)
    return replace(problem, optimum=best_known(problem, limits, progress).value)


def time_to_best(
    problem: Problem,
    algorithm: str | Callable[[Problem], AlgorithmChoice],
    bias: Bias | None,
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
            result = solve(fresh, settings, bias, progress)
        except InputError:
            return MISS_FACTOR * limit
        progress.check()
        seconds = choice.cpu_seconds + result.cpu_seconds
        times.append(seconds if result.reached and seconds <= limit else MISS_FACTOR * limit)
    return geometric_mean(times)


def _race(kind: str, parameters: dict[str, Any], progress: Progress) -> list[list[Any]]:
    """A record for each instance of one generator setting."""

    def instance(seed: int) -> Problem:
        return with_best_known(
            generate(kind, seed, prove=False, **parameters), TIME_LIMIT, progress
        )

    bias = _bias(map(instance, range(BIAS_SEED, BIAS_SEED + MOST_TEACHERS)), progress)
    records = []
    for problem in map(instance, range(INSTANCES)):
        times = {
            each: time_to_best(problem, each, None, TIME_LIMIT, progress) for each in ALGORITHMS
        }
        times[BIASED] = times["hboa"]
        if bias and not bias.refusal(problem):
            times[BIASED] = time_to_best(problem, "hboa", bias, TIME_LIMIT, progress)
        seconds = (float(f"{times[contender]:.3g}") for contender in CONTENDERS)
        records.append([problem.name, *instance_features(problem), *seconds])
    return records


def _bias(teachers: Iterable[Problem], progress: Progress) -> Bias | None:
    """From as many as the time limit allows; None if hBOA learns no model that meets a target."""
    deadline, experiences = thread_seconds() + TIME_LIMIT, []
    for teacher in teachers:
        result = solve(
            teacher, Settings(algorithm="hboa", time_limit=TIME_LIMIT), progress=progress
        )
        if result.splits is not None:
            experiences.append(Experience(teacher, result.splits, result.population))
        if thread_seconds() > deadline:
            break
    try:
        return learn_bias(experiences)
    except InputError:
        return None


def save_races(
    path: AnyPath, workspace: Workspace, workers: int | None, progress: Progress
) -> None:
    """Resumes after an interruption; once the file is saved, the next call starts afresh."""
    jobs = {f"{kind} {values}": partial(_race, kind, values) for kind, values in GENERATED}
    saved = workspace.documents("advisor races 1")
    with open_pool(workers) as pool:
        results = run_jobs(jobs, saved, pool, progress, label="Races")
    save_records(path, [record for records in results.values() for record in records])
    saved.clear()
