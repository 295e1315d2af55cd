"""`auto` beside each algorithm, on instances that its knowledge has not seen.

python benchmarks/auto.py [--count N] [--time-limit S] [--seed N]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from fca.advisor.discrete import choose
from fca.advisor.discrete.races import race_times, with_best_known
from fca.advisor.discrete.records import RACED
from fca.advisor.discrete.structured import race_instance
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

# None of these generator settings is in the shipped knowledge.
SIZES = {
    "spinglass": ("side", 20, 70),
    "nk": ("size", 200, 2000),
    "nk-random": ("size", 100, 500),
    "trap": ("size", 200),
    "maxsat": ("size", 200),
    "vertexcover": ("size", 300),
    "qubo": ("size", 400),
    "tour": ("size", 20),
}


def print_row(name: str, races: list[dict[str, float]], note: str) -> None:
    means = [1000 * geometric_mean(race[column] for race in races) for column in races[0]]
    print(f"| {name} | {' | '.join(f'{mean:,.2f}' for mean in means)} | {note} |", flush=True)


def main(count: int, limit: float, first_seed: int, workspace: Workspace) -> None:
    print("Geometric mean of the CPU milliseconds to the best known value.\n")
    print(f"| instances | {' | '.join(RACED)} | auto | of which choosing | chosen |")
    print("|---" * (len(RACED) + 4) + "|")
    progress, everything = Progress(), []
    for kind, (parameter, *sizes) in SIZES.items():
        for size in sizes:
            races, chosen = [], Counter[str]()
            for seed in range(first_seed, first_seed + count):
                problem = race_instance(kind, seed, **{parameter: size})
                problem = with_best_known(problem, limit, progress)
                times = race_times(problem, limit, progress)
                choice = choose(problem, workspace)
                chosen[choice.algorithm] += 1
                auto = times[choice.algorithm] + choice.cpu_seconds
                races.append(times | {"auto": auto, "choosing": choice.cpu_seconds})
            print_row(f"{kind} {size}", races, ", ".join(f"{n} {a}" for a, n in chosen.items()))
            everything += races
    print_row("**all**", everything, "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3, help="instances of each kind and size")
    parser.add_argument("--time-limit", type=float, default=0.5)
    parser.add_argument("--seed", type=int, default=4000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "empty.db")) as empty:
        main(arguments.count, arguments.time_limit, arguments.seed, empty)
