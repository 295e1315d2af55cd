"""A resumable benchmark of optimisers on BBOB; with its defaults, the built-in knowledge."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from fca.advisor.bbob import BBOB_NAMES, bbob_objective
from fca.advisor.optimisers.measure import measure, optimiser_name, own_optimiser
from fca.advisor.performance.library import Library
from solver import continuous
from solver.experiments.performance import Cell, PerformanceTable
from solver.runtime.errors import InputError
from solver.runtime.files import read_bytes
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Progress
from solver.search.real_methods import OPTIMISERS
from solver.store.workspace import Workspace

DIMENSIONS = (2, 3, 5, 10, 20)
FUNCTIONS = tuple(map(int, BBOB_NAMES))
# Evaluations a variable, in each run.
BUDGET = 4000
RUNS = 3
# Those in the built-in results.
BUILT_IN = tuple(OPTIMISERS)[:9]


def benchmark(
    optimisers: Sequence[str] = BUILT_IN,
    dimensions: Sequence[int] = DIMENSIONS,
    budget: int = BUDGET,
    runs: int = RUNS,
    workspace: Workspace | None = None,
    progress: Progress | None = None,
    *,
    functions: Sequence[int] = FUNCTIONS,
    workers: int | None = None,
    scheduler: str | None = None,
    keep: bool = True,
) -> PerformanceTable:
    """Measure optimisers, each one of ours or `file.py:name`.

    A workspace keeps each finished function, so that the same call carries on where it stopped.
    With `keep`, the table then joins the workspace's results, and so its advice.
    """
    if budget < 1 or runs < 1:
        raise InputError("the budget and the number of runs must be at least 1")
    cases = [(function, dimension) for dimension in dimensions for function in functions]
    for case in cases:
        bbob_objective(*case)
    versions = {optimiser: _version(optimiser) for optimiser in optimisers}
    if len(set(map(optimiser_name, versions))) < len(versions):
        raise InputError("two of the optimisers have the same name")
    jobs = {
        f"{version} {case} {runs} {budget}": partial(measure, optimiser, *case, runs, budget)
        for optimiser, version in versions.items()
        for case in cases
    }
    saved = {} if workspace is None else workspace.documents("optimiser benchmark 1")
    with open_pool(workers, scheduler) as pool:
        results = run_jobs(jobs, saved, pool, progress, label="Benchmark")
    table = PerformanceTable.from_cells(Cell(*cell) for cells in results.values() for cell in cells)
    if keep and workspace is not None:
        name = f"{', '.join(table.algorithms)} on {len(cases)} cases, {runs} runs of {budget} × D"
        Library(workspace).add_table(name, table)
    return table


def _version(optimiser: str) -> str:
    """A key that changes with the optimiser's code, so that an edited one is measured afresh."""
    if optimiser in OPTIMISERS:
        sources = sorted(Path(continuous.__file__).parent.glob("*.py"))
    else:
        sources = [own_optimiser(optimiser).file]
    digest = hashlib.sha256(b"".join(map(read_bytes, sources))).hexdigest()[:16]
    return f"{optimiser_name(optimiser)} {digest}"
