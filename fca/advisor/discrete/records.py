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
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace
from solver.tables.reading import read_table
from solver.tables.saving import save_csv

RACES_FILE = FOLDER / "knowledge" / "races.csv"
RACED = tuple(name for name, one in ALGORITHMS.items() if "terms" in one.takes and not one.is_paper)
BIASED = "with a bias"
CONTENDERS = (*RACED, BIASED)

Record = Sequence[Any]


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
    for name, problem, heat in contests(workspace, runs):
        times = typical_seconds(heat, longest_seconds(heat))
        typical = (times.get(contender, math.nan) for contender in CONTENDERS)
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
        if row.ending != "stopped"
    )
    runs = load_gaps(workspace, usual, to_best=True)
    for own in grouped(runs, lambda row: row.instance_id).values():
        # One that was asked for less might have gone on to find the best.
        fair = [run for run in own if run.reached or run.row.ending != "target"]
        heat = grouped(fair, lambda row: BIASED if row.biased else row.algorithm)
        if len(heat) > 1 and any(run.reached for run in fair):
            problem = workspace.runs.problem(own[0].row.id)
            if not problem.counts_calls:
                yield own[0].row.instance, problem.known_terms, heat


def race_cases(records: Sequence[Record], contenders: tuple[str, ...]) -> Cases:
    """The loss is log10 of the seconds."""
    names = np.array([record[0] for record in records])
    positions, seconds = np.split(np.array([record[1:] for record in records]), [len(FEATURES)], 1)
    losses = np.log10(seconds[:, [CONTENDERS.index(each) for each in contenders]])
    cases = Cases(FEATURES, positions, contenders, losses, names, names, (), "instances")
    return cases.take(cases.was_run.sum(axis=1) > 1)
