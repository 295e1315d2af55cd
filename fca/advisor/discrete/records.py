"""Race records: an instance's name, its features, and each contender's time to the best value."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean
from typing import Any

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.discrete.shape import FEATURES, instance_features
from resources import FOLDER
from solver.problems.problem import Problem
from solver.runtime.files import AnyPath
from solver.runtime.saving import save_csv
from solver.search.algorithms import ALGORITHMS
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace
from solver.tables.reading import read_table

RACES_FILE = FOLDER / "knowledge" / "races.csv"
RACED = tuple(name for name, algorithm in ALGORITHMS.items() if "terms" in algorithm.takes)
BIASED = "with a bias"
CONTENDERS = (*RACED, BIASED)
# A miss counts as this many times the time limit.
MISS_FACTOR = 10
SHORTEST_SECONDS = 1e-5

Record = Sequence[Any]
# A contender, its seconds, and whether it found the best value; a miss has the longest run's time.
Timing = tuple[str, float, bool]


def save_records(path: AnyPath, records: Iterable[Record]) -> None:
    save_csv(path, [["instance", *(feature.name for feature in FEATURES), *RACED], *records])


@functools.cache
def shipped_records() -> tuple[Record, ...]:
    """A contender that the shipped races did not include has no time."""
    header, *rows = read_table(RACES_FILE).rows
    columns = [*(feature.name for feature in FEATURES), *CONTENDERS]
    named = (dict(zip(header, row, strict=True)) for row in rows)
    return tuple(
        (one["instance"], *(float(one.get(key, "nan")) for key in columns)) for one in named
    )


def stored_records(workspace: Workspace, runs: Iterable[RunRow]) -> tuple[Record, ...]:
    """Each contender's typical time on the instances of `contests`."""
    records = []
    for name, problem, timings in contests(workspace, runs):
        times: dict[str, list[float]] = defaultdict(list)
        for contender, seconds, solved in timings:
            times[contender].append(seconds if solved else MISS_FACTOR * seconds)
        typical = (
            geometric_mean(times[each]) if each in times else math.nan for each in CONTENDERS
        )
        records.append((name, *instance_features(problem), *typical))
    return tuple(records)


def contests(
    workspace: Workspace, runs: Iterable[RunRow]
) -> Iterator[tuple[str, Problem, list[Timing]]]:
    """Each instance on which at least two contenders ran as `auto` would run them."""
    by_instance: dict[int, list[RunRow]] = defaultdict(list)
    for run in runs:
        usual = run.hill_climbing and run.fixed_population is None and run.max_distance is None
        if usual and run.ending != "stopped":
            by_instance[run.instance_id].append(run)
    for own in by_instance.values():
        timings = _timings(workspace, own)
        contested = len({timing[0] for timing in timings}) > 1
        if contested and isinstance(problem := workspace.runs.problem(own[0].id), Problem):
            yield own[0].instance, problem, timings


def _timings(workspace: Workspace, runs: list[RunRow]) -> list[Timing]:
    """Each run's time to the best value that any of them found."""
    found = [run.sign * run.best for run in runs if run.best is not None]
    if not found:
        return []
    goal = max(found) - 1e-9 * abs(max(found))
    longest = max(run.cpu_seconds or 0 for run in runs)
    timings = []
    for run in runs:
        seconds, solved = longest, run.best is not None and run.sign * run.best >= goal
        if solved:
            trace = workspace.runs.trace(run.id)
            hits = trace["cpu_seconds"][run.sign * trace["best"] >= goal]
            seconds = float(hits.min(initial=run.cpu_seconds))
        elif run.ending == "target":
            # It was asked for less, and might have gone on to find the best.
            continue
        contender = BIASED if run.biased else run.algorithm
        timings.append((contender, max(seconds, SHORTEST_SECONDS), solved))
    return timings


def race_cases(records: Sequence[Record], contenders: tuple[str, ...]) -> Cases:
    """The loss is log10 of the seconds."""
    names = np.array([record[0] for record in records])
    positions, seconds = np.split(np.array([record[1:] for record in records]), [len(FEATURES)], 1)
    losses = np.log10(seconds[:, [CONTENDERS.index(each) for each in contenders]])
    cases = Cases(FEATURES, positions, contenders, losses, names, names, (), "instances")
    return cases.take(cases.was_run.sum(axis=1) > 1)
