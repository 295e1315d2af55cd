"""Single runs of an optimiser, and the table of ERTs that they give for any targets."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fca.advisor.performance.scores import TARGETS
from solver.experiments.ert import Descent, expected_costs
from solver.experiments.performance import Case, Cell, Function, PerformanceTable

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

    @property
    def case(self) -> Case:
        function = self.function if self.optimum_known else f"{self.function}{RELATIVE}"
        return Case(function, self.dimension)


def tabulate(runs: Iterable[LoggedRun], targets: Iterable[float] = TARGETS) -> PerformanceTable:
    groups: dict[tuple[str, Case], list[LoggedRun]] = defaultdict(list)
    best_found: dict[Case, float] = {}
    for run in runs:
        groups[run.algorithm, run.case].append(run)
        if not run.optimum_known:
            best_found[run.case] = run.errors.min(initial=best_found.get(run.case, np.inf))
    cells, levels = [], sorted(set(targets))
    for (name, case), group in groups.items():
        optimum = best_found.get(case, 0)
        descents = (Descent(run.evaluations, run.errors - optimum, run.length) for run in group)
        results = zip(levels, *expected_costs(descents, levels), strict=True)
        cells += [Cell(name, *case, *result, len(group)) for result in results]
    return PerformanceTable.from_cells(cells)
