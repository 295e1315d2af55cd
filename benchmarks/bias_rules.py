"""Auto beside never and always using a bias, on instances that neither it nor the rules saw.

python benchmarks/bias_rules.py [--tried N] [--count N] [--runs N] [--seed N]
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from fca import choose, try_bias
from fca.advisor.discrete.races import with_best_known
from solver.experiments.performance import MISS_FACTOR
from solver.operations.solving import RunRequest
from solver.problems.generators import generate
from solver.problems.problem import Problem
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.learning import learn_from_problems
from solver.store.workspace import Workspace

# The bias is learned on one instance of each. In the others, this share of its tables is redrawn.
KINDS: dict[str, tuple[dict[str, Any], float]] = {
    "NK 800, 2% redrawn": ({"kind": "nk", "size": 800}, 0.02),
    "±J 20×20, 20% redrawn": ({"kind": "spinglass", "side": 20}, 0.2),
    "traps 200, unrelated": ({"kind": "trap", "size": 200}, 1),
}
LIMIT = 0.5


def instance(name: str, seed: int, offset: int = 0) -> Problem:
    kind, share = KINDS[name]
    first, other = (generate(seed=own, prove=False, **kind) for own in (seed, seed + offset))
    if share < 1:
        count = len(first.tables)
        values = first.tables.values.reshape(count, -1).copy()
        redrawn = np.random.default_rng(offset).choice(count, round(share * count), replace=False)
        values[redrawn] = other.tables.values.reshape(count, -1)[redrawn]
        other = replace(other, tables=replace(first.tables, values=values.ravel()), optimum=None)
    return with_best_known(other, LIMIT, Progress())


def main(tried: int, count: int, runs: int, seed: int, folder: str) -> None:
    settings = Settings(time_limit=LIMIT, seed=seed)
    with Workspace(Path(folder, "a.db")) as taught, Workspace(Path(folder, "b.db")) as empty:
        learn_from_problems(taught, "past", [instance(name, seed) for name in KINDS], settings)
        bias = taught.biases.get("past")
        pairs = [instance(name, seed, 1 + at) for name in KINDS for at in range(tried)]
        print(*try_bias(taught, "past", pairs, settings), sep="\n")
        print("\nGeometric mean of the CPU milliseconds, choosing included.\n")
        print("| instances | never | always | Auto | Auto chose |\n|---|---|---|---|---|")
        sides = (empty, None), (taught, "past"), (taught, None)
        everything: list[list[float]] = []
        for name in KINDS:
            times, chosen = [], Counter[str]()
            for problem in (instance(name, seed, 100 + at) for at in range(count)):
                choices = [choose(replace(problem), *side) for side in sides]
                asked = [RunRequest(settings=settings).following(one) for one in choices]
                chosen[asked[-1].method(problem)] += 1
                for turn in zip(*(request.repeated(runs) for request in asked), strict=True):
                    ends = [solve(replace(problem), r.settings, r.bias and bias) for r in turn]
                    spent = [e.cpu_seconds if e.reached else MISS_FACTOR * LIMIT for e in ends]
                    times.append(np.add(spent, [one.cpu_seconds for one in choices]).tolist())
            print_row(name, times, ", ".join(f"{n} {method}" for method, n in chosen.items()))
            everything += times
        print_row("**all**", everything, "")


def print_row(name: str, times: list[list[float]], note: str) -> None:
    means = (f"{1000 * geometric_mean(own):.1f}" for own in zip(*times, strict=True))
    print(f"| {name} | {' | '.join(means)} | {note} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tried", type=int, default=8, help="paired instances of each kind")
    parser.add_argument("--count", type=int, default=12, help="held-out instances of each kind")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=5000)
    with tempfile.TemporaryDirectory() as scratch:
        main(**vars(parser.parse_args()), folder=scratch)
