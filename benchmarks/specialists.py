"""The default solver beside the specialists, on hard instances, one run at a time on one core.

    python benchmarks/specialists.py [FAMILY...] [--seeds N] [--also anneal]
        [--file FAMILY PATH BEST]... [--only-files] [--peer FAMILY NAME COMMAND]...

A command is given {file}, {seed} and {seconds}, and prints its best solution in 0s and 1s. No run
is told the best known value. Each cell is the median over the seeds.

The manual's native peers were built with -O3 -march=native: MQLib's BURER2002 (maxcut) and
GLOVER2010 (tour), filyouzicha/NuWLS (maxsat), and fmoessbauer/LibMVC's NuMVC and FastVC (cover),
set to count CPU time. RC2 runs with the faster of its plain and competition settings. CP-SAT needs
`ortools`; dwave-samplers gets four reads that fill its time. Neither is charged for its model.

The untuned Gset graphs are given by --only-files --file. So are five covers: frb50-23-3,
frb53-24-1, socfb-trinity100, topology_4855_15, and a random graph of 150,000 edges.
"""

import argparse
import math
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import clause_families
import quadratic_families
from family import Case, Family, Outcome, Peer, command_peer

from solver.commands.tables import print_table
from solver.problems.problem import Problem
from solver.problems.readers import read_problem
from solver.search.run import solve
from solver.search.settings import Settings

FAMILIES = {
    family.name: family for family in [*clause_families.FAMILIES, *quadratic_families.FAMILIES]
}


def ours(algorithm: str) -> Peer:
    def run(case: Case, problem: Problem, seed: int, seconds: float) -> Outcome:
        settings = Settings(algorithm=algorithm, seed=seed, time_limit=seconds)
        # A copy, so that no run gains by what an earlier one worked out.
        result = solve(replace(problem, optimum=None), settings)
        return Outcome(result.best, result.cpu_seconds if result.proved else None)

    return run


def median(problem: Problem, outcomes: list[Outcome]) -> Outcome:
    def badness(outcome: Outcome) -> tuple[float, float]:
        value = math.inf if outcome.value is None else -problem.sign * outcome.value
        return value, outcome.proved_after or math.inf

    return sorted(outcomes, key=badness)[len(outcomes) // 2]


def cell(outcome: Outcome) -> str:
    proof = "" if outcome.proved_after is None else f", proved in {outcome.proved_after:.2g} s"
    return "none" if outcome.value is None else f"{outcome.value:,.12g}{proof}"


def table(
    family: Family, cases: Iterable[Case], contenders: dict[str, tuple[Peer, float]], seeds: int
) -> Iterator[list[str]]:
    gaps: dict[str, list[float]] = {name: [] for name in contenders}
    titles = (f"{name}, {seconds:g} s" for name, (_, seconds) in contenders.items())
    yield [family.name, "tuned on", "best known", *titles]
    for case in cases:
        problem, cells = read_problem(case.path, family.format), []
        for name, (peer, seconds) in contenders.items():
            try:
                outcomes = [peer(case, problem, seed, seconds) for seed in range(seeds)]
            except ImportError:
                cells.append("not installed")
                continue
            cells.append(cell(typical := median(problem, outcomes)))
            if case.best_known:
                value = -problem.sign * math.inf if typical.value is None else typical.value
                gaps[name].append(problem.sign * (case.best_known - value) / abs(case.best_known))
        known = "" if case.best_known is None else f"{case.best_known:,.12g}"
        yield [case.path.name, "yes" if case.is_tuned_on else "no", known, *cells]
    means = (statistics.fmean(own) if own else math.inf for own in gaps.values())
    yield ["mean gap", "", "", *(f"{mean:.3%}" if mean < math.inf else "" for mean in means)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=", ".join(FAMILIES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--also", action="append", default=[], help="another of our algorithms")
    for option, last in (("--file", ("PATH", "BEST")), ("--peer", ("NAME", "COMMAND"))):
        parser.add_argument(option, nargs=3, action="append", default=[], metavar=("FAMILY", *last))
    parser.add_argument("--only-files", action="store_true", help="leave out the usual instances")
    options = parser.parse_args()
    for family in (FAMILIES[name] for name in options.families or FAMILIES):
        contenders = {name: (ours(name), family.seconds) for name in ("hybrid", *options.also)}
        given = {name: command_peer(run) for kind, name, run in options.peer if kind == family.name}
        for name, peer in {**family.peers, **given}.items():
            contenders[name] = peer, family.peer_seconds
        files = [
            Case(Path(p), float(best)) for kind, p, best in options.file if kind == family.name
        ]
        with tempfile.TemporaryDirectory() as folder:
            usual = [] if options.only_files else family.cases(Path(folder))
            print_table(list(table(family, [*usual, *files], contenders, options.seeds)))
        print(flush=True)


if __name__ == "__main__":
    main()
