"""The share of splits at each distance, as in figure 1 of Pelikan and Hauschild's paper."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solver.inspection.linkage import Linkage

if TYPE_CHECKING:
    from solver.experience.split_statistics import SplitStatistics

# Longer distances share the last bar.
MOST_BARS = 12


class DistanceHistogram(NamedTuple):
    """Bar b is for distance b + 1. The one before last takes all longer ones; the last, no path."""

    labels: list[str]
    # (models, bars), and (bars); each row adds up to 1, or is NaN if it has no splits.
    by_model: np.ndarray
    whole_run: np.ndarray
    # What the run's bias learned to expect; None without one that counts by distance.
    expected: np.ndarray | None
    # The bar of each of the linkage's links; −1 if its distance was not worked out.
    bar_of_link: np.ndarray

    @classmethod
    def of(cls, linkage: Linkage, bias: "SplitStatistics | None" = None) -> "DistanceHistogram":
        distances = linkage.distances
        longest = int(distances[np.isfinite(distances)].max(initial=1))
        bars = min(longest, MOST_BARS)
        labels = [*map(str, range(1, bars)), f"{bars}{'+' * (longest > bars)}", "no path"]
        bar_of_link = _bars(distances, bars)
        counts = np.array([_counts(bar_of_link[model], None, bars) for model in linkage.models])
        expected = None
        if bias and bias.models and bias.scheme.categories == "distance":
            tally = bias.tally.pooled()
            splits = tally.at_least.sum(axis=1)
            expected = _shares(_counts(_bars(tally.categories, bars), splits, bars))
        return cls(labels, _shares(counts), _shares(counts.sum(axis=0)), expected, bar_of_link)

    def of_links(self, weights: np.ndarray) -> np.ndarray:
        """The shares among other splits, given as a weight for each of the linkage's links."""
        return _shares(_counts(self.bar_of_link, weights, len(self.labels) - 1))


def _bars(distances: np.ndarray, bars: int) -> np.ndarray:
    places = np.where(np.isinf(distances), bars, np.minimum(distances, bars) - 1)
    return np.nan_to_num(places, nan=-1).astype(np.int64)


def _counts(places: np.ndarray, weights: np.ndarray | None, bars: int) -> np.ndarray:
    return np.bincount(places + 1, weights, bars + 2)[1:]


def _shares(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=-1, keepdims=True)
    shares: np.ndarray = counts / np.where(totals > 0, totals, np.nan)
    return shares
