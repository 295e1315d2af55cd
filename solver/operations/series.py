"""What each problem of a series has cost, as its bias grew."""

from typing import NamedTuple

import numpy as np

from solver.store.run_filter import RunFilter, RunRow
from solver.store.workspace import Workspace


class SeriesStep(NamedTuple):
    """The costs are those of finding the run's best value, without any search that followed."""

    run: RunRow
    evaluations: int
    cpu_seconds: float


def series_costs(workspace: Workspace, name: str) -> list[SeriesStep]:
    """The stored runs that a bias has learned from, oldest first."""
    ids = workspace.biases.run_ids(workspace.biases.row(name))
    steps = []
    for run in workspace.runs.find(RunFilter(ids=ids, deleted=None), descending=False):
        trace = workspace.runs.trace(run.id)
        found = trace[np.argmax(trace["best"] == trace["best"][-1])]
        steps.append(SeriesStep(run, int(found["evaluations"]), float(found["cpu_seconds"])))
    return steps
