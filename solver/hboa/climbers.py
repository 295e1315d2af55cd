"""Climbing and evaluating a population, for each kind of objective."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from solver.hboa.evaluation import evaluate
from solver.hboa.fields import fields_of
from solver.hboa.steepest import climb_steepest
from solver.hboa.sweeps import climb_by_sweeps, climb_in_sweeps, swings_of
from solver.problems.distances import Graph
from solver.problems.landscape import Landscape, flip_work, landscape_of, new_position
from solver.runtime.bits import pack_rows, unpack_rows
from solver.runtime.progress import Cancelled
from solver.runtime.vectors import LANES
from solver.search import costs
from solver.search.optimiser import Task

# A population climbs in parts of a few milliseconds, with a look at the clock between them.
_SWEPT_WORDS_AT_ONCE = 2**13
_STEEP_NANOSECONDS_AT_ONCE = 10**7


class Climber(ABC):
    def __init__(self, task: Task) -> None:
        self._task = task
        self.evaluations = 0
        self.steps = 0
        # In nominal nanoseconds.
        self.work = 0.0

    @abstractmethod
    def improve(self, columns: np.ndarray, count: int) -> np.ndarray:
        """Climb solutions in place, unless that is switched off, and return their fitness."""


def climber_for(task: Task) -> Climber:
    """The paper's steepest ascent."""
    if task.problem.counts_calls:
        return _BlackBoxClimber(task)
    return AdditiveClimber(task, landscape_of(task.problem.known_terms), None, task.should_stop)


class AdditiveClimber(Climber):
    """Sweeps, given the interaction graph and where they apply; otherwise steepest ascent."""

    def __init__(
        self, task: Task, land: Landscape, graph: Graph | None, should_stop: Callable[[], bool]
    ) -> None:
        super().__init__(task)
        size, flip = len(land.linear), flip_work(land)
        self._landscape, self._should_stop = land, should_stop
        self._climb: Callable[[np.ndarray, int, int], int] | None = None
        reads = len(land.coupled) + len(land.table_variables) + len(land.clause_variables)
        self._solution_work, self._step_work = costs.LANE_VALUE_READ * reads, 0.0
        self.work = costs.CLIMBER + costs.CLIMBER_READ * reads
        if not task.settings.hill_climbing:
            return
        if graph and (fields := fields_of(land)):
            swings = swings_of(graph)
            self._climb = partial(climb_by_sweeps, land, fields, swings)
            self._at_once = LANES * (1 + _SWEPT_WORDS_AT_ONCE // size)
            widths, pieces = np.diff(land.clause_starts), len(fields.piece_members)
            sweep = costs.climbing_sweep(size, len(land.coupled), pieces, int(widths @ widths))
            self._solution_work += sweep * climb_in_sweeps(swings) / LANES
        else:
            self._climb = partial(climb_steepest, land, new_position(land))
            self._solution_work += size * flip
            self._step_work = flip + costs.STEEPEST_SCAN_VARIABLE * size
            # About half of the variables flip.
            self._at_once = int(1 + _STEEP_NANOSECONDS_AT_ONCE // (size * self._step_work))

    def improve(self, columns: np.ndarray, count: int) -> np.ndarray:
        steps = self.steps
        # The first population is kept however far it climbed, since a run needs a result.
        if not self._climb_all(columns, count) and self.evaluations:
            raise Cancelled
        self.evaluations += count
        self.work += count * self._solution_work + (self.steps - steps) * self._step_work
        return evaluate(self._landscape, columns, count)

    def _climb_all(self, columns: np.ndarray, count: int) -> bool:
        """False if it was cut short."""
        if self._climb:
            for first in range(0, count, self._at_once):
                if first and self._should_stop():
                    return False
                self.steps += self._climb(columns, first, min(first + self._at_once, count))
        return True


class _BlackBoxClimber(Climber):
    """Every call of a user's function may be slow, so each counts and may be the last."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._best = -math.inf

    def improve(self, columns: np.ndarray, count: int) -> np.ndarray:
        size = self._task.problem.size
        solutions = unpack_rows(columns[:size], count).T.astype(np.uint8, order="C")
        fitness = np.full(count, -math.inf)
        for number, solution in enumerate(solutions):
            if self._is_over():
                break
            fitness[number] = self._climb(solution)
        packed = pack_rows(solutions.T)
        columns[:size, : packed.shape[1]] = packed
        return fitness

    def _climb(self, solution: np.ndarray) -> float:
        fitness = self._fitness(solution)
        while self._task.settings.hill_climbing:
            best_flip = None
            for variable in range(len(solution)):
                if self._is_over():
                    break
                solution[variable] ^= 1
                if (flipped := self._fitness(solution)) > fitness:
                    fitness, best_flip = flipped, variable
                solution[variable] ^= 1
            if best_flip is None:
                break
            solution[best_flip] ^= 1
            self.steps += 1
        return fitness

    def _fitness(self, solution: np.ndarray) -> float:
        fitness = self._task.problem.sign * self._task.problem.evaluate(solution)
        self.evaluations += 1
        self._best = max(self._best, fitness)
        return fitness

    def _is_over(self) -> bool:
        return self._best >= self._task.goal or (self.evaluations > 0 and self._task.should_stop())
