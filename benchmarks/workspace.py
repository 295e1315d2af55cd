"""Time a large workspace: browsing 100,000 runs, and building a bias from 100,000 models.

    python benchmarks/workspace.py [--runs N] [--models N] [--size N]

Real runs on NK landscapes are copied until there are enough, each copy under its own seed.
"""

import argparse
import itertools
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import sqlite_utils

from solver.commands.tables import print_table
from solver.experience.categories import Scheme
from solver.problems.generators import generate
from solver.store.learning import learn_from_runs
from solver.store.run_filter import RunFilter
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace

SOLVED_INSTANCES = 20
RUNS_AN_INSTANCE = 10
PAGE = 200


def store_models(workspace: Workspace, size: int, models: int) -> list[int]:
    """Runs that hold this many models, ten on each instance as in the paper."""
    problems = [generate("nk", seed, size=size, k=5) for seed in range(SOLVED_INSTANCES)]
    solved = [(problem, solve_and_record(workspace, problem).result) for problem in problems]
    run_ids: list[int] = []
    for number, (problem, result) in enumerate(itertools.cycle(solved)):
        # Another constant makes another instance, whose distances must be found anew.
        instance = replace(problem, constant=number, name=f"nk-{number}")
        for seed in range(RUNS_AN_INSTANCE):
            settings = replace(result.settings, seed=seed)
            with workspace.runs.recording(instance, settings, None) as run_id:
                workspace.runs.finish(run_id, replace(result, settings=settings))
            run_ids.append(run_id)
            models -= len(result.splits or ())
        if models <= 0:
            break
    return run_ids


def copy_runs(path: Path, total: int) -> None:
    """Copy runs, with their traces and models, in one transaction; tag every tenth."""
    with closing(sqlite3.connect(path)) as connection, connection:
        while (count := connection.execute("select max(id) from runs").fetchone()[0]) < total:
            for table in ("runs", "run_details"):
                key, *others = (row[1] for row in connection.execute(f"pragma table_info({table})"))
                copies = f"select {key} + ?, {', '.join(others)} from {table} where {key} <= ?"
                connection.execute(f"insert into {table} {copies}", [count, total - count])
        connection.execute("insert into tags select id, 'kept' from runs where id % 10 = 0")


def browse(path: Path, which: RunFilter, order: str = "id") -> str:
    """What the window's table does: open the file, list the ids, read the first page."""
    with Workspace(path) as workspace:
        ids = workspace.runs.ids(which, order)
        workspace.runs.rows(ids[:PAGE])
    return f"{len(ids):,} runs"


def insert_rows(through_library: bool) -> str:
    """Why runs and calls are stored by plain SQL."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table calls (id integer primary key, value real)")
        table = sqlite_utils.Database(connection).table("calls")
        for value in range(10_000):
            if through_library:
                table.insert({"value": value})
            else:
                connection.execute("insert into calls (value) values (?)", [value])
    return "10,000 rows"


def timed(name: str, target: float | None, task: Callable[[], str]) -> list[object]:
    wall, cpu = time.perf_counter(), time.process_time()
    amount = task()
    return [name, amount, time.perf_counter() - wall, time.process_time() - cpu, target]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--models", type=int, default=100_000)
    parser.add_argument("--size", type=int, default=100, help="variables of the NK landscapes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "w.db")) as workspace:
        path, run_ids = workspace.path, store_models(workspace, options.size, options.models)
        copy_runs(path, options.runs)
        learn_from_runs(workspace, "loads the kernels", run_ids[:1])

        def learn(scheme: Scheme) -> str:
            row = learn_from_runs(workspace, repr(scheme), run_ids, scheme)
            return f"{row.models:,} models of {row.runs:,} runs"

        rows = [
            timed("open the table", 0.5, lambda: browse(path, RunFilter())),
            timed("sort by CPU time", 0.5, lambda: browse(path, RunFilter(), "cpu_seconds")),
            timed("filter by tag", 0.5, lambda: browse(path, RunFilter(tag="kept"))),
            timed("filter by two words", 0.5, lambda: browse(path, RunFilter(text="nk-1 kept"))),
            timed("evidence for auto", None, lambda: f"{len(workspace.runs.contested(PAGE))} runs"),
            timed("build a bias", 5, lambda: learn(Scheme())),
            timed("build one per variable", 5, lambda: learn(Scheme(per_variable=True))),
            timed("insert one by one, by SQL", None, lambda: insert_rows(False)),
            timed("the same, by sqlite-utils", None, lambda: insert_rows(True)),
        ]
        print_table([["task", "amount", "seconds", "CPU seconds", "target"], *rows])
        print(f"\nThe file holds {path.stat().st_size / 1e6:,.0f} MB.")


if __name__ == "__main__":
    main()
