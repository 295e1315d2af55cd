"""Points as the process sees them, and the points near them."""

import numpy as np

from solver.problems.space import Space

# Steps of an ordered variable range from this share of the trust region up to all of it.
_SMALLEST_STEP = 0.01


class Encoding:
    """A variable of any type spans a distance of 1. A choice has a column for each value."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.is_ordered = space.of_type("integer", "real")
        self._is_choice, self.is_integer = space.of_type("choice"), space.of_type("integer")
        self._levels = (space.upper - space.lower + 1) * ~self.is_ordered
        widths = np.where(self._is_choice, self._levels, 1).astype(int)
        # The variable of each column, and for a choice the value that the column stands for.
        self.owners = np.repeat(np.arange(len(space)), widths)
        self._values = np.arange(len(self.owners)) - (np.cumsum(widths) - widths)[self.owners]
        self._low = space.scaled(space.lower)
        self._span = (space.scaled(space.upper) - self._low).clip(min=1e-300)
        self._blank = space.point({}).astype(float)

    def unit(self, points: np.ndarray) -> np.ndarray:
        return (self.space.scaled(points) - self._low) / self._span

    def columns(self, points: np.ndarray) -> np.ndarray:
        chosen = (points[:, self.owners] == self._values) * 0.5**0.5
        return np.where(self._is_choice[self.owners], chosen, self.unit(points)[:, self.owners])

    def canonical(self, points: np.ndarray) -> np.ndarray:
        """Points that differ only in variables that do not apply become the same."""
        if not self.space.conditions:
            return points
        return np.where(self.space.applies(points), points, self._blank)

    def random_points(self, count: int, random: np.random.Generator) -> np.ndarray:
        """A Latin hypercube."""
        strata = random.permuted(np.tile(np.arange(count), (len(self.space), 1)), axis=1).T
        return self.canonical(self.space.from_unit((strata + random.random(strata.shape)) / count))

    def moved(
        self, points: np.ndarray, which: np.ndarray, reach: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """With another value wherever `which`; an ordered one at about `reach`, or much nearer."""
        space = self.space
        shifts = 1 + np.floor(random.random(points.shape) * (self._levels - 1))
        moved = (points + shifts) % self._levels.clip(min=1)
        if self.is_ordered.any():
            steps = random.standard_normal(points.shape) * reach
            steps *= _SMALLEST_STEP ** (random.random((len(points), 1)) ** 2)
            near = space.unscaled(self._low + (self.unit(points) + steps).clip(0, 1) * self._span)
            whole = np.where(near.round() == points, points + np.sign(steps), near.round())
            near = np.where(self.is_integer, whole, near).clip(space.lower, space.upper)
            moved = np.where(self.is_ordered, near, moved)
        moved = np.where(which, moved, points) + 0.0
        if not space.conditions:
            return moved
        # A variable that has just come to apply may take any value.
        fresh = space.from_unit(random.random(points.shape))
        return self.canonical(np.where(space.applies(points), moved, fresh))
