"""Functions of typed variables in few calls, with default settings, beside peers and controls.

    python benchmarks/few_calls.py mixed PEERS.jsonl     # from benchmarks/tuning_peers.py
    python benchmarks/few_calls.py bits|pbo|series|cost

The search was tuned on the tasks' numbers from 100 up.
"""

import json
import sys
import time
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from functions import row
from tuning_tasks import BITS, MIXED, Task

from solver import AskTell, BlackBox, Experience, Settings, Variable, learn_bias, solve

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
    """Means of 16 instances."""
    row("task", "100 calls", "200 calls", "without the process, 100", "without it, 200")
    for name, build in BITS.items():
        figures = []
        for number in range(1, 17):
            plain = curve(build(number), number, WITHOUT_THE_PROCESS, shown=200)[0]
            figures.append([*curve(build(number), number, 200)[0][[99, 199]], *plain[[99, 199]]])
        row(name, *np.mean(figures, axis=0))


def series(*names):
    """The fourth of four related tasks, with 80 calls each; means of 8 series.

    The last column is the median call at which the bias first matches the cold run's final value.
    """
    row("task", "cold", "from the last solution", "bias, 40 calls", "bias", "as good at call")
    for name in names or ("pest", "contamination", "features", "warehouse", "SVC"):
        build, figures = (MIXED | BITS)[name], []
        for number in range(11, 19):
            bias = None
            for member in (1, 2, 3):
                task = build(number, member)
                last = curve(task, member, 80, bias)[1]
                lesson = learn_bias([Experience.of(problem_of(task), last)])
                bias = bias.merged(lesson) if bias else lesson
            task = build(number, 4)
            cold, started = (curve(task, number, 80, start=s)[0][-1] for s in (None, last.values))
            warm = curve(task, number, 80, bias)[0]
            level = np.append(np.flatnonzero(warm <= cold), np.inf)[0] + 1
            figures.append([cold, started, warm[39], warm[-1], level])
        row(name, *np.mean(figures, axis=0)[:-1], np.median(figures, axis=0)[-1])


def pbo():
    """The 25 PBO functions of 49 bits after 200 calls: against the search without the process."""
    import ioh

    leads = []
    for number in range(1, 26):
        sums = np.zeros(2)
        for instance in (7, 57):
            function = ioh.get_problem(number, instance, 49, ioh.ProblemClass.PBO)
            bits = [Variable(f"v{at}") for at in range(49)]
            task = Task(bits, lambda values, f=function: -f(list(values.values())))
            sums += [
                curve(task, instance, calls, shown=200)[0][199]
                for calls in (200, WITHOUT_THE_PROCESS)
            ]
        leads.append(np.sign(round(sums[1] - sums[0], 6)))
    row(
        f"ahead on {leads.count(1)}",
        f"behind on {[n for n, lead in enumerate(leads, 1) if lead < 0]}",
    )


def cost():
    """Our own CPU milliseconds a call."""
    row("task", "to 100 calls", "to 500", "to 2,000")
    for name in ("warehouse", "pest", "mixint f8"):
        task, own, figures = MIXED[name](1), 0.0, []
        search = AskTell(task.variables, "min", constraints=task.constraints)
        for call in range(1, 2001):
            started = time.process_time()
            values = search.ask()
            asked = time.process_time()
            value = task.function(values)
            called = time.process_time()
            search.tell(values, value)
            own += time.process_time() - called + asked - started
            figures += [1000 * own / call] * (call in (100, 500, 2000))
        row(name, *figures)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    globals()[sys.argv[1]](*sys.argv[2:])
