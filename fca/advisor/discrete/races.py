"""Races on generated instances: the knowledge that ships for `auto`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fca.advisor.discrete.records import RACED, save_records, typical_seconds
from fca.advisor.discrete.shape import instance_features
from fca.advisor.discrete.structured import race_instance
from solver.experiments.performance import MISS_FACTOR
from solver.experiments.race import Contender, run_race
from solver.experiments.standings import grouped, load_gaps
from solver.problems.problem import Problem
from solver.runtime.files import AnyPath
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.workspace import Workspace

TIME_LIMIT = 0.4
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


def race_times(problem: Problem, limit: float, progress: Progress) -> dict[str, float]:
    """Each algorithm's typical CPU seconds to `problem.optimum`; a refusal counts as a miss."""
    contenders, settings = [*map(Contender, RACED)], Settings(time_limit=limit, seed=0)
    with TemporaryDirectory() as folder, Workspace(Path(folder, "race.db")) as scratch:
        race = run_race(scratch, [problem], contenders, settings, progress.silent(), workers=1)
        progress.check()
        runs = load_gaps(scratch, scratch.runs.rows(race.run_ids))
    heat = grouped(runs, lambda row: row.algorithm)
    return dict.fromkeys(RACED, MISS_FACTOR * limit) | typical_seconds(heat, limit)


def _race(kind: str, parameters: dict[str, Any], progress: Progress) -> list[Any]:
    problem = with_best_known(race_instance(kind, 0, **parameters), TIME_LIMIT, progress)
    times = race_times(problem, TIME_LIMIT, progress).values()
    return [problem.name, *instance_features(problem), *(float(f"{one:.3g}") for one in times)]


def save_races(
    path: AnyPath, workspace: Workspace, workers: int | None, progress: Progress
) -> None:
    """Resumes after an interruption; once the file is saved, the next call starts afresh."""
    jobs = {f"{kind} {values}": partial(_race, kind, values) for kind, values in GENERATED}
    saved = workspace.documents("advisor races 3")
    with open_pool(workers) as pool:
        results = run_jobs(jobs, saved, pool, progress, label="Races")
    save_records(path, results.values())
    saved.clear()
