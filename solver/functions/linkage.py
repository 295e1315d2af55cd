"""Which units belong together: hBOA's score over local optima proposes, and calls confirm."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from solver.functions.archive import Move
from solver.functions.squares import square
from solver.functions.stages import Stages
from solver.functions.units import MOST_SETTINGS, Level, Optimum

# The optima that a leaf imagines for each setting. The paper's 1 needs more to see a split.
_IMAGINED = 0.5
# In bits: the odds against a link at which it is still tested, as a test is cheaper than a climb.
_TESTED_ODDS = 5.0
# In bits: the least gain worth a test, however few units there are.
_LEAST_GAIN = 0.5
# With more tests than this for each link, the gain that a test needs rises.
_TESTS_A_LINK = 4
# Two whole blocks may interact, but that is the next level's link. To join on this one they need
# a clean split: these bits beyond even odds. One whole block and a piece need half as much more.
_WHOLE_ODDS = 2.0
# And these bits for each optimum, since many optima show even a faint pull from the level above.
_WHOLE_GAIN_AN_OPTIMUM = 0.4
# In bits beyond the number of pairs, where tests show nothing: chance passes 1 time in 1,000.
_SURE_GAIN = 10.0
# A pair that was refuted is tested again when its gain has grown by this many bits.
_RETEST_GAIN = 4.0


def split_gains(settings: np.ndarray) -> np.ndarray:
    """What splitting one unit's tree on another would gain: the paper's equation 2, in log2.

    `settings` is (units, optima), each row numbered from 0. A split makes a leaf for each setting
    of the unit tested. The result is (units, units), the mean of the two directions.
    """
    kinds, count = settings.max(axis=1) + 1, settings.shape[1]
    starts = np.cumsum(kinds) - kinds
    holds = np.zeros((kinds.sum(), count), np.float32)
    holds[settings + starts[:, None], np.arange(count)] = 1
    together, totals = (holds @ holds.T).astype(np.int16), holds.sum(axis=1).astype(np.int64)
    cells = (gammaln(_IMAGINED + np.arange(count + 1)) - gammaln(_IMAGINED)).astype(np.float32)
    imagined = _IMAGINED * np.arange(1, kinds.max() + 1)[:, None]
    # By a tree's number of settings, and the optima in a leaf.
    leaves = gammaln(imagined) - gammaln(imagined + np.arange(count + 1))
    split = np.add.reduceat(np.add.reduceat(cells[together], starts, 0), starts, 1)
    split += np.add.reduceat(leaves[:, totals], starts, 1)[kinds - 1]
    gains = split - (np.add.reduceat(cells[totals], starts) + leaves[kinds - 1, count])[:, None]
    return (gains + gains.T) / (2 * math.log(2))


class Cluster(NamedTuple):
    # In bits: that of its weakest link.
    gain: float
    is_whole: bool


class Linkage:
    """Joins the units of one level into clusters, as its local optima come in."""

    def __init__(self, level: Level) -> None:
        self._level, self._optima, self._random = level, level.optima, level.random
        self.clusters: dict[int, Cluster] = {}
        self._linked = 0
        # By pair of masks: its gain when it was last tested.
        self._tested: dict[tuple[int, int], float] = {}
        # Where links were confirmed, and how many optima there were at the latest.
        self.contexts: list[Optimum] = []
        self.linked_at = 0

    @property
    def loose(self) -> list[int]:
        """The masks of the units that matter, and that are in no cluster."""
        return sorted(mask for mask in self._level.active if not mask & self._linked)

    def whole_variables(self) -> int:
        return sum(mask.bit_count() for mask, cluster in self.clusters.items() if cluster.is_whole)

    def grow(self, trusts_tests: bool) -> Stages[None]:
        """Test the clusters that are each other's best split, until no more are worth it."""
        while pairs := self._proposed(trusts_tests):
            yield [self._test(*pair) for pair in pairs]

    def _proposed(self, trusts_tests: bool) -> list[tuple[int, int, float]]:
        masks = [*self.loose, *self.clusters]
        if len(masks) < 2:
            return []
        gains = split_gains(np.array([self._numbered(mask) for mask in masks], np.int64))
        gains[gains < self._bars(masks, trusts_tests)] = 0
        best = gains.argmax(axis=1).tolist()
        return [
            (masks[one], masks[other], float(gains[one, other]))
            for one, other in enumerate(best)
            if one < other and best[other] == one and gains[one, other]
        ]

    def _bars(self, masks: list[int], trusts_tests: bool) -> np.ndarray:
        """What each split costs, under the prior that a unit has one partner among its rivals."""
        rivals = math.log2(len(masks))
        waste = math.log2(max(1, len(self._tested) / (_TESTS_A_LINK * (len(self.contexts) + 2))))
        bar = max(rivals - _TESTED_ODDS, _LEAST_GAIN) + waste
        bar = bar if trusts_tests else 2 * rivals + _SURE_GAIN
        clean = max(bar, rivals + _WHOLE_ODDS, _WHOLE_GAIN_AN_OPTIMUM * len(self._optima))
        whole = [mask in self.clusters and self.clusters[mask].is_whole for mask in masks]
        halves = np.where(whole, clean, bar) / 2
        bars = halves + halves[:, None]
        np.fill_diagonal(bars, np.inf)
        places = {mask: place for place, mask in enumerate(masks)}
        for (first, second), gain in self._tested.items():
            if first in places and second in places:
                one, other = places[first], places[second]
                bars[one, other] = bars[other, one] = max(bars[one, other], gain + _RETEST_GAIN)
        return bars

    def _numbered(self, mask: int) -> list[int]:
        """Each optimum's setting. Beyond two, those that only one holds count as one."""
        held = [optimum.point & mask for optimum in self._optima]
        if mask.bit_count() == 1:
            return [setting != held[0] for setting in held]
        ranked = enumerate(Counter(held).most_common())
        numbers = {setting: rank for rank, (setting, count) in ranked if count > 1 or rank < 2}
        return [numbers.get(setting, len(numbers)) for setting in held]

    def _test(self, first: int, second: int, gain: float) -> Move:
        """Join them if they have few settings together, and two of those beat their crossovers."""
        self._tested[first, second] = gain
        mask, optima = first | second, self._optima
        counts = Counter(optimum.point & mask for optimum in optima)
        repeated = [count for _, count in counts.most_common(MOST_SETTINGS) if count > 1]
        if 2 * sum(repeated) < len(optima):
            return
        home, *others = self._commonest_first(mask)
        away = next(
            (one for one in others if (flips := one.point ^ home.point) & first and flips & second),
            None,
        )
        if not away:
            return
        squares = [(yield from square(home.point, flips & first, flips & second))]
        # From its best setting, a piece of a trap looks whole.
        if not squares[0].is_linked or (squares[0].is_whole and squares[0].both < home.fitness):
            squares.append((yield from square(away.point, flips & first, flips & second)))
        if any(one.is_linked for one in squares):
            parts = [self.clusters.pop(part) for part in (first, second) if part in self.clusters]
            is_whole = all(one.is_whole for one in squares)
            self.clusters[mask] = Cluster(min([gain, *(part.gain for part in parts)]), is_whole)
            self._linked |= mask
            self.contexts.append(home if squares[0].is_linked else away)
            self.linked_at = len(optima)

    def divide(self, mask: int) -> Move:
        """Two blocks may agree by chance, and interact through the level above: part them."""
        home, *others = self._commonest_first(mask)
        away = next((one for one in others if (one.point ^ home.point) & mask), home)
        flips = (home.point ^ away.point) & mask
        pieces = [unit.mask & flips for unit in self._level.parts(flips)]
        for start in (home.point, away.point) if len(pieces) >= 4 else ():
            # Flip one piece, and let those follow that lose nothing by it.
            block = pieces[0]
            fitness = alone = yield start ^ block
            for piece in pieces[1:]:
                if (following := (yield start ^ block ^ piece)) >= fitness:
                    block, fitness = block | piece, following
            rest = [piece for piece in pieces if not piece & block]
            if fitness > alone and rest[1:] and (yield start ^ sum(rest)) > (yield start ^ rest[0]):
                block = sum(unit.mask for unit in self._level.parts(block))
                cluster = self.clusters.pop(mask)
                self.clusters |= {block: cluster, mask ^ block: cluster}
                yield from self.divide(mask ^ block)
                return

    def _commonest_first(self, mask: int) -> list[Optimum]:
        counts = Counter(optimum.point & mask for optimum in self._optima)
        shuffled = [self._optima[place] for place in self._random.permutation(len(self._optima))]
        return sorted(shuffled, key=lambda optimum: -counts[optimum.point & mask])
