"""Time reading instance files, beside the library that a user would read them with.

python benchmarks/reading.py [--large]

Times are CPU seconds, the best of three, until a problem or the peer's own model is ready.
--large adds the largest standard sizes, each read once in a process of its own for its memory.
"""

import argparse
import resource
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import dimod
import networkx
import numpy as np
import scipy.io
from dimod.serialization import coo
from loky import ProcessPoolExecutor
from pysat.formula import CNF, WCNF

from solver import generate, read_problem, save_problem
from solver.commands.tables import print_table
from solver.problems.explanation import Explanation

RANDOM = np.random.default_rng(0)
SIZE, ROWS = 100_000, 400_000


def write(path: Path, head: str, row: str, *columns: np.ndarray, tail: str = "") -> Path:
    table = np.column_stack(columns)
    with path.open("w") as stream:
        stream.write(head)
        for block in np.array_split(table, 1 + table.size // 10**6):
            stream.write(row * len(block) % tuple(block.ravel().tolist()))
        stream.write(tail)
    return path


def literals(size: int, count: int) -> np.ndarray:
    return RANDOM.integers(1, size + 1, (count, 3)) * RANDOM.choice([-1, 1], (count, 3))


def cases(folder: Path) -> Iterator[tuple[str, Path, str | None, str, Callable[[str], Any]]]:
    """What is read, its file and format, the peer, and how that reads it."""
    edges, weights = RANDOM.integers(1, SIZE + 1, (ROWS, 2)), RANDOM.integers(1, 100, ROWS)
    clauses = literals(SIZE, ROWS)
    path = write(folder / "a.cnf", f"p cnf {SIZE} {ROWS}\n", "%d %d %d 0\n", clauses)
    yield "CNF, 400,000 clauses", path, None, "python-sat", lambda name: CNF(from_file=name)
    path = write(folder / "a.wcnf", "", "%d %d %d %d 0\n", weights, clauses)
    yield "WCNF, 400,000 clauses", path, None, "python-sat", lambda name: WCNF(from_file=name)
    for title, row in (("numbered", "%d %d %d\n"), ("named", "n%d n%d %d\n")):
        path = write(folder / f"{title}.edges", "", row, edges, weights)
        peer = networkx.read_weighted_edgelist
        yield f"400,000 edges, {title}", path, "maxcut", "networkx", peer
    path = write(folder / "a.coo", "# vartype=BINARY\n", "%d %d %.6f\n", edges, weights / 7)
    yield (
        "COO, 400,000 entries",
        path,
        None,
        "dimod",
        lambda name: coo.loads(Path(name).read_text()),
    )
    head = f"%%MatrixMarket matrix coordinate real general\n{SIZE} {SIZE} {ROWS}\n"
    path = write(folder / "a.mtx", head, "%d %d %.6f\n", edges, weights / 7)
    yield (
        "MatrixMarket, 400,000 entries",
        path,
        "qubo",
        "SciPy",
        lambda name: scipy.io.mmread(name).tocsr(),
    )
    path = write(folder / "a.csv", "", "%d," * 999 + "%d\n", RANDOM.integers(-99, 99, (1000, 1000)))
    yield (
        "a matrix of 1,000 by 1,000",
        path,
        None,
        "numpy and dimod",
        lambda name: dimod.BQM(np.loadtxt(name, delimiter=","), "BINARY"),
    )
    rows = np.arange(SIZE)[:, None] + [0, 1, 2]
    names = "".join(f" x{number}\n" for number in range(SIZE + 2))
    head, tail = "Minimize\n obj: x0\nSubject To\n", f"Binary\n{names}End\n"
    path = write(folder / "a.lp", head, " x%d + x%d + x%d >= 1\n", rows, tail=tail)
    yield "LP, 100,000 constraints", path, None, "dimod", dimod.lp.load


def large_files(folder: Path) -> Iterator[tuple[str, Path]]:
    size, upper = 7000, np.triu_indices(7000)
    count, weights = len(upper[0]), RANDOM.integers(1, 100, len(upper[0]), np.int16)
    ends = [(each + 1).astype(np.int16) for each in upper]
    path = write(folder / "dense.sparse", f"{size} {count}\n", "%d %d %d\n", *ends, weights)
    yield "a dense QUBO of 7,000 variables", path
    size = 10**6
    edges, weights = RANDOM.integers(1, size + 1, (3 * size, 2)), RANDOM.choice([-1, 1], 3 * size)
    path = write(folder / "b.mc", f"{size} {3 * size}\n", "%d %d %d\n", edges, weights)
    yield "max-cut, a million vertices and 3 million edges", path
    path = write(
        folder / "b.cnf", f"p cnf {size} {4 * size}\n", "%d %d %d 0\n", literals(size, 4 * size)
    )
    yield "CNF, a million variables and 4 million clauses", path
    save_problem(generate("spinglass", side=1000, prove=False), folder / "b.json")
    yield "JSON, a spin glass of a million spins", folder / "b.json"


def cost_of_reading(path: Path) -> tuple[float, int]:
    started = time.process_time()
    read_problem(path)
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line
    )
    return time.process_time() - started, int(peak.split()[1]) >> 10


def seconds(work: Callable[[], object]) -> float:
    def clock() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    return min(timeit.repeat(work, "gc.enable()", clock, repeat=3, number=1))


def explain(path: Path) -> float:
    problem = read_problem(path)
    solution = RANDOM.integers(0, 2, problem.size, np.uint8)

    def work() -> object:
        answer = Explanation(problem, solution)
        return answer.flip_costs, answer.flip_breaks, answer.slacks

    return seconds(work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    is_large = parser.parse_args().large
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table: list[list[object]] = [["file", "ours s", "peer", "peer s", "times as fast"]]
        for title, path, format, peer, read in cases(folder):
            ours = seconds(partial(read_problem, path, format))
            theirs = seconds(partial(read, str(path)))
            table.append([title, ours, peer, theirs, theirs / ours])
        print_table(table)
        for name in ("a.lp", "a.wcnf"):
            print(f"Explaining a solution of {name}: {explain(folder / name):.3f} s")
        if is_large:
            table = [["file", "MB on disk", "CPU s", "peak MB"]]
            for title, path in large_files(folder):
                with ProcessPoolExecutor(1) as fresh:
                    cost = fresh.submit(cost_of_reading, path).result()
                table.append([title, path.stat().st_size >> 20, *cost])
            print_table(table)


if __name__ == "__main__":
    main()
