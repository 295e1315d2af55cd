"""`advise run auto` beside its members and its peers, with every call counted.

python benchmarks/continuous.py RESULTS.csv [CONTENDER...] [--seeds 1,2] [--label NAME]

A CONTENDER is auto, one of our optimisers, cma or NGOpt (which needs nevergrad). Its scores are
added to RESULTS.csv, and all of that file is then shown beside its first contender.

CEC 2022 and the classic suite were not used in learning or design; other instances of BBOB and
ManyAffine were. The manual's NGOpt is nevergrad 1.0.12, which needs numpy below 2.4, with
--budgets 50. Its ManyAffine is --suites ManyAffine --seeds 2,3.
"""

import argparse
import csv
import time
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from suites import SUITES, Case

from fca.advisor.objective import Objective
from fca.advisor.optimisers.run import minimise

# Calls a variable.
BUDGETS = (50, 500, 1000)
# These plan for their budget. For the others, the start of a long run is a short run.
PLANNERS = ("auto", "NGOpt")
SOLVED = 1e-8


class Over(BaseException):
    """The budget is spent, or the minimum is found."""


def errors_of(contender: str, case: Case, budget: int, seed: int) -> np.ndarray:
    """The best error after each call, as the function itself saw it."""
    errors = []

    def function(x):
        value = float(case.function(np.asarray(x, float)))
        errors.append(value - case.minimum)
        if len(errors) == budget or errors[-1] <= SOLVED:
            raise Over
        return value

    with suppress(Over), warnings.catch_warnings(action="ignore"):
        if contender in PEERS:
            PEERS[contender](function, case, budget, seed)
        else:
            minimise(
                Objective.within(function, len(case.lower), case.lower, case.upper),
                contender,
                budget,
                seed=seed,
            )
    return np.minimum.accumulate(errors)


def pycma(function, case: Case, budget: int, seed: int) -> None:
    """With restarts from random points, as its manual advises."""
    import cma

    random, width = np.random.default_rng(seed), case.upper - case.lower
    options = {"bounds": [0, 1], "seed": seed, "verbose": -9, "verb_log": 0}

    def start():
        return random.uniform(0.1, 0.9, len(width))

    cma.fmin2(lambda x: function(case.lower + width * x), start, 0.2, options, restarts=9)


def ngopt(function, case: Case, budget: int, seed: int) -> None:
    import nevergrad

    box = nevergrad.p.Array(shape=case.lower.shape, lower=case.lower, upper=case.upper)
    box.random_state = np.random.RandomState(seed)
    optimiser = nevergrad.optimizers.NGOpt(box, budget=budget)
    for _ in range(budget):
        candidate = optimiser.ask()
        optimiser.tell(candidate, function(candidate.value))


PEERS = {"cma": pycma, "NGOpt": ngopt}


def score(errors: np.ndarray, budget: int) -> float:
    """The mean over calls of 1 − (log10 of the error, clipped to −8…2, + 8) / 10."""
    errors = np.pad(errors, (0, budget), "edge")[:budget]
    return float((1 - (np.log10(errors.clip(SOLVED, 100)) + 8) / 10).mean())


def measure(contender: str, case: Case, seed: int, budgets: list[int]):
    """For each budget, the score, the calls made and the CPU seconds."""
    n, errors = len(case.lower), None
    for budget in sorted(budgets, reverse=True):
        started, calls = time.process_time(), 0
        if errors is None or contender in PLANNERS:
            calls = len(errors := errors_of(contender, case, budget * n, seed))
        yield budget, score(errors, budget * n), calls, time.process_time() - started


def show(path: Path) -> None:
    scores, costs = defaultdict(dict), defaultdict(lambda: np.zeros(2))
    with path.open() as stream:
        for label, suite, name, seed, budget, value, *cost in csv.reader(stream):
            scores[label][suite, name, seed, int(budget)] = float(value)
            costs[label] += np.array(cost, float)
    first = next(iter(scores.values()))
    print(f"| | {' | '.join(SUITES)} | all | beside the first | µs a call |")
    print("|---" * (len(SUITES) + 4) + "|")
    for label, own in scores.items():
        cells, leads = [], []
        for suite in SUITES:
            means = [_mean(own, suite, budget) for budget in BUDGETS]
            cells.append(" / ".join("–" if np.isnan(m) else f"{m:.3f}" for m in means))
            by_function = defaultdict(list)
            for key in own.keys() & first.keys():
                if key[0] == suite:
                    by_function[key[1]].append(own[key] - first[key])
            leads += [[np.mean(each) for each in by_function.values()]] * bool(by_function)
        overall = np.nanmean([_mean(own, suite, budget) for suite in SUITES for budget in BUDGETS])
        error = np.sqrt(sum(np.var(each, ddof=1) / len(each) for each in leads)) / len(leads)
        lead = f"{np.mean([np.mean(each) for each in leads]):+.3f} ± {error:.3f}"
        calls, seconds = costs[label]
        cells += [f"{overall:.3f}", lead, f"{1e6 * seconds / calls:,.0f}"]
        print(f"| {label} | {' | '.join(cells)} |")


def _mean(scores: dict, suite: str, budget: int) -> float:
    own = [value for key, value in scores.items() if (key[0], key[3]) == (suite, budget)]
    return float(np.mean(own)) if own else np.nan


def numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("contenders", nargs="*")
    parser.add_argument("--seeds", type=numbers, default=[1])
    parser.add_argument("--budgets", type=numbers, default=BUDGETS)
    parser.add_argument("--suites", type=lambda text: text.split(","), default=list(SUITES))
    parser.add_argument("--most-variables", type=int, default=10)
    parser.add_argument("--label", help="a name for the contender in the results")
    given = parser.parse_args()
    with given.results.open("a", newline="", buffering=1) as stream:
        for contender in given.contenders:
            for suite, seed in ((suite, seed) for seed in given.seeds for suite in given.suites):
                for case in SUITES[suite](seed):
                    if len(case.lower) > given.most_variables:
                        continue
                    for row in measure(contender, case, seed, given.budgets):
                        label = given.label or contender
                        csv.writer(stream).writerow([label, suite, case.name, seed, *row])
    show(given.results)
