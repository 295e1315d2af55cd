"""Time everyday work from the shell and from Python, at its usual size and at ten times that.

python benchmarks/features.py

Times are wall seconds, the best of three. A command's include starting the program. The window
runs the same functions in a worker; `window.py` and `diagram.py` time what it adds.
"""

import itertools
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np

from fca.context.formats import read_context
from fca.diagram.diagram import draw
from fca.diagram.export import save_figure
from fca.diagram.figure import figure_of
from fca.diagram.options import View
from solver.commands.tables import print_table
from solver.experiments.export import export_csv
from solver.problems.distances import distances_between, interaction_graph
from solver.problems.generators import generate, generate_files
from solver.problems.readers import read_problem
from solver.search.settings import Settings
from solver.store.learning import learn_from_runs
from solver.store.run_filter import RunFilter
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace

MAIN = Path(__file__).parents[1] / "main.py"
# What is timed, its Python call, and the command that does the same, if there is one.
Task = tuple[str, Callable[[], object], Callable[[], str] | None]


def write_cnf(path: str, size: int) -> None:
    random = np.random.default_rng(0)
    literals = random.integers(1, size + 1, (4 * size, 3)) * random.choice([-1, 1], (4 * size, 3))
    clauses = np.column_stack([literals, np.zeros(4 * size)])
    np.savetxt(path, clauses, "%d", header=f"p cnf {size} {4 * size}", comments="")


def write_cross_table(path: str, objects: int) -> None:
    crosses = np.random.default_rng(0).random((objects, 16)) < 0.25
    rows = [["", *(f"m{column}" for column in range(16))]]
    rows += [[f"g{row}", *np.where(crosses[row], "X", "")] for row in range(objects)]
    Path(path).write_text("\n".join(map(",".join, rows)), encoding="utf-8")


def tasks(scale: int, workspace: Workspace) -> Iterator[Task]:
    size, runs, names = 200 * scale, 100 * scale, (f"b{number}" for number in itertools.count())
    [(file, problem)] = generate_files("nk", "nk", size=size, k=5)
    yield (
        f"generate and prove NK {size:,}",
        lambda: list(generate_files("nk", "nk", size=size, k=5)),
        lambda: f"generate nk --force --size {size} --k 5 --out nk",
    )
    [(glass, _)] = generate_files("spinglass", "glass", side=10 if scale == 1 else 30)
    yield (
        f"read and solve {glass.stem}",
        lambda: solve_and_record(workspace, read_problem(glass), Settings()),
        lambda: f"solve {glass} --seed 0",
    )
    yield f"read NK {size:,} (JSON)", lambda: read_problem(file), None
    write_cnf("large.cnf", 50 * size)
    yield f"read {200 * size:,} clauses (DIMACS)", lambda: read_problem("large.cnf"), None
    pairs = np.divmod(np.arange(size**2), size)
    yield (
        f"all distances of NK {size:,}",
        lambda: distances_between(interaction_graph(problem), *pairs),
        None,
    )

    [(small_file, _)] = generate_files("nk", "small", size=100, k=5)
    small = generate("nk", size=100, k=5)
    yield (
        f"solve and store {runs:,} runs of NK 100",
        lambda: [solve_and_record(workspace, small, Settings(seed=seed)) for seed in range(runs)],
        lambda: f"solve {small_file} --runs {runs} --seed 0",
    )
    ids = workspace.runs.ids(RunFilter(family="nk"))[:runs]
    span = f"{min(ids)}-{max(ids)}"
    yield (
        "build a bias from them",
        lambda: learn_from_runs(workspace, next(names), ids),
        lambda: f"bias learn {next(names)} --from-runs {span}",
    )
    yield (
        "export them as CSV",
        lambda: export_csv(workspace, ids, "runs.csv"),
        lambda: f"runs export --force runs.csv {span}",
    )
    write_cross_table("table.csv", 20 * scale)
    yield (
        f"read, lay out and export a context of {20 * scale} objects",
        lambda: save_figure(figure_of(draw(read_context("table.csv"), View())), "lattice.svg"),
        lambda: "diagram --force table.csv -o lattice.svg",
    )


def seconds(work: Callable[[], object]) -> str:
    return f"{min(timeit.repeat(work, 'gc.enable()', number=1, repeat=3)):.3f}"


def command_seconds(words: Callable[[], str]) -> str:
    command = [sys.executable, str(MAIN), "--db", "workspace.db"]
    return seconds(
        lambda: subprocess.run([*command, *words().split()], check=True, capture_output=True)
    )


def rows() -> Iterator[list[str]]:
    yield ["task", "Python, s", "command, s"]
    yield ["start", "", command_seconds(lambda: "--version")]
    for scale in (1, 10):
        with (
            tempfile.TemporaryDirectory() as folder,
            chdir(folder),
            Workspace("workspace.db") as workspace,
        ):
            for name, call, words in tasks(scale, workspace):
                yield [name, seconds(call), command_seconds(words) if words else ""]


if __name__ == "__main__":
    print_table(list(rows()))
