"""Race records: an instance's name, its features, and each contender's time to the best value."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import Any

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.discrete.shape import FEATURES, instance_features
from resources import FOLDER
from solver.problems.problem import Problem
from solver.runtime.files import AnyPath
from solver.runtime.saving import save_csv
from solver.runtime.tables import read_table
from solver.search.algorithms import ALGORITHMS
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace

RACES_FILE = FOLDER / "knowledge" / "races.csv"
BIASED = "hboa with a bias"
CONTENDERS = (*ALGORITHMS, BIASED)
# A miss counts as this many times the time limit.
MISS_FACTOR = 10
SHORTEST_SECONDS = 1e-5

Record = Sequence[Any]


def save_records(path: AnyPath, records: Iterable[Record]) -> None:
    save_csv(path, [["instance", *(feature.name for feature in FEATURES), *CONTENDERS], *records])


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
    """A record for each instance on which at least two contenders ran as `auto` would run them."""
    by_instance: dict[int, list[RunRow]] = defaultdict(list)
    for run in runs:
        usual = run.hill_climbing and run.fixed_population is None and run.max_distance is None
        if usual and run.ending != "stopped":
            by_instance[run.instance_id].append(run)
    records = []
    for own in by_instance.values():
        seconds = _seconds(workspace, own)
        if len(seconds) > 1 and isinstance(problem := workspace.runs.problem(own[0].id), Problem):
            times = (seconds.get(contender, math.nan) for contender in CONTENDERS)
            records.append((own[0].instance, *instance_features(problem), *times))
    return tuple(records)


def _seconds(workspace: Workspace, runs: list[RunRow]) -> dict[str, float]:
    """Each contender's typical time to the best value that any of these runs found."""
    found = [run.sign * run.best for run in runs if run.best is not None]
    if not found:
        return {}
    goal = max(found) - 1e-9 * abs(max(found))
    longest = max(run.cpu_seconds or 0 for run in runs)
    times: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        if run.best is not None and run.sign * run.best >= goal:
            trace = workspace.runs.trace(run.id)
            hits = trace["cpu_seconds"][run.sign * trace["best"] >= goal]
            seconds = float(hits.min(initial=run.cpu_seconds))
        elif run.ending == "target":
            # It was asked for less, and might have gone on to find the best.
            continue
        else:
            seconds = MISS_FACTOR * longest
        times[BIASED if run.biased else run.algorithm].append(max(seconds, SHORTEST_SECONDS))
    return {contender: geometric_mean(each) for contender, each in times.items()}


def race_cases(records: Sequence[Record], contenders: tuple[str, ...]) -> Cases:
    """The loss is log10 of the seconds."""
    names = np.array([record[0] for record in records])
    positions, seconds = np.split(np.array([record[1:] for record in records]), [len(FEATURES)], 1)
    losses = np.log10(seconds[:, [CONTENDERS.index(each) for each in contenders]])
    cases = Cases(FEATURES, positions, contenders, losses, names, names, (), "instances")
    return cases.take(cases.was_run.sum(axis=1) > 1)
