"""The default solver: hBOA, and beside it the methods that suit the instance."""

from functools import partial

import numpy as np

from solver.experience.kind import Start
from solver.experience.solutions import GoodSolutions
from solver.experience.splits import SplitCounts
from solver.portfolio.arena import START, Arena
from solver.portfolio.hboa_member import HboaMember, first_step_work
from solver.portfolio.members import HBOA, MEMBERS, SPECIALIST, WORKSHOP, lazily
from solver.portfolio.small_weights import refine
from solver.portfolio.solo import HEAD_START, ArenaOptimiser
from solver.portfolio.turns import Runner, Share
from solver.problems.landscape import fitness_of
from solver.search import costs
from solver.search.model import Model
from solver.search.optimiser import Task
from solver.search.scheduler import Steps

# hBOA goes first if its first step takes at most these nanoseconds, so that a model is seen early.
_QUICK_FIRST_STEP = 3e7
# The same, where a specialist for clauses, or one with a start to improve, is waiting.
_QUICK_BESIDE_SPECIALIST = 1e6
# Otherwise it joins once the run has done this many times the work of that step.
_HBOA_WAIT = 10
# hBOA's first recombinations often end a run; with its first step, they take this many times that.
_FIRST_ROUND_IN_STEPS = 3.7
# A member whose share is over this many times less than the largest waits as many times longer,
_MINOR_RATIO = 10
# up to this many times.
_MOST_WAIT = 30
# The nanoseconds that hide the cost of comparing with a bias's solutions: in the first step where
# they come from a series,
_RECALL_WAIT = 1.2e6
# and in the run so far where they are unlikely to fit.
_UNLIKELY_RECALL_WAIT = 2e7


class Hybrid(ArenaOptimiser):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        problem = self.arena.problem
        self._takes_terms = "constraints" not in problem.needs
        self._hboa = HboaMember(self.arena) if self._takes_terms and HBOA.share(problem) else None
        self._first_work = first_step_work(problem)
        self._has_lined_up = self._is_warm = False
        self._recall_at = 0.0 if task.settings.start else np.inf
        if (solutions := task.experience(GoodSolutions)) and not task.settings.start:
            wait = _RECALL_WAIT - self._first_work if solutions.is_series else _UNLIKELY_RECALL_WAIT
            # HiGHS takes a start only as it begins.
            self._recall_at = wait if self._takes_terms else 0.0

    def advance(self) -> None:
        if self.turns.work >= self._recall_at:
            self._recall_at = np.inf
            if self._recall():
                return
        if not self._has_lined_up:
            # Repairing a start goes before all else.
            if self._is_warm and self.turns.advance():
                return
            self._has_lined_up = True
            self._line_up()
        super().advance()
        if self._hboa:
            self._hboa.show()

    def close(self) -> bool:
        """A run that is cut short before it has looked at a bias's solutions still tries them."""
        super().close()
        arena, before = self.arena, self.arena.best
        if self._recall_at < np.inf and not arena.proved and before.fitness < arena.goal:
            _try(arena, self.task.starts)
            self._show()
        return arena.best is not before

    def _recall(self) -> bool:
        """Try every start. One from a problem much like this one is first repaired."""
        arena, starts = self.arena, self.task.starts
        self._is_warm = self._takes_terms and any(start.is_near for start in starts)
        _try(arena, [start for start in starts if start.changed is None or not self._is_warm])
        if self._is_warm:
            self.turns.add(Runner("regions", _repair(arena, starts), Share(SPECIALIST)))
        return arena.best.method == START

    def _line_up(self) -> None:
        arena, problem = self.arena, self.arena.problem
        suited = [member for member in MEMBERS if member.takes == "problem"]
        suited = suited if problem.space.is_binary else [WORKSHOP]
        shares = {member: share for member in suited if (share := member.share(problem))}
        largest = max(share.usual for share in shares.values())
        # A target will usually end the run sooner than a proof, unless validity is the difficulty.
        has_target = self.task.settings.target is not None
        has_specialist = largest > SPECIALIST if has_target else largest >= SPECIALIST
        is_led = has_specialist and bool(len(problem.clauses) or self._is_warm)
        quick = _QUICK_BESIDE_SPECIALIST if is_led else _QUICK_FIRST_STEP
        is_hboa_first = self._first_work <= quick
        reads = len(problem.tables.variables) + len(problem.clauses.variables)
        set_up = HEAD_START + costs.SET_UP_VARIABLE * problem.size + costs.SET_UP_READ * reads
        if is_hboa_first and largest < SPECIALIST:
            first_round = _FIRST_ROUND_IN_STEPS * self._first_work
            set_up = max(set_up, min(first_round, _QUICK_FIRST_STEP / 2))
        for member, share in shares.items():
            # A parallel run needs a proof only once.
            if member.proves and share.usual < SPECIALIST and self.task.is_helper:
                continue
            ratio = largest / share.usual
            delay = set_up * (min(ratio, _MOST_WAIT) if ratio > _MINOR_RATIO else 1)
            if member is HBOA:
                delay = 0 if is_hboa_first else _HBOA_WAIT * self._first_work
            elif share.usual >= SPECIALIST and not is_hboa_first:
                delay = 0
            elif member.proves and has_target and share.usual <= SPECIALIST:
                delay = max(delay, _MINOR_RATIO * set_up)
            share = share._replace(delay=max(0, delay - self.turns.work))
            self.turns.add(member.runner(self._hboa if member is HBOA else arena, share))
        if self._takes_terms:
            for name in ("anneal", "ils"):
                steps = refine(arena, partial(lazily, f"solver.portfolio.{name}:search"))
                self.turns.add(Runner(name, steps, Share(1, delay=2 * set_up)))

    def model(self) -> Model | None:
        return self._hboa.model() if self._hboa else None

    def splits(self) -> SplitCounts | None:
        # A bias that holds this run's start has its own models, which biased ones would not join.
        if not self._hboa or (self._is_warm and not self._hboa.has_begun):
            return None
        return self._hboa.splits()


def _try(arena: Arena, starts: list[Start]) -> None:
    for start in starts:
        if start.changed is None or len(arena.problem.constraints):
            arena.offer(start.solution, method=START)
        else:
            # A float sum turns the solution of an unrelated problem away at next to no cost.
            arena.offer_summed(start.solution, fitness_of(arena.land, start.solution), START)


def _repair(arena: Arena, starts: list[Start]) -> Steps:
    yield from lazily(
        "solver.portfolio.regions:repair", arena, [one for one in starts if one.is_near]
    )
    _try(arena, starts)
