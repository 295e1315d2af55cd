"""How much of a run's work each of its methods deserves, as the run goes."""

import bisect
import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

from solver.experience.last_solve import LastSolve
from solver.portfolio.arena import START, Arena
from solver.runtime.compiling import is_compiling
from solver.search import costs
from solver.search.scheduler import Scheduler, Steps

# The leader gets this many times all shares together, beside its own: just over half of the work.
_LEAD = 1.2
# A proof is near if the gap is at most this many times what the later half of its work narrowed.
_NEAR_GAP_RATIO = 4
# The nanoseconds after which searching has had its chance, and idle provers get more.
_LONG_RUN = 1.5e9
_LONG_RUN_FACTOR = 3
# On a series of models that stay open, a method with at most this favour sits out the first
# nanoseconds: its first steps are long, so a smaller share would not spare them.
_IDLE_FAVOUR = 0.6
_IDLE_WAIT = 2e9


class Share(NamedTuple):
    """A method's part of the work, relative to the others'."""

    usual: float
    # A specialist's, while it does well. Any other method leads while it gains most.
    earned: float = 0.0
    # The least that it gets while only a proof, or a first valid solution, will do.
    pressed: float = 0.0
    # The run's nanoseconds before it joins, so that a short run does not pay for its set-up.
    delay: float = 0.0
    # Its own nanoseconds in which it need show no progress.
    grace: float = 0.0
    # It waits for a valid solution too; or it joins before its delay, once the LP says so.
    awaits: Literal["", "solution", "LP"] = ""
    # As it joins, it goes before those that are level with it.
    is_urgent: bool = False

    def times(self, factor: float) -> "Share":
        return Share(self.usual * factor, self.earned * factor, self.pressed * factor, *self[3:])


@dataclass(eq=False)
class Runner:
    """A method at work in a run."""

    name: str
    steps: Steps
    share: Share = field(default_factory=lambda: Share(1))
    proves: bool = False
    work: float = 0.0
    # After each step that narrowed the gap: its work so far, and all that it has narrowed.
    progress: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 0)])

    def __str__(self) -> str:
        return self.name

    def does_well(self, gap: float) -> bool:
        """For a specialist: judged by what it has narrowed in the later half of its work."""
        earlier = self.progress[bisect.bisect(self.progress, (self.work / 2, math.inf)) - 1]
        narrowed = self.progress[-1][1] - earlier[1]
        if not self.proves:
            return narrowed > 0 or self.work < self.share.grace
        return gap <= _NEAR_GAP_RATIO * narrowed or self.work < self.share.grace


class Turns:
    """The flat list of a run's methods. One that ends may return others, which then join."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self.scheduler: Scheduler[Runner | str] = Scheduler(arena.task.paid.favours)
        self._waiting: list[tuple[float, Runner]] = []
        self._running: list[Runner] = []
        self._credited = arena.best
        self._last: Runner | None = None
        self._is_proof_near = False
        last = arena.task.experience(LastSolve)
        favours = arena.task.paid.favours if last and not last.was_closed else {}
        self._idle = {name for name, favour in favours.items() if favour <= _IDLE_FAVOUR}

    @property
    def work(self) -> float:
        return self.scheduler.work

    def add(self, runner: Runner) -> None:
        self._waiting.append((self.work + runner.share.delay, runner))
        self._waiting.sort(key=lambda entry: entry[0])

    def advance(self) -> bool:
        """One step of one method; False if none is left."""
        arena = self._arena
        self._admit()
        if not self._running:
            return False
        self.credit()
        if not (arena.keeps_turn and self._last in self._running):
            self._last = cast(Runner, self.scheduler.choose(self._shares()))
        runner, arena.keeps_turn = self._last, False
        arena.method, counted = runner.name, 0.0
        joiners: list[Runner] = []
        try:
            counted = next(runner.steps)
        except StopIteration as end:
            self._running.remove(runner)
            joiners = end.value or []
        work, arena.work = max(costs.LEAST_STEP, counted + arena.work), 0
        runner.work += work
        if arena.narrowed:
            runner.progress.append((runner.work, runner.progress[-1][1] + arena.narrowed))
            arena.narrowed = 0
        self.scheduler.charge(runner, work)
        self.credit(runner)
        for joiner in joiners:
            self.add(joiner)
        return True

    def credit(self, runner: Runner | None = None) -> None:
        """Book a new incumbent to a runner; one that came from outside goes by its label."""
        before, best = self._credited, self._arena.best
        if best is not before and best.method:
            # The step from an invalid solution says nothing of who will do best among valid ones.
            was_valid = before.fitness >= self._arena.problem.scale.floor
            finder = runner if runner and best.method != START else best.method
            self.scheduler.credit(finder, best.fitness - before.fitness if was_valid else 0)
        self._credited = best

    def close(self) -> None:
        """Let each method give up what it holds, such as a process."""
        for runner in self._running:
            runner.steps.close()

    def _admit(self) -> None:
        """While a proof is near, only specialists join: the others' set-up would be wasted."""
        for entry in [entry for entry in self._waiting if self._is_due(*entry)]:
            if (entry[1].share.earned or not self._is_proof_near) and self._is_ready(entry[1]):
                self._waiting.remove(entry)
                place = 0 if entry[1].share.is_urgent else len(self._running)
                self._running.insert(place, entry[1])
        if self._waiting and not self._running:
            self._running.append(self._waiting.pop(0)[1])

    def _is_ready(self, runner: Runner) -> bool:
        """One that is being compiled stays out while another can search."""
        passed_over = self._arena.task.passed_over
        if passed_over is None or not self._running or not is_compiling(runner.name):
            return True
        passed_over.add(runner.name)
        return False

    def _is_due(self, joins_at: float, runner: Runner) -> bool:
        if runner.share.awaits == "LP":
            joins_at = min(joins_at, self._arena.highs_due)
        may_idle = runner.share.awaits != "solution" and not runner.share.is_urgent
        # Without a bound yet, a valid solution is taken on trust.
        arena = self._arena
        is_good = arena.is_near_bound or (arena.has_valid and arena.relaxed_bound == math.inf)
        if runner.name in self._idle and may_idle and is_good:
            joins_at = max(joins_at, _IDLE_WAIT)
        return joins_at <= self.work and (
            runner.share.awaits != "solution" or self._arena.has_valid
        )

    def _shares(self) -> dict[Runner | str, float]:
        shares: dict[Runner | str, float] = {}
        self._is_proof_near = False
        for runner in self._running:
            share = runner.share
            shares[runner] = self._specialist_share(runner) if share.earned else share.usual
        leader = max(self._running, key=self._standing)
        if any(self._standing(leader)[:2]) and not (leader.share.earned or self._is_proof_near):
            shares[leader] += _LEAD * sum(shares.values())
        return shares

    def _specialist_share(self, runner: Runner) -> float:
        share, does_well = runner.share, runner.does_well(self._arena.gap)
        self._is_proof_near |= does_well and runner.proves
        is_late = runner.proves and self.work > _LONG_RUN
        usual = share.usual * (_LONG_RUN_FACTOR if is_late else 1)
        return max(usual, share.earned * does_well, share.pressed * self._arena.is_pressed)

    def _standing(self, runner: Runner) -> tuple[float, bool, bool]:
        """The one that has lately gained most leads; while none gains, one that can prove."""
        # A target will usually end the run sooner than a proof.
        may_prove = runner.proves and self._arena.task.settings.target is None
        return self.scheduler.recent_gain(runner), may_prove, bool(runner.share.earned)
