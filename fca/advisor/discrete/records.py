"""Race records: an instance's name, its features, and each contender's time to the best value."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.discrete.shape import FEATURES, instance_features
from resources import FOLDER
from solver.experiments.standings import Heat, grouped, load_gaps, log_seconds, longest_seconds
from solver.problems.problem import Problem
from solver.runtime.files import AnyPath
from solver.search.algorithms import ALGORITHMS
from solver.search.settings import Settings
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace
from solver.tables.reading import read_table
from solver.tables.saving import save_csv

RACES_FILE = FOLDER / "knowledge" / "races.csv"
RACED = tuple(name for name, one in ALGORITHMS.items() if "terms" in one.takes and not one.is_paper)
# Settings of how to search and when to stop. Any other gives a run a head start or another task.
_OF_THE_SEARCH = (
    *("algorithm", "seed", "target", "gap", "time_limit", "max_calls", "workers", "searches"),
    *("generations", "population", "hill_climbing", "kappa", "pruning", "max_distance"),
)

Record = Sequence[Any]


def is_cold(settings: Settings) -> bool:
    """Whether a run had no start, and no variable held."""
    return not any(value for name, value in vars(settings).items() if name not in _OF_THE_SEARCH)


def save_records(path: AnyPath, records: Iterable[Record]) -> None:
    save_csv(path, [["instance", *(feature.name for feature in FEATURES), *RACED], *records])


@functools.cache
def shipped_records() -> tuple[Record, ...]:
    """A contender that the shipped races did not include has no time."""
    header, *rows = read_table(RACES_FILE).rows
    columns = [*(feature.name for feature in FEATURES), *RACED]
    named = (dict(zip(header, row, strict=True)) for row in rows)
    return tuple(
        (one["instance"], *(float(one.get(key, "nan")) for key in columns)) for one in named
    )


def stored_records(workspace: Workspace, runs: Iterable[RunRow]) -> tuple[Record, ...]:
    """Each contender's typical time on the instances of `contests`."""
    records = []
    for name, problem, heat in contests(workspace, runs):
        times = typical_seconds(heat, longest_seconds(heat))
        typical = (times.get(contender, math.nan) for contender in RACED)
        records.append((name, *instance_features(problem), *typical))
    return tuple(records)


def typical_seconds(heat: Heat, limit: float) -> dict[str, float]:
    """Geometric means, since short runs vary by large factors."""
    return {name: math.exp(log_seconds(runs, limit).mean()) for name, runs in heat.items()}


def contests(workspace: Workspace, rows: Iterable[RunRow]) -> Iterator[tuple[str, Problem, Heat]]:
    """Each instance on which at least two contenders ran as `auto` would run them."""
    usual = (
        row
        for row in rows
        if row.hill_climbing and row.fixed_population is None and row.max_distance is None
        if row.ending != "stopped" and is_cold(workspace.runs.settings(row.id))
    )
    runs = load_gaps(workspace, usual, to_best=True)
    for own in grouped(runs, lambda row: row.instance_id).values():
        # One that was asked for less might have gone on to find the best.
        fair = [run for run in own if run.reached or run.row.ending != "target"]
        heat = grouped(fair, lambda row: "with a bias" if row.biased else row.algorithm)
        if len(heat) > 1 and any(run.reached for run in fair):
            problem = workspace.runs.problem(own[0].row.id)
            if not (problem.counts_calls or problem.held):
                yield own[0].row.instance, problem.known_terms, heat


def race_cases(records: Sequence[Record]) -> Cases:
    """The loss is log10 of the seconds."""
    names = np.array([record[0] for record in records])
    positions, seconds = np.split(np.array([record[1:] for record in records]), [len(FEATURES)], 1)
    cases = Cases(FEATURES, positions, RACED, np.log10(seconds), names, names, (), "instances")
    return cases.take(cases.was_run.sum(axis=1) > 1)
