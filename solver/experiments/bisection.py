"""The smallest population that always succeeds, by bisection (Sastry 2001)."""

from collections.abc import Callable

from solver.search.result import Result

# Of the population, as in the paper.
TOLERANCE = 0.05
# A tournament needs two.
SMALLEST = 2


def bisect(
    attempt: Callable[[int, int], Result], runs: int, guess: int, limit: int
) -> tuple[int, list[Result]] | None:
    """A population at which `runs` of `runs` reach the target, with those runs.

    One within 5% below it has failed. `attempt(population, run)` makes a run. None means that
    even `limit` fails.
    """
    failed = SMALLEST - 1
    best: tuple[int, list[Result]] | None = None
    population = max(SMALLEST, min(guess, limit))
    while True:
        results = _trial(attempt, population, runs)
        if results:
            best = population, results
        else:
            failed = population
        if best is None:
            if population >= limit:
                return None
            population = min(2 * population, limit)
        elif best[0] - failed <= max(1, TOLERANCE * failed):
            return best
        else:
            population = (failed + best[0]) // 2


def _trial(attempt: Callable[[int, int], Result], population: int, runs: int) -> list[Result]:
    """Every run, or none: the first failure settles it."""
    results = []
    for run in range(runs):
        results.append(attempt(population, run))
        if not results[-1].reached:
            return []
    return results
