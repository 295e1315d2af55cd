"""The share of splits at each distance, as in figure 1 of Pelikan and Hauschild's paper."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solver.experience.splits import SplitCounts
from solver.inspection.interactions import Pairs

if TYPE_CHECKING:
    from solver.experience.split_statistics import SplitStatistics

# Longer distances share the last bar.
MOST_BARS = 12


class DistanceHistogram(NamedTuple):
    """Bar b is for distance b + 1. The one before last takes all longer ones; the last, no path.

    It counts every split, also those made by chance, since a bias learns from them all.
    """

    labels: list[str]
    splits: SplitCounts
    # The bar of each entry of `splits`; −1 if its distance was not worked out.
    bars: np.ndarray
    # What the run's bias learned to expect; None without one that counts by distance.
    expected: np.ndarray | None

    @classmethod
    def of(
        cls,
        splits: SplitCounts,
        measure: Callable[[Pairs], np.ndarray],
        bias: "SplitStatistics | None" = None,
    ) -> "DistanceHistogram | None":
        if not len(splits.trees):
            return None
        distances = measure(Pairs(splits.trees, splits.parents))
        longest = int(distances[np.isfinite(distances)].max(initial=1))
        bars = min(longest, MOST_BARS)
        labels = [*map(str, range(1, bars)), f"{bars}{'+' * (longest > bars)}", "no path"]
        expected = None
        if bias and bias.models and bias.scheme.categories in ("distance", "strength"):
            tally = bias.tally.pooled()
            expected = _shares(_bars(tally.categories, bars), tally.at_least.sum(axis=1), bars)
        return cls(labels, splits, _bars(distances, bars), expected)

    def shares(self, network: int | None = None, variable: int | None = None) -> np.ndarray:
        """Of one network's splits or of all, perhaps only a variable's; NaN if there are none."""
        splits = self.splits
        span = slice(None) if network is None else slice(*splits.starts[network : network + 2])
        counts = splits.counts[span]
        if variable is not None:
            counts = counts * Pairs(splits.trees[span], splits.parents[span]).touching(variable)
        return _shares(self.bars[span], counts, len(self.labels) - 1)


def _bars(distances: np.ndarray, bars: int) -> np.ndarray:
    places = np.where(np.isinf(distances), bars, np.minimum(distances, bars) - 1)
    return np.nan_to_num(places, nan=-1).astype(np.int64)


def _shares(places: np.ndarray, weights: np.ndarray, bars: int) -> np.ndarray:
    counts = np.bincount(places + 1, weights, bars + 2)[1:]
    return counts / (float(counts.sum()) or np.nan)
