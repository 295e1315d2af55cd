"""The calls of one run, whatever its algorithm: the cache, the budget and the failures."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from solver.calling.callers import Call, Caller, Outcome
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled


class CallSummary(NamedTuple):
    failures: Sequence[Call]
    # Calls that an earlier run of the same search paid for.
    reused: int = 0
    # Spent inside the function, by the wall clock.
    seconds: float = 0.0

    @property
    def errors(self) -> list[Call]:
        """The failures that are more than the function's word that a point is infeasible."""
        return [call for call in self.failures if not call.outcome.is_infeasible]


class Ledger:
    def __init__(
        self,
        caller: Caller,
        stored: Iterable[Call] = (),
        on_call: Callable[[np.ndarray, Outcome], None] | None = None,
    ) -> None:
        """`stored` calls are handed out as they are asked for, so that a seed retraces its path."""
        self.caller, self._on_call = caller, on_call
        self._stored: dict[bytes, deque[Call]] = {}
        for call in stored:
            self._stored.setdefault(_key(call.point), deque()).append(call)
        self._reused = sum(map(len, self._stored.values()))
        self._known: dict[bytes, float] = {}
        self._seconds = 0.0
        self.failures: list[Call] = []
        self.count = 0
        self.best: np.ndarray | None = None
        self.best_fitness = -math.inf
        # Stored calls that were never asked for, with their fitness.
        self.unasked: list[tuple[np.ndarray, float]] = []
        self.sign, self.noisy, self.budget = 1, False, math.inf

    def summary(self) -> CallSummary:
        return CallSummary(tuple(self.failures), self._reused, self._seconds)

    def covers(self, size: int) -> bool:
        return not self.noisy and len(self._known) >> size > 0

    @property
    def is_spent(self) -> bool:
        return self.count >= self.budget and not self._stored

    @property
    def is_retracing(self) -> bool:
        return bool(self._stored)

    def fitness_of(
        self, points: Sequence[np.ndarray], should_stop: Callable[[], bool]
    ) -> list[float | None]:
        """-inf for a failed call, and None for one that the budget or a stop did not allow."""
        found = [self._recalled(point) for point in points]
        if None in found:
            self.take_in_stored()
            found = [
                self._known.get(_key(p)) if f is None else f
                for p, f in zip(points, found, strict=True)
            ]
        wanted = [place for place, fitness in enumerate(found) if fitness is None]
        wanted = wanted[: int(max(0, min(len(wanted), self.budget - self.count)))]
        # Signed and wide, since `2 * bits - 1` or `-bits.sum()` would wrap around in uint8.
        arguments = [points[place].astype(np.int64) for place in wanted]
        try:
            for index, outcome in self.caller.outcomes(arguments, should_stop):
                point = points[wanted[index]].astype(np.uint8)
                if self._on_call:
                    self._on_call(point, outcome)
                found[wanted[index]] = self._enter(Call(point, outcome))
        except Cancelled:
            if not should_stop():
                raise
        return found

    def take_in_stored(self) -> None:
        for calls in self._stored.values():
            self.unasked += [(call.point, self._enter(call)) for call in calls]
        self._stored.clear()

    def check_some_success(self, name: str) -> None:
        if self.best is not None:
            return
        if not self.failures:
            raise Cancelled
        outcome = self.failures[-1].outcome
        if self.caller.error and outcome.cause != outcome.failure:
            raise self.caller.error
        calls = f"all {self.count:,} calls" if self.count > 1 else "its one call"
        raise InputError(f"{calls} failed, the last with {outcome.place}{outcome.cause}", name)

    def _recalled(self, point: np.ndarray) -> float | None:
        key = _key(point)
        if key not in self._stored:
            return self._known.get(key)
        call = self._stored[key].popleft()
        if not self._stored[key]:
            del self._stored[key]
        return self._enter(call)

    def _enter(self, call: Call) -> float:
        point, outcome = call
        self.count += 1
        self._seconds += outcome.seconds
        fitness = -math.inf if outcome.failure else self.sign * outcome.value
        if outcome.failure:
            self.failures.append(call)
        elif self.best is None or fitness > self.best_fitness:
            self.best, self.best_fitness = point, fitness
        if not self.noisy:
            self._known[_key(point)] = fitness
        return fitness


def _key(point: np.ndarray) -> bytes:
    return np.packbits(point).tobytes()
