"""The default solver: hBOA, and beside it the methods that suit the instance."""

import pkgutil
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from solver.experience.solutions import GoodSolutions
from solver.experience.splits import SplitCounts
from solver.hboa import sizing
from solver.portfolio.arena import Arena
from solver.portfolio.hboa_member import HboaMember, first_step_work, set_up_work
from solver.portfolio.members import MEMBERS, SPECIALIST, general
from solver.portfolio.solo import HEAD_START, ArenaOptimiser, small_weights
from solver.portfolio.turns import Runner
from solver.runtime.clock import start_up
from solver.search.model import Model
from solver.search.optimiser import Task

_hboa_share = general(0.7, 1.2)
# hBOA goes first if that takes no longer than this, and otherwise once it is a tenth of the run.
_QUICK_FIRST_STEP, _HBOA_DELAY = 3e7, 10
_FIRST_ROUND = 3.7
# A specialist for clauses, or one with a start to improve, waits only for this much.
_TRIFLE = 1e6
# A member whose share is many times less than the largest waits as many times longer.
_MINOR, _MOST_WAIT = 10, 30
# Comparing with a bias's solutions waits until it is a small part of the run: of its first step
# where they come from a series, and of the work done where they are unlikely to fit.
_RECALL_DELAY, _LONG_RECALL_DELAY = 1.2e6, 2e7


class Hybrid(ArenaOptimiser):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        problem = self.arena.problem
        self._takes_terms = not len(problem.constraints)
        can_run = self._takes_terms and not sizing.refusal(problem)
        self._hboa = HboaMember(self.arena) if can_run else None
        self._first_work = first_step_work(problem)
        self._has_lined_up = self._is_warm = False
        self._recall_at = 0.0 if task.settings.start else np.inf
        if (solutions := task.experience(GoodSolutions)) and not task.settings.start:
            is_series = solutions.is_series
            self._recall_at = _RECALL_DELAY - self._first_work if is_series else _LONG_RECALL_DELAY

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

    def _recall(self) -> bool:
        """Begin from the given starts, and from those of problems that were much like this one."""
        arena, related = self.arena, []
        for start in self.task.starts:
            if start.changed is None:
                arena.offer(start.solution, method="start")
            elif start.is_near:
                related.append(start)
        if related and self._takes_terms:
            self._is_warm = True
            repair = _loaded("solver.portfolio.regions:repair")
            self.turns.add(Runner("regions", repair(arena, related), share=SPECIALIST))
        elif related:
            for start in related:
                arena.offer(start.solution, method="start")
        return arena.best.method == "start"

    def _line_up(self) -> None:
        arena, problem = self.arena, self.arena.problem
        shares = {member: member.share(problem) for member in MEMBERS}
        set_up, largest = HEAD_START + set_up_work(problem), max(shares.values())
        # A target will usually end the run sooner than a proof, unless validity is the difficulty.
        has_target = self.task.settings.target is not None
        has_specialist = largest > SPECIALIST if has_target else largest >= SPECIALIST
        is_led = has_specialist and bool(len(problem.clauses) or self._is_warm)
        is_hboa_first = self._first_work <= (_TRIFLE if is_led else _QUICK_FIRST_STEP)
        if is_hboa_first and largest < SPECIALIST:
            # Its first recombinations often end the run, and then nothing else is compiled.
            set_up = max(set_up, min(_FIRST_ROUND * self._first_work, _QUICK_FIRST_STEP / 2))
        if self._hboa:
            delay = 0 if is_hboa_first else _HBOA_DELAY * self._first_work
            self.turns.add(Runner("hboa", self._hboa.steps(), _hboa_share(problem), delay))
        for member, share in shares.items():
            only_proves = member.proves and share < SPECIALIST
            # A parallel run needs a proof only once.
            if not share or (only_proves and self.task.is_helper):
                continue
            ratio = largest / share
            delay = set_up * (min(ratio, _MOST_WAIT) if ratio > _MINOR else 1)
            if member.proves and has_target and share <= SPECIALIST:
                delay = max(delay, _MINOR * set_up)
            if share >= SPECIALIST and not is_hboa_first:
                delay = 0
            steps = _lazily(member.search, arena)
            leads = member.proves and not has_target
            self.turns.add(Runner(member.name, steps, share, delay, leads))
        if self._takes_terms:
            for name in ("anneal", "ils"):
                search = f"solver.portfolio.{name}:search"
                steps = small_weights(arena, partial(_lazily, search))
                self.turns.add(Runner(name, steps, 1.0, 2 * set_up))

    def model(self) -> Model | None:
        return self._hboa.model() if self._hboa else None

    def splits(self) -> SplitCounts | None:
        # A bias that holds this run's start has its own models, which biased ones would not join.
        if not self._hboa or (self._is_warm and not self._hboa.has_begun):
            return None
        return self._hboa.splits()


def _loaded(name: str) -> Any:
    with start_up():
        return pkgutil.resolve_name(name)


def _lazily(search: str, arena: Arena) -> Iterator[float]:
    yield from _loaded(search)(arena)
