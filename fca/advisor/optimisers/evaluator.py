"""What every optimiser sees: the function on a standard box, with a budget."""

import math
from collections.abc import Callable

import numpy as np

from fca.advisor.calls import FunctionCalls
from fca.advisor.objective import Objective
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress

# Optimisers search [-RADIUS, RADIUS] in every variable, as in BBOB, whatever the user's units.
RADIUS = 5.0
# Stands for "undefined here"; infinity would turn differences into NaN.
WORST = 1e100
# A run is given up when it is this many of its recent gains above the best value known.
HOPELESS = 100


class Finished(BaseException):
    """Ends a search from inside its function; no optimiser's `except Exception` can catch it."""


class Evaluator:
    """Counts evaluations and keeps the best. The function is never called outside its bounds.

    A *position* is in the standard box, and a *point* in the user's units.
    """

    def __init__(
        self,
        objective: Objective,
        calls: FunctionCalls,
        budget: int,
        target: float,
        progress: Progress,
        watch: Callable[[int, float], None] | None = None,
    ) -> None:
        self.dimension, self.workers = objective.dimension, calls.workers
        self.bounds = [(-RADIUS, RADIUS)] * self.dimension
        self.budget = budget
        self.evaluations = 0
        self.best = math.inf
        self.trace: list[tuple[int, float]] = []
        self.fault: InputError | None = None
        self.activity = "Calls"
        self._objective, self._calls, self._target = objective, calls, target
        self._progress, self._watch = progress, watch
        self._centre = objective.lower / 2 + objective.upper / 2
        self._scale = (objective.upper - objective.lower) / (2 * RADIUS)
        # The user's start, or else the centre. It is the anchor, so that it is called exactly.
        self._anchor = self._centre
        if objective.start is not None:
            self._anchor = np.where(np.isnan(objective.start), self._centre, objective.start)
        self.origin = inside((self._anchor - self._centre) / self._scale)
        self.position = self.origin
        self._has_start = objective.start is not None

    @property
    def point(self) -> np.ndarray:
        return self._placed(self.position)

    def __call__(self, position: np.ndarray) -> float:
        return float(self.each(np.asarray(position)[None])[0])

    def each(self, positions: np.ndarray) -> np.ndarray:
        """The values of a batch, which the workers share."""
        positions = positions[: self.budget - self.evaluations]
        values = np.empty(len(positions))
        try:
            for index, value in self._calls.values(self._placed(positions)):
                values[index] = min(value, WORST)
                self.evaluations += 1
                if value < self.best:
                    self._improve(positions[index], value)
                self._progress.report(self.activity, self.evaluations, self.budget)
        # SciPy would turn these into errors of its own.
        except InputError as fault:
            self.fault = fault
            raise Finished from fault
        except Cancelled:
            raise Finished from None
        if self.evaluations >= self.budget or self._progress.should_stop():
            raise Finished
        return values

    def start(self, random: np.random.Generator) -> np.ndarray:
        """The user's start at first; then a random position, away from the walls."""
        if self._has_start and not self.evaluations:
            return self.origin.copy()
        return random.uniform(-0.8 * RADIUS, 0.8 * RADIUS, self.dimension)

    def is_level(self, value: float) -> bool:
        """Whether a value is as good as the best, but for rounding."""
        return value - self.best <= 1e-10 * abs(self.best)

    def is_hopeless(self, value: float, recent_gain: float) -> bool:
        """Whether a run is settling so far above the best that finishing it would be a waste."""
        return value - self.best > HOPELESS * recent_gain

    def _improve(self, position: np.ndarray, value: float) -> None:
        self.best, self.position = value, inside(position)
        self.trace.append((self.evaluations, value))
        if self._watch:
            self._watch(self.evaluations, value)
        if value <= self._target:
            raise Finished

    def _placed(self, positions: np.ndarray) -> np.ndarray:
        points = self._anchor + self._scale * (positions - self.origin)
        # Unlike clip, these also replace a NaN from a diverged line search.
        return np.fmin(np.fmax(points, self._objective.lower), self._objective.upper)


def inside(positions: np.ndarray) -> np.ndarray:
    return np.fmin(np.fmax(positions, -RADIUS), RADIUS)


def is_flat(values: np.ndarray | list[float]) -> bool:
    """Whether values agree so closely that more search would only chase rounding."""
    low, high = min(values), max(values)
    return bool(high - low <= 1e-13 * abs(low))
