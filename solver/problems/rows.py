"""Rows of unequal length in one flat array, as in a CSR matrix."""

from collections.abc import Sequence

import numpy as np


def starts_of(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each of several rows begins in one flat array, then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def row_sums(starts: np.ndarray, entries: np.ndarray) -> np.ndarray:
    """Unlike `np.add.reduceat`, this gives 0 for an empty row."""
    sums = np.zeros(len(starts) - 1)
    filled = starts[1:] > starts[:-1]
    sums[filled] = np.add.reduceat(entries, starts[:-1][filled], dtype=np.float64)
    return sums
