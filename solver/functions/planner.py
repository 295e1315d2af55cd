"""Running several moves side by side, so that their calls can be made in a batch."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from solver.functions.archive import Archive, Move
from solver.functions.models import ModelSolver
from solver.functions.strategy import Strategy, method_of
from solver.problems.hierarchy import GroupTree
from solver.problems.walsh import Expected
from solver.search.scheduler import Contribution, Scheduler

# In calls: what a move that needed no new call is charged, so that it cannot keep the turn.
_IDLE_CHARGE = 0.3
# After this many such moves in a row, any point that has not been called is taken.
_MOST_IDLE_MOVES = 24


class Planner:
    def __init__(
        self,
        size: int,
        seed: int,
        noisy: bool,
        starts: Sequence[int],
        expected: Expected | None,
        solver: ModelSolver,
        remembered: GroupTree | None = None,
        favours: Mapping[str, float] | None = None,
    ) -> None:
        self.archive = Archive(size, noisy, np.random.default_rng(seed))
        self.strategy = Strategy(self.archive, starts, expected, solver, remembered, favours or {})
        # The moves that wait for each point that was asked for, and those that can go on.
        self._waiting: dict[int, list[tuple[str, Move]]] = {}
        self._ready: list[tuple[str, Move, float | None]] = []
        # The method that found the best point, and each method's answered calls and gains.
        self.found_by = ""
        self._accounts = Scheduler[str]()

    @property
    def is_exhausted(self) -> bool:
        """Every point has been called or asked for."""
        archive = self.archive
        taken = len(self._waiting) + (0 if archive.noisy else len(archive.fitness))
        return taken >> archive.size > 0

    def ask(self, count: int) -> list[int]:
        """Points that are neither known nor awaited; fewer only when none is left."""
        points: list[int] = []
        idle = 0
        while len(points) < count and not self.is_exhausted:
            if self._ready:
                kind, move, answer = self._ready.pop(0)
            elif idle < _MOST_IDLE_MOVES:
                (kind, move), answer = self.strategy.next_move(), None
            else:
                kind, move, answer = "random", self._unseen(), None
            point = self._advance(move, answer)
            is_new = point is not None and point not in self._waiting
            if point is not None:
                self._waiting.setdefault(point, []).append((kind, move))
            if is_new and point is not None:
                points.append(point)
                self.strategy.scheduler.charge(kind, 1)
                idle = 0
            elif answer is None:
                self.strategy.scheduler.charge(kind, _IDLE_CHARGE)
                idle += 1
        return points

    def tell(self, point: int, fitness: float) -> None:
        """Any point will do, asked for or not. A failed call has the fitness -inf."""
        archive, waiting = self.archive, self._waiting.pop(point, [])
        if archive.noisy or point not in archive.fitness:
            before = archive.best_fitness
            archive.add(point, fitness)
            method = method_of(waiting[0][0]) if waiting else "given"
            self._accounts.charge(method, 1)
            if (gain := archive.best_fitness - before) > 0:
                self.found_by = method
                self._accounts.credit(method, gain)
                if waiting:
                    self.strategy.scheduler.credit(waiting[0][0], gain)
        self._ready += [(kind, move, archive.fitness[point]) for kind, move in waiting]

    def contributions(self) -> list[Contribution]:
        """Work is in calls. Those that no move asked for are "given"."""
        return self._accounts.contributions()

    def _advance(self, move: Move, answer: float | None) -> int | None:
        """The next point of a move that takes a call."""
        known = {} if self.archive.noisy else self.archive.fitness
        with suppress(StopIteration):
            point = next(move) if answer is None else move.send(answer)
            while point in known:
                point = move.send(known[point])
            return point
        return None

    def _unseen(self) -> Move:
        """Where a random walk from the best point first leaves what is known."""
        archive = self.archive
        point = archive.best if archive.best_fitness > -math.inf else archive.random_point()
        while point in self._waiting or (point in archive.fitness and not archive.noisy):
            point ^= 1 << int(archive.random.integers(archive.size))
        yield point
