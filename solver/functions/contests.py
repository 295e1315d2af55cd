"""Search on a noisy function: the trend proposes, and repeated calls decide who leads."""

import numpy as np

from solver.functions.archive import Archive, Move, mask_of
from solver.functions.trend import Trend

# The share of moves that challenge the leader with the trend's best, and as many with a recent one.
_CONTEST_SHARE = 0.04
# The share that try a neighbour of the leader, which the trend may misjudge.
_MUTATION_SHARE = 0.15
# In calls a variable: the survey at the start, from which the trend learns its terms.
_SURVEY_CALLS = 12
# The share of random calls during the survey, and after it.
_RANDOM_SHARE_IN_SURVEY = 0.85
_RANDOM_SHARE = 0.2
# The calls that a challenger needs to win, so that one lucky value cannot.
_LEAST_REPEATS = 3
# The most that it needs: further calls sharpen a mean too slowly to pay.
_MOST_REPEATS = 10


class Contests:
    def __init__(self, archive: Archive, trend: Trend | None) -> None:
        self._archive, self._trend = archive, trend

    def next_move(self) -> tuple[str, Move]:
        archive = self._archive
        is_early = len(archive) < _SURVEY_CALLS * archive.size
        random_share = _RANDOM_SHARE_IN_SURVEY if is_early else _RANDOM_SHARE
        if self._trend and archive.random.random() < random_share:
            return "random", self._sample()
        draw = archive.random.random()
        if self._trend and draw > _CONTEST_SHARE + _MUTATION_SHARE:
            return "trend", self._trend.move()
        if self._trend and draw < _CONTEST_SHARE:
            return "contest", self._challenge(self._trend.favourite())
        if draw < 2 * _CONTEST_SHARE:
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
        for _ in range(_MOST_REPEATS):
            yield point
            if point == archive.best or archive.fitness[point] < archive.best_fitness:
                break
            if archive.repeats[point] >= max(
                _LEAST_REPEATS, min(archive.repeats[archive.best], _MOST_REPEATS)
            ):
                archive.crown(point)
                return
        # A leader that was only lucky must not stay.
        if archive.repeats[archive.best] ** 2 < len(archive):
            yield archive.best
