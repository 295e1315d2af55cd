"""What a bias is worth on files, with default settings.

    python benchmarks/related.py days        a share of the terms is redrawn each day
    python benchmarks/related.py unrelated   the bias comes from other instances of the family

Every run ends at a proved optimum. The sides take turns, so that they share the machine's moods.
"""

import argparse
import statistics
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from solver.commands.tables import print_table
from solver.experience.bias import Bias, Experience, learn_bias
from solver.problems.generators import generate
from solver.problems.problem import Problem
from solver.proofs.methods import proved_optimum
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings

DAYS = 6
GAUSSIAN = {"kind": "spinglass", "couplings": "gaussian"}
SERIES: dict[str, dict[str, Any]] = {
    "NK 800": {"kind": "nk", "size": 800},
    "Gaussian 28×28": {**GAUSSIAN, "side": 28},
}
FAMILIES: dict[str, dict[str, Any]] = {
    "NK 100": {"kind": "nk", "size": 100},
    "NK 400": {"kind": "nk", "size": 400},
    "±J 10×10": {"kind": "spinglass", "side": 10},
    "±J 20×20": {"kind": "spinglass", "side": 20},
    "Gaussian 20×20": {**GAUSSIAN, "side": 20},
}


def days(kind: dict[str, Any], share: float, seed: int) -> Iterator[Problem]:
    """Each day, some tables are those of another instance. All have the same order."""
    random, problem = np.random.default_rng(seed), generate(seed=seed, prove=False, **kind)
    for day in range(DAYS + 1):
        yield replace(problem, optimum=proved_optimum(replace(problem, optimum=None), Progress()))
        count = len(problem.tables)
        values = problem.tables.values.reshape(count, -1).copy()
        other = generate(seed=1000 * seed + day + 1, prove=False, **kind).tables.values
        redrawn = random.choice(count, round(share * count), replace=False)
        values[redrawn] = other.reshape(count, -1)[redrawn]
        problem = replace(problem, tables=replace(problem.tables, values=values.ravel()))


def seconds(problem: Problem, seed: int, bias: Bias | None = None, start: Any = None) -> float:
    # A copy, so that no run gains by what an earlier one worked out.
    result = solve(replace(problem), Settings(seed=seed, start=start), bias)
    assert result.reached
    return result.cpu_seconds


def over_days(first_seed: int, count: int, runs: int) -> Iterator[list[str]]:
    yield ["files", "redrawn", "cold", "from the last solution", "with the bias", "speedup"]
    for name, kind in SERIES.items():
        for share in (0.02, 0.1):
            times = []
            for seed in range(first_seed, first_seed + count):
                bias, last = None, None
                for problem in days(kind, share, seed):
                    sides = ((None, None), (None, last), (bias, None))
                    for run in range(runs if bias else 0):
                        times.append([seconds(problem, run, *side) for side in sides])
                    result = solve(problem, bias=bias)
                    lesson = learn_bias([Experience.of(problem, result)])
                    bias, last = bias.merged(lesson) if bias else lesson, result.bits
            means = np.exp(np.log(times).mean(axis=0))
            cells = (f"{1000 * mean:.1f} ms" for mean in means)
            yield [name, f"{share:.0%}", *cells, f"{means[0] / means[2]:.1f}"]


def on_unrelated(first_seed: int, count: int, runs: int) -> Iterator[list[str]]:
    yield ["instances", "without", "with a bias", "time ratio"]
    for name, kind in FAMILIES.items():
        problems = [generate(seed=first_seed + number, **kind) for number in range(6 + 3 * count)]
        bias = learn_bias(Experience.of(problem, solve(problem)) for problem in problems[:6])
        times = []
        for problem in problems[6:]:
            for run in range(4 * runs):
                # Whichever goes first finds the caches colder.
                order = (1, -1)[run % 2]
                times.append(
                    [seconds(problem, run, side) for side in (None, bias)[::order]][::order]
                )
        plain, biased = map(statistics.geometric_mean, zip(*times, strict=True))
        yield [name, f"{1000 * plain:.2f} ms", f"{1000 * biased:.2f} ms", f"{biased / plain:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["days", "unrelated"])
    parser.add_argument("--seed", type=int, default=500, help="the first instance's")
    parser.add_argument(
        "--count", type=int, default=3, help="of series, or thrice as many instances"
    )
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    table = over_days if options.table == "days" else on_unrelated
    print_table(list(table(options.seed, options.count, options.runs)))
