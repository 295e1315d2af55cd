"""Time hBOA and the default solver: beside black-box peers, to the optimum, and at scale.

    python benchmarks/hboa.py peers --peer LTGA "my-ltga {file} {seed} {population}" --peer P3 ...
    python benchmarks/hboa.py optimum
    python benchmarks/hboa.py scale

A peer's command gets an instance in our JSON format and prints its CPU seconds to the optimum.
If it needs a population, it starts from the one given and doubles it after each stall.
None of these instances was used for tuning.
"""

import argparse
import math
import resource
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from solver.commands.tables import print_table
from solver.problems import families
from solver.problems.generators import generate
from solver.problems.pairs import PairTables
from solver.problems.problem import Problem
from solver.problems.readers import read_problem, save_problem
from solver.search.run import solve
from solver.search.settings import Settings

DATA = Path(__file__).parents[2] / "shared" / "data" / "instances"
COUNT = 10
# A peer that takes longer is stopped, and counted as if it had just finished.
PEER_SECONDS = 10


def landscapes(size: int, first_seed: int = 0) -> list[Problem]:
    return [generate("nk", size=size, k=5, seed=first_seed + number) for number in range(COUNT)]


def glasses(side: int, first: int = 0) -> list[Problem]:
    name = "IsingSpinGlass_pm_{}_{}.txt"
    return [
        read_problem(DATA / "spinglass_p3" / name.format(side**2, first + n)) for n in range(COUNT)
    ]


def mean_times(problems: Sequence[Problem], seeds: int, **choices: Any) -> list[float]:
    """Each instance's mean CPU seconds; infinite if a run missed the optimum."""

    def seconds(problem: Problem, seed: int) -> float:
        result = solve(replace(problem), Settings(seed=seed, **choices))
        return result.cpu_seconds if result.reached else math.inf

    return [statistics.fmean(seconds(each, seed) for seed in range(seeds)) for each in problems]


def peer_seconds(command: str, problem: Problem, population: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        save_problem(problem, file := Path(folder) / "instance.json")
        words = [w.format(file=file, seed=1, population=population) for w in shlex.split(command)]
        try:
            return float(subprocess.check_output(words, timeout=PEER_SECONDS))
        except subprocess.TimeoutExpired:
            return PEER_SECONDS


def beside_peers(peers: Sequence[tuple[str, str]], seeds: int) -> Iterator[list[str]]:
    yield ["instances", "hBOA", *(name for name, _ in peers), "lead"]
    for name, population, problems in (
        ("NK 100", 200, landscapes(100)),
        ("NK 200", 400, landscapes(200)),
        ("±J 10×10", 50, glasses(10)),
        ("±J 20×20", 200, glasses(20)),
    ):
        ours = statistics.median(mean_times(problems, seeds, algorithm="hboa"))
        theirs = [
            statistics.median(peer_seconds(command, each, population) for each in problems)
            for _, command in peers
        ]
        lead = f"{min(theirs) / ours:.0f}×" if theirs else ""
        yield [name, *(f"{1000 * seconds:,.1f} ms" for seconds in (ours, *theirs)), lead]


def to_the_optimum(seeds: int) -> Iterator[list[str]]:
    yield ["instances", "default", "hBOA alone"]
    gaussian = {"side": 40, "couplings": "gaussian"}
    for name, problems, runs in (
        ("NK 200", landscapes(200, 100), seeds),
        ("±J 20×20", glasses(20, 10), seeds),
        ("NK 2,000", landscapes(2000, 100)[:5], 1),
        ("Gaussian 40×40", [generate("spinglass", seed=100 + n, **gaussian) for n in range(5)], 1),
    ):
        times = (mean_times(problems, runs, **choices) for choices in ({}, {"algorithm": "hboa"}))
        yield [name, *(f"{1000 * statistics.median(own):,.1f} ms" for own in times)]


def sparse_cut(size: int) -> Problem:
    edges = np.random.default_rng(0).integers(size, size=(5 * size // 2, 2), dtype=np.int32)
    return families.max_cut(size, edges, np.ones(len(edges)))


def dense_qubo(size: int) -> Problem:
    """Built in place, so that the peak of memory is the search's."""
    variables, at = np.empty(size**2, np.int32), size
    variables[:size] = np.arange(size)
    for row in range(size):
        pairs = variables[at : (at := at + 2 * (size - 1 - row))]
        pairs[::2], pairs[1::2] = row, np.arange(row + 1, size)
    weights = np.random.default_rng(0).integers(-100, 101, size * (size + 1) // 2, np.int8)
    shape = np.array([0.0, 1, 0, 0, 0, 1])
    return Problem(size=size, tables=PairTables(size, variables, weights.astype(float), shape))


def _measured_alone(build: Callable[[int], Problem], size: int) -> list[str]:
    problem, times = build(size), [0.0]
    result = solve(
        problem, Settings(time_limit=10), watch=lambda at, _: times.append(at.cpu_seconds)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    searching = result.trace["cpu_seconds"][result.trace["evaluations"] > 0][0]
    seconds = searching, np.diff(times).max(), result.cpu_seconds
    return [f"{size:,}", *(f"{each:.1f} s" for each in seconds), f"{peak:,.0f} MB"]


def at_scale() -> Iterator[list[str]]:
    yield ["instance", "variables", "searching after", "longest step", "ends after", "peak memory"]
    for name, build, size in (
        ("max-cut, degree 5", sparse_cut, 1_000_000),
        ("dense QUBO", dense_qubo, 7000),
    ):
        # A process each, so that each has a peak of its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield [name, *process.submit(_measured_alone, build, size).result()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["peers", "optimum", "scale"])
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"))
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    tables = {
        "peers": beside_peers(options.peer, options.seeds),
        "optimum": to_the_optimum(options.seeds),
        "scale": at_scale(),
    }
    print_table(list(tables[options.table]))


if __name__ == "__main__":
    main()
