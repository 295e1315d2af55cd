"""Calls to a user's function, with default settings, beside peers and controls.

    python benchmarks/functions.py five|weights|features|cost|workers|noise
    python benchmarks/functions.py pbo [PEERS.jsonl]     # from benchmarks/function_peers.py

The search was tuned on other seeds and instances than these.
"""

import json
import math
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import gmean, rankdata

from solver import BlackBox, Experience, Settings, Tables, generate, learn_bias, read_problem, solve

DATA = Path(__file__).parents[2] / "shared" / "data" / "instances"
# The better of P3 and DSMGA-II: calls to the optimum, median of three seeds.
PEERS = {
    "trap 50": 3888,
    "trap 100": 12102,
    "Ising 100": 10746,
    "Ising 196": 45836,
    "NK 100": 217183,
}


def hidden(problem, order=slice(None)):
    """A problem as a function, whose terms the search cannot read."""
    return BlackBox(
        size=problem.size,
        sense=problem.sense,
        optimum=problem.optimum,
        function=lambda bits: problem.constant + problem.tables.look_up(bits[order]).sum(),
    )


def run(function, seed, bias=None, max_calls=50_000, **settings):
    return solve(function, Settings(seed=seed, max_calls=max_calls, **settings), bias)


def calls(function, seed, bias=None, **settings):
    result = run(function, seed, bias, **settings)
    assert result.reached
    return result.evaluations


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:,.4g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def five():
    files = ("IsingSpinGlass_pm_100_0*", "IsingSpinGlass_pm_196_0*", "pnk100_4_1_0")
    problems = [generate("trap", size=size, k=5, seed=1) for size in (50, 100)]
    problems += [read_problem(next(DATA.rglob(name))) for name in files]
    row("function", "ours", "better peer", "ratio", "ms a call")
    ratios = []
    for (name, peer), problem in zip(PEERS.items(), problems, strict=True):
        results = [run(hidden(problem), seed) for seed in (1, 2, 3)]
        assert all(result.reached for result in results)
        ours = int(np.median([result.evaluations for result in results]))
        ratios.append(peer / ours)
        row(name, ours, peer, ratios[-1], max(map(own_ms, results)))
    row("geometric mean", "", "", float(gmean(ratios)), "")


def own_ms(result):
    return 1000 * (result.cpu_seconds - result.calls.seconds) / result.evaluations


def pbo(peers_file=None):
    from function_peers import CALLS, CHECKPOINTS, INSTANCES, SIZE, measured, one_plus_one

    def ours(function, seed):
        run(BlackBox(size=SIZE, function=function), seed, max_calls=CALLS)

    cases = [(number, instance) for number in range(1, 26) for instance in INSTANCES]
    records = [measured(each, *case) for each in (ours, one_plus_one) for case in cases]
    if peers_file:
        records += map(json.loads, Path(peers_file).read_text().splitlines())
    best = {}
    for record in records:
        best.setdefault(record["optimiser"], {})[record["function"], record["instance"]] = record[
            "best"
        ]
    for place, checkpoint in enumerate(CHECKPOINTS):

        def means(names, number, place=place):
            shared = [i for i in INSTANCES if all((number, i) in best[name] for name in names)]
            return [
                round(np.mean([best[name][number, i][place] for i in shared]), 6) for name in names
            ]

        print(f"After {checkpoint} calls")
        for rival in list(best)[1:]:
            leads = [np.subtract(*means(["ours", rival], number)) for number in range(1, 26)]
            behind = [number for number, lead in enumerate(leads, 1) if lead < 0]
            row(
                rival,
                f"ahead on {sum(lead > 0 for lead in leads)}",
                f"behind on {behind}",
                f"{len(best[rival])} runs",
            )
        ranks = np.mean([rankdata(np.negative(means(best, number))) for number in range(1, 26)], 0)
        row("mean rank", *(f"{name} {rank:.2f}" for name, rank in zip(best, ranks, strict=True)))


FAMILIES = {
    "Gaussian glass 7×7": ("spinglass", {"side": 7, "couplings": "gaussian"}),
    "NK 50, order 4": ("nk", {"size": 50, "k": 3}),
    "NK 100, order 5": ("nk", {"size": 100, "k": 4}),
}


def reweighted(family, structure, day):
    """One shuffled structure, with weights drawn afresh each day."""
    kind, parameters = FAMILIES[family]
    tables = generate(kind, seed=structure, prove=False, **parameters).tables
    other = generate(kind, seed=1000 * structure + day, prove=False, **parameters)
    problem = replace(other, tables=Tables(tables.starts, tables.variables, other.tables.values))
    problem = replace(problem, optimum=solve(problem, Settings(algorithm="exact")).best)
    return hidden(problem, np.random.default_rng(structure).permutation(problem.size))


def series(functions, **settings):
    """The bias of a series as `--learn` builds it, and its last result."""
    lessons = []
    for seed, function in enumerate(functions):
        result = run(function, seed, learn_bias(lessons) if lessons else None, **settings)
        lessons.append(Experience.of(function, result))
    return learn_bias(lessons), result


def weights(*chosen):
    row(
        "family",
        "no bias",
        "last solution only",
        "after a series of 3",
        "after 3 plain runs",
        "wrong bias",
        "ms a call",
    )
    for family in [list(FAMILIES)[int(number)] for number in chosen] or FAMILIES:
        counts, costs = [], []
        for structure in range(1, 4 if "100" in family else 6):
            days = [reweighted(family, structure, day) for day in range(5)]
            bias, last = series(days[:3])
            plain = learn_bias(Experience.of(day, run(day, 7)) for day in days[:3])
            wrong, _ = series([reweighted(family, structure + 50, day) for day in range(2)])
            for seed, day in enumerate(days[3:], 3):
                warm = run(day, seed, bias)
                assert warm.reached
                costs.append(own_ms(warm))
                others = [calls(day, seed, each) for each in (plain, wrong)]
                counts.append(
                    [calls(day, seed), calls(day, seed, start=last.bits), warm.evaluations, *others]
                )
        row(family, *np.round(gmean(counts)).astype(int), float(np.mean(costs)))


def selection(seed, day, step, size=50, window=200):
    """Choose features for ridge regression, scored by cross-validation on a sliding window."""
    random = np.random.default_rng(seed)
    causes = random.normal(size=(window + 10 * step, 15))
    features = causes[:, random.integers(15, size=size)] * random.uniform(0, 1.5, size)
    features += random.normal(size=features.shape)
    target = causes[:, :8] @ random.normal(size=8) + random.normal(size=len(causes))
    rows = slice(day * step, day * step + window)
    table = np.roll(np.column_stack([features, target])[rows], day * step, axis=0)
    # A row stays in its fold as the window moves.
    folds = table.reshape(5, -1, size + 1)
    grams = folds.transpose(0, 2, 1) @ folds
    trained = grams.sum(axis=0) - grams

    def error(bits):
        kept = np.flatnonzero(bits)
        gram = trained[:, kept[:, None], kept] + np.eye(len(kept))
        slopes = np.linalg.solve(gram, trained[:, kept, -1:])
        return math.sqrt(
            np.square(folds[:, :, kept] @ slopes - folds[:, :, -1:]).mean()
        ) + 0.002 * len(kept)

    return BlackBox(size=size, function=error, sense="min")


def features(step=20, first_seed=1, budgets=(150, 300, 600)):
    row(
        "budget",
        "no bias",
        "last solution only",
        "bias",
        "within a third: last solution",
        "bias",
        "wrong bias",
    )
    for budget in budgets:
        counts = []
        for seed in range(int(first_seed), int(first_seed) + 8):
            days = [selection(seed, day, int(step)) for day in range(6)]
            wrong, _ = series(
                [selection(seed + 50, day, int(step)) for day in range(2)], max_calls=budget
            )
            bias, last = series(days[:3], max_calls=budget)
            for number, day in enumerate(days[3:]):
                cold = run(day, number, max_calls=budget)
                warm = run(day, number, bias, max_calls=budget)
                started = run(day, number, max_calls=budget, start=last.bits, target=cold.best)
                misled = run(day, number + 10, wrong, max_calls=2 * budget, target=cold.best)
                again = run(day, number + 10, max_calls=2 * budget, target=cold.best)
                counts.append(
                    [first_at(each, cold.best) for each in (cold, started, warm, misled, again)]
                )
                bias, last = bias.merged(learn_bias([Experience.of(day, warm)])), warm
        medians, within = np.median(counts, axis=0), (np.array(counts) <= budget / 3).sum(axis=0)
        harm = gmean(np.minimum(counts, 2 * budget))
        row(
            budget,
            *medians[:3],
            *(f"{hits} of {len(counts)}" for hits in within[1:3]),
            f"{harm[3] / harm[4]:.2f}×",
        )


def first_at(result, value):
    hits = result.trace["evaluations"][result.trace["best"] <= value + 1e-12]
    return float(hits[0]) if len(hits) else math.inf


def cost():
    row("function", "variables", "calls", "ms a call")
    for size in (50, 200, 1000, 5000):
        nk = hidden(generate("nk", size=size, k=3, seed=1, prove=False))
        bent = replace(
            nk,
            function=lambda bits, nk=nk: (
                math.sqrt(nk.function(bits)) + math.sin(bits[::3].sum()) / 50
            ),
        )
        for name, function in (("exact sum", nk), ("no exact sum", bent)):
            result = run(function, 1, max_calls=min(40 * size, 20_000 if size < 5000 else 18_000))
            row(name, size, result.evaluations, own_ms(result))


def workers():
    row("workers", "calls", "rounds")
    for count in (1, 4, 16):
        results = [
            run(reweighted("Gaussian glass 7×7", seed, 0), seed, workers=count)
            for seed in range(1, 6)
        ]
        row(
            count,
            *np.round(gmean([[one.evaluations, one.generations + 1] for one in results])).astype(
                int
            ),
        )


def noise():
    row(
        "standard deviation",
        "true value as a share of the optimum: noisy=True",
        "noisy=False",
        "anneal",
    )
    for deviation in (0.5, 2.0):
        shares = []
        for seed in range(1, 6):
            true, random = reweighted("Gaussian glass 7×7", seed, 0), np.random.default_rng(seed)
            noisy = replace(
                true,
                optimum=None,
                function=lambda bits, f=true.function, r=random, d=deviation: (
                    f(bits) + r.normal(0, d)
                ),
            )
            results = [run(replace(noisy, noisy=True), seed, max_calls=1000)]
            results += [
                run(noisy, seed, max_calls=1000, algorithm=name) for name in ("surrogate", "anneal")
            ]
            shares.append([true.function(one.solution) / true.optimum for one in results])
        row(deviation, *np.mean(shares, axis=0))


if __name__ == "__main__":
    started = time.process_time()
    globals()[sys.argv[1]](*sys.argv[2:])
    print(f"{time.process_time() - started:.0f} CPU seconds")
