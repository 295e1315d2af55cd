"""What every optimiser sees: the function on a standard box, with a budget."""

import math
from collections.abc import Callable

import numpy as np

from fca.advisor.objective import Objective
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

# Optimisers search [-RADIUS, RADIUS] in every variable, as in BBOB, whatever the user's units.
RADIUS = 5.0
# Stands for "undefined here"; infinity would turn differences into NaN.
WORST = 1e100


class Finished(BaseException):
    """Ends a search from inside its function; no optimiser's `except Exception` can catch it."""


class Evaluator:
    """Counts evaluations and keeps the best. The function is never called outside its bounds."""

    def __init__(
        self,
        objective: Objective,
        budget: int,
        target: float,
        progress: Progress,
        watch: Callable[[int, float], None] | None,
    ) -> None:
        self.dimension = objective.dimension
        self.bounds = [(-RADIUS, RADIUS)] * self.dimension
        self.budget = budget
        self.evaluations = 0
        self.best = math.inf
        self.trace: list[tuple[int, float]] = []
        self.fault: InputError | None = None
        self._objective = objective
        self._target = target
        self._progress = progress
        self._watch = watch
        self._centre = objective.lower / 2 + objective.upper / 2
        self._scale = (objective.upper - objective.lower) / (2 * RADIUS)
        self.point = self._centre

    def __call__(self, position: np.ndarray) -> float:
        try:
            value = self._objective(self._placed(position))
        except InputError as fault:
            # SciPy would turn it into an error of its own.
            self.fault = fault
            raise Finished from fault
        self.evaluations += 1
        if value < self.best:
            self.best, self.point = value, self._placed(position)
            self.trace.append((self.evaluations, value))
            if self._watch:
                self._watch(self.evaluations, value)
        self._progress.report("Evaluations", self.evaluations, self.budget)
        if value <= self._target or self.evaluations >= self.budget:
            raise Finished
        if (self._progress.paused or self._progress.cancelled) and self._progress.should_stop():
            raise Finished
        return min(value, WORST)

    def each(self, positions: np.ndarray) -> np.ndarray:
        return np.array([self(position) for position in positions])

    def start(self, random: np.random.Generator) -> np.ndarray:
        """A random position, away from the walls."""
        return random.uniform(-0.8 * RADIUS, 0.8 * RADIUS, self.dimension)

    def _placed(self, position: np.ndarray) -> np.ndarray:
        point = self._centre + self._scale * position
        # Unlike clip, these also replace a NaN from a diverged line search.
        return np.fmin(np.fmax(point, self._objective.lower), self._objective.upper)


def inside(positions: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(positions, -RADIUS), RADIUS)


def is_flat(values: np.ndarray | list[float]) -> bool:
    """Whether values agree so closely that more search would only chase rounding."""
    low, high = min(values), max(values)
    return bool(high - low <= 1e-13 * abs(low))
