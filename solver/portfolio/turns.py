"""Sharing a run's work among its members, by counted work and never by the clock."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from solver.portfolio.arena import Arena

# Gains count for as long as the run has not grown this many times older.
_MEMORY = 3
_LEAST_STEP_WORK = 20_000
# The member that leads gets this many times the work of all shares together, beside its own.
_LEAD = 1.2


@dataclass(eq=False)
class Runner:
    name: str
    steps: Iterator[float]
    share: float = 1.0
    # The run's work before it joins, so that a short run does not pay for its set-up.
    delay: float = 0.0
    # It leads while nobody gains.
    proves: bool = False
    # Its work over its weight; the runner that is furthest behind goes next.
    clock: float = 0.0
    recent_gain: float = 0.0


class _Gain(NamedTuple):
    work: float
    runner: Runner
    amount: float


class Turns:
    """Stride scheduling, in which the member that has lately gained most gets over half."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._waiting: list[Runner] = []
        self._running: list[Runner] = []
        self._gains: deque[_Gain] = deque()
        self._leader: Runner | None = None
        self.work = 0.0

    def add(self, runner: Runner) -> None:
        self._waiting.append(runner)
        self._waiting.sort(key=lambda one: one.delay)

    def advance(self) -> bool:
        """One step of one member; False if none is left."""
        arena = self._arena
        while self._waiting and (self._waiting[0].delay <= self.work or not self._running):
            self._waiting[0].clock = min((one.clock for one in self._running), default=0.0)
            self._running.append(self._waiting.pop(0))
        if not self._running:
            return False
        self._choose_leader()
        runner = min(self._running, key=lambda one: one.clock)
        arena.method, before = runner.name, arena.best_fitness
        counted = next(runner.steps, None)
        work, arena.work = max(_LEAST_STEP_WORK, (counted or 0) + arena.work), 0
        self.work += work
        runner.clock += work / self._weight(runner)
        if counted is None:
            self._running.remove(runner)
        # The step from an invalid solution says nothing of who will do best among valid ones.
        is_valid = before >= arena.problem.scale.floor
        self._note(runner, arena.best_fitness - before if is_valid else 0)
        return True

    def _choose_leader(self) -> None:
        best = max(self._running, key=lambda one: (one.recent_gain, one.proves))
        leader = best if best.recent_gain or best.proves else None
        if leader and leader is not self._leader:
            # What it owes was run up at a far lower weight.
            leader.clock = min(one.clock for one in self._running)
        self._leader = leader

    def _weight(self, runner: Runner) -> float:
        lead = _LEAD * sum(one.share for one in self._running) if runner is self._leader else 0
        return runner.share + lead

    def _note(self, runner: Runner, gain: float) -> None:
        gains, changed = self._gains, set()
        if gain > 0:
            gains.append(_Gain(self.work, runner, gain))
            runner.recent_gain += gain
        while gains and _MEMORY * gains[0].work < self.work:
            changed.add(gains.popleft().runner)
        for one in changed:
            one.recent_gain = sum(gain.amount for gain in gains if gain.runner is one)
