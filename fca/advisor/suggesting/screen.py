"""Which of many columns and ratios explain more of the residuals than the luckiest would.

The statistic is the share of the residuals' variance that a split at an octile explains. Its
bar comes from the largest share over all candidates when the problems are shuffled
(Westfall and Young's max-T), so it allows for their number and for how alike they are.
"""

from collections.abc import Iterator

import numpy as np

from solver.runtime.progress import Progress

# The chance that noise passes, for each of the three tests: two of columns, and one of ratios.
FALSE_ALARMS = 0.007
SHUFFLES = 200
# The largest tenth of the shuffles' shares give the tail, which is taken to be exponential.
TAIL = 0.1
OCTILES = np.arange(1, 8) / 8
FEWEST_ON_A_SIDE = 3
# Shuffles try a sample of the candidates, of at most this many values and rows.
MOST_SHUFFLED_VALUES = 400_000
MOST_SHUFFLED_ROWS = 1000
CELLS_AT_ONCE = 400_000
# Residuals are cut down to their main directions, which costs little and saves work.
DIRECTIONS = 4


class Screen:
    """`residuals` is (problems, algorithms). Candidates are rows (candidates, problems)."""

    def __init__(self, residuals: np.ndarray, progress: Progress) -> None:
        centred = residuals - residuals.mean(axis=0)
        centred -= centred.mean(axis=1, keepdims=True)
        axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        kept = (axes * lengths)[:, : max(min(DIRECTIONS, residuals.shape[1] - 1), 1)]
        self._residuals = (kept / (np.linalg.norm(kept) or 1)).astype(np.float32)
        self._progress = progress

    def shares(self, rows: np.ndarray) -> np.ndarray:
        return self._explained(rows, self._residuals[:, :, None])[:, 0]

    def bar(self, sample: np.ndarray, count: int) -> float:
        """The share that one of `count` candidates like these would seldom reach by luck."""
        random, problems = np.random.default_rng(0), len(self._residuals)
        orders = random.permuted(np.tile(np.arange(problems), (SHUFFLES, 1)), axis=1)
        shuffled = np.ascontiguousarray(self._residuals[orders].transpose(1, 2, 0))
        luckiest = self._explained(sample, shuffled).max(axis=0, initial=0)
        return seldom_reached(luckiest, count / max(len(sample), 1))

    def sample(self, count: int) -> np.ndarray:
        """Which of so many candidates to give to `bar`."""
        most = min(MOST_SHUFFLED_ROWS, MOST_SHUFFLED_VALUES // len(self._residuals))
        return np.random.default_rng(0).permutation(count)[:most]

    def _explained(self, rows: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """(candidates, shuffles), from residuals (problems, directions, shuffles)."""
        flat = residuals.reshape(len(residuals), -1)
        best = np.zeros((len(rows), residuals.shape[2]), np.float32)
        step = CELLS_AT_ONCE // max(flat.shape) + 1
        for start in range(0, len(rows), step):
            self._progress.check()
            part, own = rows[start : start + step], best[start : start + step]
            known = ~np.isnan(part)
            count = np.maximum(known.sum(axis=1, keepdims=True), 1).astype(np.float32)
            mean = known.astype(np.float32) @ flat / count
            for inside in _splits(part, count):
                size = inside.sum(axis=1, keepdims=True)
                sums = (inside @ flat - size * mean).reshape(len(part), *residuals.shape[1:])
                is_large = np.minimum(size, count - size) >= FEWEST_ON_A_SIDE
                weight = is_large * count / np.maximum(size * (count - size), 1)
                np.maximum(own, np.einsum("cds,cds->cs", sums, sums) * weight, out=own)
        return best


def seldom_reached(draws: np.ndarray, tries: float) -> float:
    """What the largest of so many `tries` exceeds with the chance `FALSE_ALARMS`."""
    start = np.quantile(draws, 1 - TAIL)
    scale = np.maximum(draws - start, 0).mean() / TAIL
    return float(start + scale * np.log(TAIL / FALSE_ALARMS * max(tries, 1)))


def _splits(rows: np.ndarray, count: np.ndarray) -> Iterator[np.ndarray]:
    """As 0 or 1: being above each octile, and being in the middle half."""
    ordered = np.sort(rows, axis=1)
    cuts = np.take_along_axis(ordered, (count * OCTILES).astype(int), axis=1)
    # Where most values are the least one, the split is just above it.
    cuts = np.maximum(cuts, np.nextafter(ordered[:, :1], np.inf))
    above = [rows >= cut[:, None] for cut in cuts.T]
    for inside in (*above, above[1] & ~above[5]):
        yield inside.astype(np.float32)
