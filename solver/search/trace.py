"""The record of a run's progress, thinned so that long runs stay small."""

import math

import numpy as np

from solver.problems.problem import AnyProblem
from solver.search.optimiser import Optimiser
from solver.search.result import TRACE, Point

# Without an improvement, a point is kept once the generations have grown by this factor.
_SPACING = 1.01


class Trace:
    def __init__(self, problem: AnyProblem) -> None:
        self._sign = problem.sign
        self._lowest_valid = problem.scale.floor - problem.scale.rounding
        self._violations = 0
        self._points: list[Point] = []
        self._best_fitness = -math.inf
        self.last = Point(-1, 0, 0.0, math.nan, math.nan, 0)

    def add(self, optimiser: Optimiser, cpu_seconds: float, is_step: bool = True) -> Point:
        """Record the step just made; the first is generation 0. Closing a run is no step."""
        improved = optimiser.best_fitness > self._best_fitness
        # Once the best solution is valid, every better one is.
        if not self._points or (improved and self._violations):
            self._violations = optimiser.task.problem.violations(optimiser.best_solution)
        self.last = Point(
            self.last.generation + is_step,
            int(optimiser.evaluations),
            cpu_seconds,
            math.nan if self._violations else self._value(optimiser.best_fitness),
            self._value(optimiser.mean_fitness),
            optimiser.population,
            self._violations,
            optimiser.method,
            self._value(optimiser.estimated_bound),
        )
        if (
            improved
            or not self._points
            or self.last.generation >= _SPACING * self._points[-1].generation
        ):
            self._points.append(self.last)
        self._best_fitness = optimiser.best_fitness
        return self.last

    def array(self) -> np.ndarray:
        tail = [] if self._points[-1] is self.last else [self.last]
        return np.array(self._points + tail, TRACE)

    def _value(self, fitness: float) -> float:
        is_valid = fitness >= self._lowest_valid and math.isfinite(fitness)
        return self._sign * fitness + 0.0 if is_valid else math.nan
