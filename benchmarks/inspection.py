"""What the Model view shows where there is nothing to find, and where there is.

python benchmarks/inspection.py [nothing] [something] [large]
"""

import sys
import time
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from solver.inspection.inspection import Inspection
from solver.inspection.record import Record
from solver.inspection.runs import inspect
from solver.problems.generators import generate
from solver.problems.problem import AnyProblem, BlackBox, Problem, Tables
from solver.problems.space import Variable
from solver.search.run import solve
from solver.search.settings import Settings

WAYS: dict[str, dict[str, Any]] = {
    "default": {},
    "hboa": {"algorithm": "hboa"},
    "no climbing": {"algorithm": "hboa", "hill_climbing": False},
    "paper": {"algorithm": "hboa", "hill_climbing": False, "population": 200},
    "ils": {"algorithm": "ils"},
}
SEEDS = range(100, 110)


def inspected(problem: AnyProblem, **settings: Any) -> tuple[Inspection, float]:
    """With the CPU seconds of inspecting."""
    result = solve(problem, Settings(**{"time_limit": 10.0} | settings))
    calls, started = result.calls.made if result.calls else (), time.process_time()
    found = inspect(Record(problem, result.settings, result.findings, result.splits, calls))
    return found, time.process_time() - started


def sums(seed: int) -> Iterator[tuple[str, AnyProblem]]:
    """Problems in which no two variables interact."""
    random, bits = np.random.default_rng(seed), np.arange(32)[:, None] >> np.arange(5) & 1
    for weights in (np.ones(100), 1.2 ** np.arange(100), random.integers(2, size=100)):
        tables = [(one, bits @ weights[one]) for one in random.permutation(100).reshape(-1, 5)]
        yield "stated", Problem(size=100, tables=Tables.of(tables))
    slopes = random.exponential(size=30)
    noises: list[Callable[[], float]] = [
        lambda: 0,
        lambda: random.normal(0, 2),
        lambda: 20 * (random.random() < 0.02),
    ]
    for noise in noises:
        yield "hidden", BlackBox(size=30, function=lambda x, noise=noise: x @ slopes + noise())


def rough_sum(x: dict[str, Any]) -> float:
    return float(abs(x["a"] - 0.3) + np.sin(12 * x["b"]) + x["c"] % 3 + len(x["d"]) + x["e"] ** 4)


def nothing() -> None:
    shown: dict[str, list[int]] = {}
    variables = [Variable(name, "real", -1, 1) for name in "abe"]
    variables += [Variable("c", "integer", 1, 20), Variable("d", "choice", choices=["x", "yy"])]
    for seed in SEEDS:
        for kind, problem in sums(seed):
            limit = {"max_calls": 1000} if problem.counts_calls else {"generations": 60}
            for way in WAYS.values():
                found, _ = inspected(problem, seed=seed, time_limit=0.5, **limit, **way)
                shown.setdefault(kind, []).append(len(found.links.strengths))
        found, _ = inspected(
            BlackBox(function=rough_sum, variables=variables), seed=seed, max_calls=80
        )
        shown.setdefault("mixed", []).append(len(found.links.strengths))
    for kind, links in shown.items():
        print(f"{kind}: {np.count_nonzero(links)} of {len(links)} runs show a link")


def hiff(size: int, seed: int) -> tuple[BlackBox, set[frozenset[str]]]:
    """Shuffled and with a random optimum; and its blocks."""
    random, widths = np.random.default_rng(seed), 2 ** np.arange(1, size.bit_length())
    order, flips = random.permutation(size), random.integers(2, size=size)

    def function(bits: np.ndarray) -> float:
        plain = (bits ^ flips)[order]
        return float(sum(w * np.sum(plain.reshape(-1, w).sum(axis=1) % w == 0) for w in widths))

    blocks = {frozenset(map(str, one)) for width in widths for one in order.reshape(-1, width)}
    return BlackBox(size=size, function=function, optimum=size * len(widths)), blocks


def something() -> None:
    for name in ("default", "no climbing"):
        counts = []
        for seed in SEEDS[: 10 if name == "default" else 3]:
            problem, blocks = hiff(64, seed)
            found, _ = inspected(problem, seed=seed, max_calls=20_000, **WAYS[name])
            groups = {frozenset(group) for level in found.levels() for group in level}
            counts.append((sum(len(one) <= 16 for one in groups & blocks), len(groups - blocks)))
        print(f"HIFF 64, {name}: (blocks of 2 to 16 out of 60, other groups) {counts}")
    kinds = {"trap": {"size": 50, "k": 5}, "nk": {"size": 50, "k": 3}, "spinglass": {"side": 7}}
    for kind, parameters in kinds.items():
        for form, name in (("stated", "default"), *(("hidden", one) for one in list(WAYS)[:3])):
            totals = np.zeros(3, int)
            for seed in SEEDS[:3]:
                stated = generate(kind, seed, **parameters)
                starts, variables = stated.scopes()
                scopes = np.split(variables, starts[1:-1])
                real = {pair for one in scopes for pair in combinations(sorted(one.tolist()), 2)}
                hidden = BlackBox(size=stated.size, function=stated.evaluate, sense=stated.sense)
                problem, limit = (stated, None) if form == "stated" else (hidden, 6000)
                found, _ = inspected(problem, seed=seed, max_calls=limit, **WAYS[name])
                links = set(map(tuple, np.transpose(found.links.pairs).tolist()))
                totals += len(links & real), len(real), len(links - real)
            print(f"{kind}, {form}, {name}: {totals[0]} of {totals[1]} pairs, {totals[2]} others")


def large() -> None:
    for problem in (
        generate("nk", size=5000, k=5, prove=False),
        generate("spinglass", side=100, prove=False),
        hiff(64, 0)[0],
        hiff(512, 0)[0],
    ):
        limits = (
            {"max_calls": 40_000, "time_limit": 60.0}
            if problem.counts_calls
            else {"time_limit": 2.0}
        )
        found, seconds = inspected(problem, **limits)
        print(f"{problem.name or 'HIFF'}, {problem.size}: {seconds:.2f} s. {found.notes[0]}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nothing, something, large)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
