"""Time `anneal` side by side with dwave-samplers.

    pip install dwave-samplers
    python benchmarks/annealing.py [--data FOLDER] [--seeds N] [--reads 1,10]

The schedule's constants were tuned on other instances. Times are CPU seconds; ours include all
preparation, and the peer's leave out the building of its model.
"""

import argparse
import csv
import math
import statistics
import time
from dataclasses import replace
from pathlib import Path

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

from solver.commands.tables import print_table
from solver.problems.problem import Problem
from solver.problems.readers import read_problem
from solver.search.run import solve
from solver.search.settings import Settings

DATA = Path(__file__).parents[2] / "shared" / "data" / "instances"
SWEEPS = 1000
READS_A_CALL = 20
MAX_READS = 400
SPIN_GLASSES = "spinglass_p3/*_400_?.txt"
QUADRATIC = [
    *(f"maxcut/{name}" for name in ("G1.txt", "G11.txt", "G13.txt", "G14.txt", "G32.txt")),
    *(f"maxcut/{name}" for name in ("g05_60.0", "pm1s_100.0", "*w01_100.0", "t?g*[057]_5555")),
    *(f"qubo/{name}.sparse" for name in ("bqp*-[13]", "gka1a")),
]


def instances(data: Path, patterns: list[str]) -> list[Problem]:
    """Each with the optimum or best known value that its folder lists."""
    problems = []
    for path in (path for pattern in patterns for path in sorted(data.glob(pattern))):
        with (path.parent / "optima.csv").open(encoding="utf-8") as stream:
            listed = next(row for row in csv.DictReader(stream) if row["file"] == path.name)
        problems.append(replace(read_problem(path), optimum=float(listed["optimum"])))
    return problems


def peer_model(problem: Problem) -> dimod.BinaryQuadraticModel:
    """An Ising model whose energy is minus our fitness."""
    constant, linear, first, second, weights = problem.tables.quadratic(problem.size)
    model = dimod.BinaryQuadraticModel.from_numpy_vectors(
        linear, (first, second, weights), constant + problem.constant, "BINARY"
    )
    model.scale(-problem.sign)
    return model.spin.copy()


def peer_reads(
    model: dimod.BinaryQuadraticModel, reads: int, seed: int
) -> tuple[np.ndarray, float]:
    """Each read's fitness, and the time of them all."""
    started = time.process_time()
    samples = SimulatedAnnealingSampler().sample(
        model, num_reads=reads, num_sweeps=SWEEPS, seed=seed
    )
    return -samples.record.energy, time.process_time() - started


def peer_time_to_optimum(problem: Problem, seed: int) -> float:
    """It is charged only for the reads up to its first success, or `MAX_READS` if it has none."""
    model, spent = peer_model(problem), 0.0
    for call in range(MAX_READS // READS_A_CALL):
        fitness, seconds = peer_reads(model, READS_A_CALL, 1000 * seed + call)
        hits = np.flatnonzero(fitness >= problem.sign * problem.optimum)
        if len(hits):
            return spent + seconds * (hits[0] + 1) / READS_A_CALL
        spent += seconds
    return spent


def time_to_optimum(problem: Problem, algorithm: str, seed: int, limit: float) -> float:
    result = solve(problem, Settings(algorithm=algorithm, seed=seed, time_limit=limit))
    return result.cpu_seconds if result.reached else math.inf


def fitness_within(problem: Problem, seconds: float, seed: int) -> float:
    """Only steps that ended in time count, and the run is given no target to stop at."""
    settings = Settings(algorithm="anneal", seed=seed, time_limit=seconds)
    trace = solve(replace(problem, optimum=None), settings).trace
    return (problem.sign * trace["best"][trace["cpu_seconds"] <= seconds]).max(initial=-math.inf)


def ground_states(data: Path, seeds: range) -> list[list[object]]:
    rows: list[list[object]] = []
    for problem in instances(data, [SPIN_GLASSES]):
        peer = statistics.median(peer_time_to_optimum(problem, seed) for seed in seeds)
        ours = statistics.median(time_to_optimum(problem, "anneal", seed, 5) for seed in seeds)
        rows.append([problem.name, peer, ours])
    rows.append(["median", *(statistics.median(row[i] for row in rows) for i in (1, 2))])
    return [
        ["20×20, time to the optimum", "dwave-samplers (ms)", "anneal (ms)", "ratio"],
        *([name, f"{1e3 * a:.1f}", f"{1e3 * b:.2f}", f"{a / b:.0f}"] for name, a, b in rows),
    ]


def half_the_time(data: Path, seeds: range, reads: int) -> list[list[object]]:
    header = [f"{reads} × {SWEEPS} sweeps", "listed", "its time (ms)", "its mean best"]
    rows: list[list[object]] = [[*header, "ours in half the time", "ours is"]]
    for problem in instances(data, QUADRATIC):
        model = peer_model(problem)
        runs = [peer_reads(model, reads, seed) for seed in seeds]
        seconds = statistics.median(seconds for _, seconds in runs)
        peer = statistics.mean(float(fitness.max()) for fitness, _ in runs)
        ours = statistics.mean(float(fitness_within(problem, seconds / 2, seed)) for seed in seeds)
        verdict = "equal" if math.isclose(ours, peer) else "better" if ours > peer else "worse"
        values = (
            f"{problem.sign * fitness:.1f}".replace("inf", "none") for fitness in (peer, ours)
        )
        rows.append(
            [problem.name, f"{problem.optimum:.0f}", f"{1e3 * seconds:.1f}", *values, verdict]
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=DATA, help="the public instances")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--reads", default="1,10", help="the peer's budgets, in reads")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"there are no instances in {options.data}; give --data")
    seeds = range(options.seeds)
    print_table(ground_states(options.data, seeds))
    for reads in options.reads.split(","):
        print()
        print_table(half_the_time(options.data, seeds, int(reads)))


if __name__ == "__main__":
    main()
