"""What every optimiser sees: the function on a standard box, with a budget."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Self

import numpy as np

from solver.problems.problem import BlackBox
from solver.problems.space import Space
from solver.runtime.progress import Progress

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
        space: Space,
        values: Callable[[np.ndarray], Iterable[float]],
        budget: int,
        start: np.ndarray | None = None,
        workers: int = 1,
    ) -> None:
        """`values` gives what is to be minimised at each of some points, or raises `Finished`."""
        self.dimension, self.workers = len(space), workers
        self.bounds = [(-RADIUS, RADIUS)] * self.dimension
        self.budget, self.target, self.is_noisy = budget, -math.inf, False
        self.evaluations = 0
        self.best = math.inf
        self.trace: list[tuple[int, float]] = []
        self._space, self._values, self._start = space, values, start
        self._has_logs = space.is_log.any()
        lower, upper = space.scaled(space.lower), space.scaled(space.upper)
        centre, self._scale = lower / 2 + upper / 2, (upper - lower) / (2 * RADIUS)
        # The user's start, or else the centre. It is the anchor, so that it is called exactly.
        self._anchor = centre if start is None else space.scaled(start)
        self.position = self.origin = inside((self._anchor - centre) / self._scale)

    @classmethod
    def direct(cls, problem: BlackBox, budget: int, target: float, progress: Progress) -> Self:
        """For benchmark functions, which are cheap and sound, and so need no ledger."""

        def values(points: np.ndarray) -> Iterator[float]:
            if progress.should_stop():
                raise Finished
            return map(problem.evaluate, points)

        space = problem.space
        evaluator = cls(space, values, budget, space.point(space.start) if space.start else None)
        evaluator.target = target
        return evaluator

    def __call__(self, position: np.ndarray) -> float:
        return float(self.each(np.asarray(position)[None])[0])

    def each(self, positions: np.ndarray) -> np.ndarray:
        """The values of a batch, which the workers share."""
        positions = positions[: self.budget - self.evaluations]
        values = np.empty(len(positions))
        for index, value in enumerate(self._values(self._placed(positions))):
            values[index] = value if value < WORST else WORST
            self.evaluations += 1
            if value < self.best:
                self._improve(positions[index], value)
        if self.evaluations >= self.budget:
            raise Finished
        return values

    def start(self, random: np.random.Generator) -> np.ndarray:
        """The user's start at first; then a random position, away from the walls."""
        if self._start is not None and not self.evaluations:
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
        if value <= self.target:
            raise Finished

    def _placed(self, positions: np.ndarray) -> np.ndarray:
        points = self._anchor + self._scale * (positions - self.origin)
        if self._has_logs:
            points = self._space.unscaled(points)
            if self._start is not None:
                points = np.where(positions == self.origin, self._start, points)
        # Unlike clip, these also replace a NaN from a diverged line search.
        return np.fmin(np.fmax(points, self._space.lower), self._space.upper)


Strategy = Callable[[Evaluator, np.random.Generator], None]


def inside(positions: np.ndarray) -> np.ndarray:
    return np.fmin(np.fmax(positions, -RADIUS), RADIUS)


def is_flat(values: np.ndarray | list[float]) -> bool:
    """Whether values agree so closely that more search would only chase rounding."""
    low, high = min(values), max(values)
    return bool(high - low <= 1e-13 * abs(low))
