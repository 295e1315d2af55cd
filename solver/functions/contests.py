"""Search on a noisy function: the trend proposes, and repeated calls decide who leads."""

import numpy as np

from solver.functions.archive import Archive, Move, mask_of
from solver.functions.trend import Trend

_CONTESTS, _MUTATIONS = 0.04, 0.15
# The share of random calls, which the trend learns its terms from: later, and for so many calls
# a variable at first.
_SAMPLES, _SURVEY = (0.2, 0.85), 12
_LEAST_CALLS, _MOST_CALLS = 3, 10


class Contests:
    def __init__(self, archive: Archive, trend: Trend | None) -> None:
        self._archive, self._trend = archive, trend

    def next_move(self) -> tuple[str, Move]:
        archive = self._archive
        is_early = len(archive) < _SURVEY * archive.size
        if self._trend and archive.random.random() < _SAMPLES[is_early]:
            return "random", self._sample()
        draw = archive.random.random()
        if self._trend and draw > _CONTESTS + _MUTATIONS:
            return "trend", self._trend.move()
        if self._trend and draw < _CONTESTS:
            return "contest", self._challenge(self._trend.favourite())
        if draw < 2 * _CONTESTS:
            recent = self._archive.points[-200:]
            return "contest", self._challenge(max(recent, key=self._archive.fitness.__getitem__))
        random, size = self._archive.random, self._archive.size
        flips = np.unique(random.integers(size, size=min(random.zipf(2.5), size)))
        return "mutation", self._challenge(self._archive.best ^ mask_of(flips))

    def _sample(self) -> Move:
        yield self._archive.random_point()

    def _challenge(self, point: int) -> Move:
        """Call a point again and again while its mean is ahead of the leader's."""
        archive = self._archive
        for _ in range(_MOST_CALLS):
            yield point
            if point == archive.best or archive.fitness[point] < archive.best_fitness:
                break
            if archive.repeats[point] >= max(
                _LEAST_CALLS, min(archive.repeats[archive.best], _MOST_CALLS)
            ):
                archive.crown(point)
                return
        # A leader that was only lucky must not stay.
        if archive.repeats[archive.best] ** 2 < len(archive):
            yield archive.best
