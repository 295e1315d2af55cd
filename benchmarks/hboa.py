"""Time hBOA to the optimum: beside peers, with each part of a bias, and at scale.

    python benchmarks/hboa.py peers --peer LTGA "my-ltga {file} {seed} {population}" --peer P3 ...
    python benchmarks/hboa.py bias
    python benchmarks/hboa.py scale

A peer's command gets an instance in our JSON format and prints its CPU seconds to the optimum.
If it needs a population, it starts from the one given and doubles it after each stall.
None of these instances was used for tuning.
"""

import argparse
import csv
import math
import resource
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from solver.commands.tables import print_table
from solver.experience.bias import Bias, Experience, learn_bias
from solver.problems.generators import generate
from solver.problems.problem import Problem
from solver.problems.readers import read_problem, save_problem
from solver.search.run import solve
from solver.search.settings import Settings

DATA = Path(__file__).parents[2] / "shared" / "data" / "instances"
COUNT = 10
# A peer that takes longer is stopped, and counted as if it had just finished.
PEER_SECONDS = 10
PAPER_KAPPA = {"nk": 7.0, "spinglass": 3.0}


def landscapes(size: int, first_seed: int = 0) -> list[Problem]:
    return [generate("nk", size=size, k=5, seed=first_seed + number) for number in range(COUNT)]


def glasses(side: int) -> list[Problem]:
    name = "IsingSpinGlass_pm_{}_{}.txt"
    return [read_problem(DATA / "spinglass_p3" / name.format(side**2, n)) for n in range(COUNT)]


def gaussian_glasses(side: int) -> list[Problem]:
    return [generate("spinglass", side=side, couplings="gaussian", seed=n) for n in range(COUNT)]


def bias_from(problems: Sequence[Problem]) -> Bias:
    runs = [(each, solve(each, Settings(seed=seed))) for each in problems for seed in range(3)]
    return learn_bias(
        Experience(each, run.splits, run.population) for each, run in runs if run.splits
    )


def mean_times(
    problems: Sequence[Problem], seeds: int, bias: Bias | None = None, **choices: Any
) -> list[float]:
    """Each instance's mean CPU seconds; infinite if a run missed the optimum."""

    def seconds(problem: Problem, seed: int) -> float:
        result = solve(replace(problem), Settings(seed=seed, **choices), bias)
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
    yield ["instances", "hBOA", "biased", *(name for name, _ in peers), "lead", "lead, biased"]
    for name, population, problems, smaller in (
        ("NK 100", 200, landscapes(100), landscapes(50, 2000)),
        ("NK 200", 400, landscapes(200), landscapes(100, 2000)),
        (
            "±J 10×10",
            50,
            glasses(10),
            [generate("spinglass", side=8, seed=n) for n in range(COUNT)],
        ),
        ("±J 20×20", 200, glasses(20), glasses(14)),
    ):
        biases = None, bias_from(smaller)
        ours = [statistics.median(mean_times(problems, seeds, bias)) for bias in biases]
        theirs = [
            statistics.median(peer_seconds(command, each, population) for each in problems)
            for _, command in peers
        ]
        leads = [f"{min(theirs) / seconds:.0f}×" if theirs else "" for seconds in ours]
        yield [name, *(f"{1000 * seconds:,.1f} ms" for seconds in ours + theirs), *leads]


def parts_of_a_bias(seeds: int) -> Iterator[list[str]]:
    """Speedups as the parts are added one by one."""
    yield ["instances", "learned on", "unbiased", "prior", "+ own κ", "+ pruning", "+ population"]
    for name, problems, source, smaller in (
        ("NK 200", landscapes(200), "NK 100", landscapes(100, 2000)),
        ("NK 400", landscapes(400), "NK 100", landscapes(100, 2000)),
        ("±J 20×20", glasses(20), "14×14", glasses(14)),
        ("Gaussian 24×24", gaussian_glasses(24), "14×14", gaussian_glasses(14)),
    ):
        whole = bias_from(smaller)
        prior = replace(whole, populations={})
        base = statistics.geometric_mean(mean_times(problems, seeds))
        speedups = []
        for bias, kappa, prunes in (
            (prior, PAPER_KAPPA[problems[0].family], False),
            (prior, None, False),
            (prior, None, True),
            (whole, None, True),
        ):
            times = mean_times(problems, seeds, bias, kappa=kappa, pruning=prunes)
            speedups.append(base / statistics.geometric_mean(times))
        yield [name, source, f"{1000 * base:.3g} ms", *(f"{each:.2f}" for each in speedups)]


def listed(name: str) -> Problem:
    path = DATA / name
    with (path.parent / "optima.csv").open(encoding="utf-8") as stream:
        row = next(row for row in csv.DictReader(stream) if row["file"] == path.name)
    return replace(read_problem(path), optimum=float(row["optimum"]))


def _measured_alone(problem: Problem, settings: Settings) -> list[str]:
    result = solve(problem, settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    known = "" if problem.optimum is None else f"{problem.optimum:.10g}"
    costs = f"{result.cpu_seconds:.3g} s", f"{result.population:,}", f"{peak:.0f} MB"
    return [f"{problem.size:,}", f"{result.best:.10g}", known, *costs]


def at_scale() -> Iterator[list[str]]:
    yield ["instance", "variables", "best", "best known", "CPU time", "population", "peak memory"]
    usual, one_generation = Settings(), Settings(generations=1)
    for name, problem, settings in (
        *((f"NK {n:,}", generate("nk", size=n, k=5, seed=0), usual) for n in (500, 1000, 2000)),
        ("±J 20×20", glasses(20)[0], usual),
        ("±J 20×20, no target", replace(glasses(20)[0], optimum=None), usual),
        *((f"±J {n}×{n}", generate("spinglass", side=n, seed=0), usual) for n in (30, 40)),
        *(
            (f"Gset {name}", listed(f"maxcut/{name}.txt"), usual)
            for name in ("G1", "G11", "G14", "G32")
        ),
        ("MaxSAT auctions", listed("wcnf/auctions_wt-cat_sched_60_70_0003.txt.wcnf"), usual),
        ("MaxSAT brock200_4", listed("wcnf/brock200_4.clq.wcnf.xz"), usual),
        ("NK, one generation", generate("nk", size=10_000, k=5, prove=False), one_generation),
    ):
        # A process each, so that each has a peak of its own.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield [name, *process.submit(_measured_alone, problem, settings).result()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["peers", "bias", "scale"])
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"))
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    tables = {
        "peers": beside_peers(options.peer, options.seeds),
        "bias": parts_of_a_bias(options.seeds),
        "scale": at_scale(),
    }
    print_table(list(tables[options.table]))


if __name__ == "__main__":
    main()
