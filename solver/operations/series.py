"""What each problem of a series has cost and reached, as its bias grew."""

from typing import NamedTuple

import numpy as np

from solver.search.algorithms import ALGORITHMS
from solver.search.result import gap_between
from solver.store.biases import BiasRow
from solver.store.run_filter import RunFilter, RunRow
from solver.store.workspace import Workspace

# As a share of the best value. Reals are polished to the last call, which would hide any saving.
_NEAR_ENOUGH = 1e-3
_USES = {
    "splits": "they guide hBOA's models on problems of any size",
    "solutions": "runs on the same variables start from them",
    "terms": "a function on the same variables needs fewer calls",
    "methods": "every method keeps a share",
}


class SeriesStep(NamedTuple):
    """The costs are those of finding the run's best value, without any search that followed."""

    run: RunRow
    evaluations: int
    cpu_seconds: float
    # To its bound at the end, if it had one.
    gap: float | None


def series_costs(workspace: Workspace, name: str) -> list[SeriesStep]:
    """The stored runs that a bias has learned from, oldest first."""
    ids = workspace.biases.run_ids(workspace.biases.row(name))
    steps = []
    for run in workspace.runs.find(RunFilter(ids=ids, deleted=None), descending=False):
        trace = workspace.runs.trace(run.id)
        best, algorithm = trace["best"][-1], ALGORITHMS.get(run.algorithm)
        is_reached = trace["best"] == best
        is_function = algorithm and "terms" not in algorithm.takes
        if is_function and "real" in workspace.runs.problem(run.id).space.types:
            is_reached |= np.isclose(trace["best"], best, _NEAR_ENOUGH, 0)
        found = trace[np.argmax(is_reached)]
        gap = gap_between(run.best, float(trace["bound"][-1]))
        gap = 0.0 if run.ending in ("proved", "tolerance") else gap
        steps.append(SeriesStep(run, int(found["evaluations"]), float(found["cpu_seconds"]), gap))
    return steps


def holdings(bias: BiasRow) -> list[str]:
    """What a bias has learned, and what comes of each part, in plain words."""
    return [
        held + (f"; {_USES[kind]}" if kind in _USES else "") for kind, held in bias.holds.items()
    ]
