"""The calls of one run, whatever its algorithm: the cache, the budget and the failures."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from solver.calling.callers import Call, Caller, Outcome, ShouldStop
from solver.calling.child import NO_VALUE
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled

# Calls are kept in memory, for inspection, until their points hold this many numbers.
_MOST_KEPT_NUMBERS = 2**24
# A longer point is known by its hash.
_LONGEST_KEY_BYTES = 64
# After so many known points in a row, constraints leave a search nothing new to find.
_MOST_FREE_IN_A_ROW = 5000


class CallSummary(NamedTuple):
    failures: Sequence[Call]
    # Calls that an earlier run of the same search paid for.
    reused: int = 0
    # Spent inside the function, by the wall clock.
    seconds: float = 0.0
    made: Sequence[Call] = ()

    @classmethod
    def of(cls, made: Sequence[Call]) -> "CallSummary":
        failures = [call for call in made if call.outcome.failure]
        return cls(failures, 0, sum(call.outcome.seconds for call in made), made)

    @property
    def errors(self) -> list[Call]:
        """The failures that are more than the function's word that a point is infeasible."""
        return [call for call in self.failures if not call.outcome.is_infeasible]


class Ledger:
    """Fitness is the value times the problem's sign, and -inf for a call that failed."""

    def __init__(self, caller: Caller, problem: Any, budget: int | None = None) -> None:
        """`problem` is a `BlackBox`."""
        self.caller, self._space, self._name = caller, problem.space, problem.name
        self.sign, self.noisy, self.budget = problem.sign, problem.noisy, budget or math.inf
        # The last calls of the budget, which are for checking the best and not for searching.
        self.reserved = 0
        # The smaller budgets that this search had in earlier runs, and that it planned for.
        self.earlier_budgets: Sequence[int] = ()
        self.on_call: Callable[[Call], None] | None = None
        self.notes: list[str] = []
        self.calls: list[Call] = []
        self.failures: list[Call] = []
        self.count = 0
        self.best: np.ndarray | None = None
        self.best_fitness = -math.inf
        # Stored calls that were never asked for, with their fitness.
        self.unasked: list[tuple[np.ndarray, float]] = []
        self._known: dict[bytes, float] = {}
        self._stored: dict[bytes, deque[Call]] = {}
        self._are_spare = False
        # The stored points that were called again, as checks.
        self._checked: list[bytes] = []
        self._region, self._free_in_a_row = problem.region, 0
        self._reused, self._left, self._seconds = 0, 0, 0.0

    def resume(self, stored: Iterable[Call], are_spare: bool = False) -> None:
        """Stored calls are handed out as they are asked for, so that a seed retraces its path.

        Once the search leaves that path the rest count as made, unless they `are_spare`.
        """
        self._are_spare = are_spare
        for call in stored:
            self._stored.setdefault(_key(call.point), deque()).append(call)
            self._left += 1
        self._checked = [key for key, calls in self._stored.items() if len(calls) > 1]

    def summary(self) -> CallSummary:
        return CallSummary(tuple(self.failures), self._reused, self._seconds, self.calls)

    @property
    def has_called_all(self) -> bool:
        is_cornered = bool(self._region) and self._free_in_a_row > _MOST_FREE_IN_A_ROW
        return not self.noisy and (len(self._known) >= self._space.count or is_cornered)

    @property
    def is_spent(self) -> bool:
        """Stored calls are free, so a run retraces them past a budget that has shrunk."""
        is_past = self.is_retracing and self.count + self._left > self.budget
        return self.count >= self.budget - self.reserved and not is_past

    @property
    def is_retracing(self) -> bool:
        return bool(self._stored) and not self._are_spare

    def fitness_of(
        self, points: Sequence[np.ndarray] | np.ndarray, should_stop: ShouldStop
    ) -> list[float | None]:
        """None for a call that the budget or a stop did not allow. A known point is free.

        A point that breaks the problem's constraints stands for the nearest that does not.
        """
        if self._region:
            points = list(map(self._region.mended, points))
        keys, limit = list(map(_key, points)), self.budget - self.reserved
        found = [self._recalled(key, limit) for key in keys]
        if self.is_retracing and None in found:
            self.take_in_stored()
            found = [
                self._recalled(k, 0) if f is None else f for k, f in zip(keys, found, strict=True)
            ]
        wanted = [place for place, fitness in enumerate(found) if fitness is None]
        # The checks that ended this search under a smaller budget were paid for, and so count.
        while wanted and self._checked and self.count < limit and not self.noisy:
            if (key := self._checked.pop(0)) in self._known and key in self._stored:
                self._enter_stored(key)
        self._free_in_a_row = 0 if wanted else self._free_in_a_row + len(points)
        paid = self._paid_for([points[place] for place in wanted], limit, should_stop)
        for place, fitness in zip(wanted, paid, strict=True):
            found[place] = fitness
        return found

    def again(self, point: np.ndarray, should_stop: ShouldStop) -> float | None:
        """Another call of a known point, which may use the reserve."""
        if (key := _key(point)) in self._stored and self.count < self.budget:
            return self._enter_stored(key)
        # A replay has no function to call.
        with suppress(Cancelled):
            return self._paid_for([point], self.budget, should_stop)[0]
        return None

    def add(self, call: Call) -> float:
        """Count and store a call that has just been made."""
        if self.on_call:
            self.on_call(call)
        return self._enter(call)

    def take_in_stored(self) -> None:
        while self.is_retracing:
            key, calls = next(iter(self._stored.items()))
            self.unasked.append((calls[0].point, self._enter_stored(key)))

    def check_some_success(self) -> None:
        if self.best is not None:
            return
        if not self.failures:
            raise Cancelled
        outcome = self.failures[-1].outcome
        if self.caller.error and outcome.cause != outcome.failure:
            raise self.caller.error
        calls = f"all {self.count:,} calls" if self.count > 1 else "its one call"
        if not self.summary().errors:
            raise InputError(f"{calls} failed to give a finite value", self._name)
        cause = f"{calls} failed, the last with {outcome.place}{outcome.cause}"
        raise InputError(cause, self._name)

    def _paid_for(
        self, points: list[np.ndarray], limit: float, should_stop: ShouldStop
    ) -> list[float | None]:
        found: list[float | None] = [None] * len(points)
        allowed = points[: int(max(0, min(len(points), limit - self.count)))]
        arguments = list(map(self._space.argument, allowed))
        try:
            for index, outcome in self.caller.outcomes(arguments, should_stop):
                found[index] = self.add(Call(points[index].copy(), outcome))
        except Cancelled:
            if not should_stop():
                raise
        return found

    def _recalled(self, key: bytes, limit: float) -> float | None:
        if key in self._known and not self.noisy:
            return self._known[key]
        if key in self._stored and (self.count < limit or not self._are_spare):
            return self._enter_stored(key)
        return None

    def _enter_stored(self, key: bytes) -> float:
        call = self._stored[key].popleft()
        if not self._stored[key]:
            del self._stored[key]
        self._reused, self._left = self._reused + 1, self._left - 1
        return self._enter(call)

    def _enter(self, call: Call) -> float:
        point, outcome = call
        # Among bits the best value may be infinite, but no method for reals can work with that.
        if math.isinf(outcome.value) and not self._space.is_binary:
            call = Call(point, outcome := Outcome(math.nan, NO_VALUE, outcome.seconds))
        self.count += 1
        self._seconds += outcome.seconds
        if self.count * len(point) <= _MOST_KEPT_NUMBERS:
            self.calls.append(call)
        fitness = -math.inf if outcome.failure else self.sign * outcome.value
        is_new = (key := _key(point)) not in self._known
        if is_new:
            self._known[key] = fitness
        if outcome.failure:
            self.failures.append(call)
        elif self.best is None or (is_new and fitness > self.best_fitness):
            self.best, self.best_fitness = point, fitness
        return fitness


def _key(point: np.ndarray) -> bytes:
    content = (point if point.dtype.kind == "f" else np.packbits(point)).tobytes()
    return content if len(content) <= _LONGEST_KEY_BYTES else hashlib.sha256(content).digest()
