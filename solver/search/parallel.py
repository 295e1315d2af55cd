"""One solve as several independent searches, a thread each."""

import math
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from typing import Any

from solver.experience.bias import Bias
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.result import Result
from solver.search.run import Watch, solve
from solver.search.settings import MAX_SEED, Settings

# Far enough apart that repeated runs, whose seeds count up, share no search.
_SEED_STEP = 2**32
_COSTS = ("cpu_seconds", "evaluations", "hc_steps")


def solve_in_parallel(
    problem: AnyProblem,
    settings: Settings,
    bias: Bias | None,
    progress: Progress | None,
    watch: Watch | None,
    searches: int,
) -> Result:
    """The best search's result and seed, with the cost of all; the first to succeed stops the rest.

    Each search has the whole time limit. Only the first reports, and is watched.
    """
    if searches == 1 or ALGORITHMS[settings.algorithm].is_exact:
        return solve(problem, settings, bias, progress, watch)
    progress = progress or Progress()
    team = Progress(lambda report: progress.report(report.message, report.done, report.total))
    with ThreadPoolExecutor(searches) as threads:
        futures = [threads.submit(solve, problem, settings, bias, team, watch)]
        for search in range(1, searches):
            own = replace(settings, seed=(settings.seed + search * _SEED_STEP) % MAX_SEED)
            futures.append(threads.submit(solve, problem, own, bias, team.silent()))
        running = set(futures)
        try:
            while running and not progress.cancelled:
                if progress.paused:
                    team.pause()
                else:
                    team.resume()
                ended, running = wait(running, 0.02, FIRST_COMPLETED)
                if any(future.result().reached for future in ended):
                    break
        finally:
            team.cancel()
    results = [future.result() for future in futures]
    best = max(results, key=partial(merit, problem))
    totals: dict[str, Any] = {
        cost: sum(getattr(result, cost) for result in results) for cost in _COSTS
    }
    trace = best.trace.copy()
    for cost in ("cpu_seconds", "evaluations"):
        # The others were spending too, all along the way.
        trace[cost] = trace[cost] / (getattr(best, cost) or 1) * totals[cost]
    return replace(best, trace=trace, **totals)


def merit(problem: AnyProblem, result: Result) -> tuple[int, float, bool]:
    """Greater for the better of two results."""
    value = -math.inf if result.best is None else problem.sign * result.best
    return -result.violations, value, result.reached
