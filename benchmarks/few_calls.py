"""Functions of typed variables in few calls, with default settings, beside peers and controls.

    python benchmarks/few_calls.py mixed PEERS.jsonl     # from benchmarks/tuning_peers.py
    python benchmarks/few_calls.py bits|series|cost

The search was tuned on the tasks' numbers from 100 up, and on none of scikit-learn's.
"""

import json
import sys
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from functions import row
from tuning_tasks import BITS, MIXED

from solver import AskTell, BlackBox, Experience, Settings, learn_bias, solve

CALLS = 100
# With a budget above this, bits are searched without the Gaussian process.
WITHOUT_THE_PROCESS = 301


def problem_of(task):
    given = {"variables": task.variables, "constraints": task.constraints}
    return BlackBox(function=task.function, sense="min", **given)


def curve(task, seed, calls=CALLS, bias=None, shown=None, **settings):
    """The best value after each call, less the task's minimum where that is known."""

    def enough(point, optimiser):
        if point.evaluations >= (shown or calls + 1):
            optimiser.task.progress.cancel()

    result = solve(
        problem_of(task), Settings(seed=seed, max_calls=calls, **settings), bias, watch=enough
    )
    values = np.fmin.accumulate([call.outcome.value for call in result.calls.made]) - task.minimum
    return np.pad(values, (0, max(0, calls - len(values))), "edge"), result


def mixed(path):
    """Medians, and in how many of a peer's instances we are at least as good."""
    peers = defaultdict(dict)
    for record in map(json.loads, Path(path).read_text().splitlines()):
        peers[record["peer"]][record["task"], record["number"]] = min(record["values"])
    numbers = sorted({number for runs in peers.values() for _, number in runs})
    row("task", "ours, 50", "ours, 100", *peers)
    for name, build in MIXED.items():
        ours = {number: curve(build(number), number)[0] for number in numbers}
        cells = []
        for peer, runs in peers.items():
            at = CALLS - 1 if peer in ("optuna_gp", "random") else CALLS // 2 - 1
            theirs = {n: runs[name, n] - build(n).minimum for n in numbers if (name, n) in runs}
            level = sum(ours[n][at] <= value + 1e-9 for n, value in theirs.items())
            cells.append(f"{np.median(list(theirs.values())):.4g} ({level}/{len(theirs)})")
        row(name, *np.median(list(ours.values()), axis=0)[[CALLS // 2 - 1, CALLS - 1]], *cells)


def bits():
    """Means of 20 instances."""
    row("task", "100 calls", "200 calls", "without the process, 100", "without it, 200")
    for name, build in BITS.items():
        figures = []
        for number in range(1, 21):
            plain = curve(build(number), number, WITHOUT_THE_PROCESS, shown=200)[0]
            figures.append([*curve(build(number), number, 200)[0][[99, 199]], *plain[[99, 199]]])
        row(name, *np.mean(figures, axis=0))


def series(*names):
    """The fourth of four related tasks, with 60 calls each; means of 6 series."""
    row("task", "cold", "from the last solution", "bias, 30 calls", "bias", "another series' bias")
    for name in names or ("warehouse", "pest", "contamination", "features", "SVC"):
        build, biases, lasts = (MIXED | BITS)[name], [], []
        for number in range(1, 7):
            bias = None
            for member in (1, 2, 3):
                task = build(number, member)
                result = curve(task, member, 60, bias)[1]
                lesson = learn_bias([Experience.of(problem_of(task), result)])
                bias = bias.merged(lesson) if bias else lesson
            biases.append(bias)
            lasts.append(result.values)
        figures = []
        for at, number in enumerate(range(1, 7)):
            task = build(number, 4)
            cold, started = (curve(task, number, 60, start=s)[0][-1] for s in (None, lasts[at]))
            warm, wrong = (
                curve(task, number, 60, bias)[0] for bias in (biases[at], biases[at - 1])
            )
            figures.append([cold, started, warm[29], warm[-1], wrong[-1]])
        row(name, *np.mean(figures, axis=0))


def cost():
    """Our own CPU milliseconds a call."""
    row("task", "to 100 calls", "to 500", "to 3,000")
    for name in ("warehouse", "pest", "mixint f8"):
        task, own, figures = MIXED[name](1), 0.0, []
        search = AskTell(task.variables, "min", constraints=task.constraints)
        for call in range(1, 3001):
            started = time.process_time()
            values = search.ask()
            asked = time.process_time()
            value = task.function(values)
            called = time.process_time()
            search.tell(values, value)
            own += time.process_time() - called + asked - started
            figures += [1000 * own / call] * (call in (100, 500, 3000))
        row(name, *figures)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    globals()[sys.argv[1]](*sys.argv[2:])
