"""Local search that remembers what each flip cost, and tries the likeliest gains first."""

import copy
import math

import numpy as np

from solver.functions.archive import Archive, Move, bits_of, mask_of

# A step across a plateau outdates the other flips' costs by this share of a real step.
_NEUTRAL_AGE = 0.25
# In variables: on a smaller plateau, flipping groups saves no calls over single flips.
_LEAST_PLATEAU = 4
# A climb after a kick ends at this many misses in a row a variable: the likely flips are spent.
_MISSES_AFTER_KICK = 0.4
# An expected loss of this many times the usual error is taken on trust, which saves its call.
_TRUSTED_ERRORS = 2.5


class CallClimber:
    """A point, with the last known loss of flipping each variable and how old that is."""

    def __init__(self, archive: Archive, expected_losses: np.ndarray | None = None) -> None:
        self._archive, self._random = archive, archive.random
        self.point, self.fitness = archive.best, archive.best_fitness
        size = archive.size
        self.losses = np.zeros(size) if expected_losses is None else expected_losses
        self.is_tried = np.zeros(size, np.bool_)
        # How far the expected losses have proved to be out, with one imagined miss.
        self._errors = [] if expected_losses is None else [self.typical_loss()]
        # How many variables have flipped since each loss was measured.
        self._ages = np.full(size, float(size))
        # Flips tried again since the last gain.
        self.misses = 0

    def copied(self) -> "CallClimber":
        twin = copy.copy(self)
        twin.losses, twin._ages, twin.is_tried = (
            self.losses.copy(),
            self._ages.copy(),
            self.is_tried.copy(),
        )
        return twin

    @property
    def is_on_top(self) -> bool:
        """Every single flip has been tried here."""
        return not self._ages.any()

    def _unknowns(self) -> np.ndarray:
        """The flips that were never tried, less those that experience all but rules out."""
        if not self._errors or self.is_tried.all():
            return ~self.is_tried
        return ~self.is_tried & (
            self.losses < _TRUSTED_ERRORS * math.hypot(*self._errors) / len(self._errors) ** 0.5
        )

    def typical_loss(self) -> float:
        """The lower quartile, which penalties leave alone."""
        losses = np.abs(self.losses[np.isfinite(self.losses) & (self.losses != 0)])
        return (
            float(np.partition(losses, len(losses) // 4)[len(losses) // 4]) if len(losses) else 1.0
        )

    def go_to(self, point: int, fitness: float) -> None:
        flipped = np.flatnonzero(bits_of(point ^ self.point, self._archive.size))
        gain = fitness - self.fitness
        self._ages += len(flipped) if gain else _NEUTRAL_AGE
        if gain:
            self.misses = 0
        if len(flipped) == 1:
            self.losses[flipped], self._ages[flipped] = gain, 0
        elif gain:
            self.losses[flipped] = np.minimum(np.abs(self.losses[flipped]), abs(gain))
        self.point, self.fitness = point, fitness

    def flip(self) -> Move:
        """Try the variable whose loss is least, and most likely to have changed."""
        if self.is_on_top:
            return
        unit = self.typical_loss()
        doubts = np.sqrt(self._ages) * self._random.uniform(0.5, 1, len(self._ages))
        hopes = doubts / (np.clip(self.losses / unit, -0.45, 6) + 0.5)
        if (unknown := self._unknowns()).any():
            hopes *= unknown
        yield from self._try(int(hopes.argmax()))

    def _try(self, variable: int) -> Move:
        parent, before = self.point, self.fitness
        is_first = not self.is_tried[variable]
        self._ages[variable], self.is_tried[variable] = 0, True
        fitness = yield parent ^ 1 << variable
        if is_first and self._errors and math.isfinite(fitness):
            self._errors = [*self._errors[-31:], before - fitness - self.losses[variable]]
        self.misses += not is_first
        if parent == self.point:
            self.losses[variable] = before - fitness
            if fitness >= before:
                self.go_to(parent ^ 1 << variable, fitness)
        elif not (parent ^ self.point) >> variable & 1:
            # Another move got there first; a gain is then tried again from the new point.
            self.losses[variable] = before - fitness

    def gather(self) -> Move:
        """Flip at once all the variables whose gains were seen side by side."""
        gaining = np.flatnonzero((self.losses < 0) & self.is_tried)
        self.losses[gaining] = 0
        parent = self.point
        point = parent ^ mask_of(gaining)
        if (fitness := (yield point)) > self.fitness:
            gain = (fitness - self.fitness) / len(gaining)
            self.go_to(point, fitness)
            self.losses[gaining] = gain

    @property
    def has_gains(self) -> bool:
        return bool(((self.losses < 0) & self.is_tried).any())

    def plateau(self) -> np.ndarray:
        """The variables that seem to change nothing, if there are enough to flip in groups."""
        neutral = self.losses == 0
        tried = np.count_nonzero(self.is_tried)
        if np.count_nonzero(neutral & self.is_tried) < max(0.75 * tried, 6):
            neutral &= self.is_tried
        variables = np.flatnonzero(neutral)
        return variables if len(variables) >= _LEAST_PLATEAU else variables[:0]

    def drift(self) -> Move:
        """Flip half of the plateau. If that loses, find a variable to blame by binary splitting."""
        plateau = self._random.permutation(self.plateau())
        group = plateau[: self._random.binomial(len(plateau), 0.5)]
        count, is_guilty = len(group), False
        while len(group) > 1:
            point = self.point ^ mask_of(group[:count])
            if (fitness := (yield point)) >= self.fitness:
                has_gained = fitness > self.fitness
                self.go_to(point, fitness)
                if has_gained or not is_guilty:
                    return
                group = group[count:]
            else:
                group, is_guilty = group[:count], True
            count = len(group) // 2
        if len(group):
            yield from self._try(int(group[0]))

    def _cheap(self, count: int, among: np.ndarray | None = None) -> np.ndarray:
        """Random variables, the likelier the less their flips lose."""
        among = np.arange(len(self.losses)) if among is None else among
        ranks = np.sort(self.losses[among]).searchsorted(self.losses[among], "right")
        keys = self._random.exponential(size=len(among)) * (ranks + 1.0) ** self._random.uniform(
            0.5, 2
        )
        return among[np.argsort(keys)[:count]]

    def _flip_count(self) -> int:
        """From 2 up, with a heavy tail."""
        return min(1 + int(self._random.zipf(2.5)), max(2, self._archive.size // 2))

    def mutate(self) -> Move:
        plateau, steep = self.plateau(), np.flatnonzero(self.losses)
        if len(plateau) > 0.15 * len(self.losses) and len(steep):
            # A step down may open a way up across the plateau.
            half = plateau[self._random.random(len(plateau)) < 0.5]
            yield from self._offer(np.append(self._cheap(self._flip_count() - 1, steep), half))
        else:
            yield from self._offer(self._cheap(self._flip_count()))

    def swap(self) -> Move:
        """Keep the number of ones, as a budget or a capacity asks."""
        bits = bits_of(self.point, self._archive.size)
        sides = [self._cheap(1, np.flatnonzero(bits == side)) for side in (0, 1)]
        yield from self._offer(np.concatenate(sides))

    def _offer(self, variables: np.ndarray) -> Move:
        point = self.point ^ mask_of(variables)
        if (fitness := (yield point)) >= self.fitness:
            self.go_to(point, fitness)

    def kick(self, strength: int) -> Move:
        """Step down on purpose, and climb by other ways until the likely flips are spent."""
        steep = np.flatnonzero(self.losses)
        kicked = self._cheap(strength, steep if len(steep) else None)
        point = self.point ^ mask_of(kicked)
        if (fitness := (yield point)) == -math.inf:
            return
        start = self.fitness
        self.go_to(point, fitness)
        self.losses[kicked], self._ages[kicked] = 2 * self.typical_loss(), 0
        patience = _MISSES_AFTER_KICK * self._archive.size + 4
        for _ in range(4 * self._archive.size):
            if self.is_on_top or self.misses > patience or self.fitness > start:
                return
            on_plateau = (
                self._random.random() < 0.5 and len(self.plateau()) > self._archive.size // 4
            )
            yield from self.drift() if on_plateau else self.flip()
