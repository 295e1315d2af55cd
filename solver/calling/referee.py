"""Calling a run's best point again, so that a lucky call is never given as its result."""

import math
import statistics

import numpy as np

from solver.calling.callers import ShouldStop
from solver.calling.ledger import Ledger
from solver.calling.rechecking import noise_words, shows_noise

# A smaller budget has no call to spare for a check.
_LEAST_BUDGET = 10
# An early check leaves time to act on noise: after this many calls, given thrice the budget.
_EARLY_CALLS = 20
# A noisy result's value comes from fresh calls: this share of the budget, and at most so many.
_SHARE_FOR_THE_VALUE = 0.05
_MOST_FOR_THE_VALUE = 20
# Fresh calls whose mean must meet a target, where the function is noisy.
_CALLS_TO_CONFIRM = 5


class Referee:
    def __init__(self, ledger: Ledger, has_own_leader: bool) -> None:
        """A search that `has_own_leader` repeats calls itself; for others, the best are raced."""
        self._ledger, self._races = ledger, not has_own_leader
        self._early_at = _EARLY_CALLS if ledger.budget >= 3 * _EARLY_CALLS else math.inf
        self._checked_at = -1
        # The point last judged, and the fitness of its fresh calls.
        self._point = np.zeros(0)
        self._fresh: list[float] = []
        self._reserve()

    @property
    def is_due(self) -> bool:
        return self._ledger.count >= self._early_at

    def finds_noise(self, should_stop: ShouldStop) -> bool:
        """Call the best point again. From a True on, the ledger treats the function as noisy."""
        ledger, self._early_at = self._ledger, math.inf
        is_repeat = ledger.count == self._checked_at
        is_pointless = ledger.noisy or is_repeat or ledger.caller.keeps_failing
        if is_pointless or ledger.best is None or ledger.budget < _LEAST_BUDGET:
            return False
        first, second = ledger.best_fitness, ledger.again(ledger.best, should_stop)
        self._checked_at = ledger.count
        if second is None or not shows_noise(first, second, ledger.calls):
            return False
        ledger.notes.append(noise_words(ledger.sign * first, ledger.sign * second))
        ledger.noisy, ledger.best_fitness = True, second
        self._point, self._fresh = ledger.best, [second]
        self._reserve()
        return True

    def confirmed(self, point: np.ndarray, goal: float, should_stop: ShouldStop) -> float:
        """The mean of fresh calls, which end as soon as it falls short of the goal."""
        self._point, self._fresh = point, []
        while self._call(point, self._fresh, should_stop):
            if len(self._fresh) == _CALLS_TO_CONFIRM or statistics.fmean(self._fresh) < goal:
                break
        mean = statistics.fmean(self._fresh) if self._fresh else math.nextafter(goal, -math.inf)
        if point is self._ledger.best:
            self._ledger.best_fitness = mean
        return mean

    def verdict(
        self, point: np.ndarray, fitness: float, is_settled: bool, should_stop: ShouldStop
    ) -> tuple[np.ndarray, float]:
        """A noisy run's result, valued by calls that had no part in choosing it."""
        ledger, wanted = self._ledger, self._calls_for_the_value
        if self._races and not is_settled and ledger.budget - ledger.count > wanted:
            point = self._winner(point, wanted, should_stop)
        fresh = self._fresh if np.array_equal(point, self._point) else []
        for _ in range(0 if is_settled else wanted):
            self._call(point, fresh, should_stop)
        if len(fresh) > 1:
            error = statistics.stdev(fresh) / math.sqrt(len(fresh))
            words = f"the mean of {len(fresh)} fresh calls, with a standard error of {error:.2g}"
        else:
            words = "that of one fresh call" if fresh else "not checked, and may be luck"
        ledger.notes.append(f"The best value is {words}.")
        return point, statistics.fmean(fresh) if fresh else fitness

    @property
    def _calls_for_the_value(self) -> int:
        return math.ceil(min(_SHARE_FOR_THE_VALUE * self._ledger.budget, _MOST_FOR_THE_VALUE))

    def _reserve(self) -> None:
        ledger = self._ledger
        if ledger.budget >= _LEAST_BUDGET:
            ledger.reserved = self._calls_for_the_value * (1 + self._races) if ledger.noisy else 1

    def _call(self, point: np.ndarray, fresh: list[float], should_stop: ShouldStop) -> bool:
        fitness = self._ledger.again(point, should_stop)
        if fitness is None or not math.isfinite(fitness):
            return False
        fresh.append(fitness)
        return True

    def _winner(self, leader: np.ndarray, calls: int, should_stop: ShouldStop) -> np.ndarray:
        """Of the leader and the luckiest points, the one whose further calls are best."""
        ledger = self._ledger
        good = [call for call in ledger.calls if not call.outcome.failure]
        good.sort(key=lambda call: -ledger.sign * call.outcome.value)
        entrants = [leader, *(call.point for call in good[: max(1, calls // 3 - 1)])]
        results: list[list[float]] = [[] for _ in entrants]
        for turn in range(calls):
            at = turn % len(entrants)
            self._call(entrants[at], results[at], should_stop)
        means = [statistics.fmean(values) if values else -math.inf for values in results]
        return entrants[int(np.argmax(means))]
