"""Single runs of an optimiser, and the table of ERTs that they give for any targets."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fca.advisor.performance.scores import TARGETS
from fca.advisor.performance.table import Case, Function, PerformanceTable

# Ends the name of a function whose optimum is not known. As part of the name it reaches every
# table, plot and export, and keeps such ERTs apart from true ones on the same function.
RELATIVE = " (relative to best run)"


class LoggedRun(NamedTuple):
    """After `evaluations[i]` evaluations, the best value was `errors[i]` above the optimum.

    Evaluations rise and errors never do. `length` is all the evaluations that the run spent.
    Where the optimum is not known, `errors` are plain values to minimise, and the best that
    any run found stands in for it.
    """

    algorithm: str
    function: Function
    dimension: int
    evaluations: np.ndarray
    errors: np.ndarray
    length: float
    instance: int = 0
    optimum_known: bool = True


def tabulate(runs: Iterable[LoggedRun], targets: Iterable[float] = TARGETS) -> PerformanceTable:
    """ERT = evaluations of all runs, each until it hit the target or ended, per success."""
    groups: dict[tuple[str, Case], list[LoggedRun]] = defaultdict(list)
    best_found: dict[Case, float] = {}
    for run in runs:
        function = run.function if run.optimum_known else f"{run.function}{RELATIVE}"
        case = Case(function, run.dimension)
        groups[run.algorithm, case].append(run)
        if not run.optimum_known:
            best_found[case] = run.errors.min(initial=best_found.get(case, np.inf))
    algorithms, cases = [name for name, _ in groups], [case for _, case in groups]
    table = PerformanceTable.blank(algorithms, cases, targets)
    rows, columns, _ = table.positions(algorithms, cases, ())
    negated_targets = -np.array(table.targets)
    for row, column, group in zip(rows, columns, groups.values(), strict=True):
        spent, successes = np.zeros((2, len(table.targets)))
        for run in group:
            optimum = 0 if run.optimum_known else best_found[table.cases[column]]
            first_hit = np.searchsorted(optimum - run.errors, negated_targets)
            spent += np.append(run.evaluations, run.length)[first_hit]
            successes += first_hit < len(run.errors)
        table.ert[row, column] = np.where(successes, spent / np.maximum(successes, 1), np.inf)
        table.successes[row, column] = successes
        table.runs[row, column] = len(group)
    return table
