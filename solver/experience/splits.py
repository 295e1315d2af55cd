"""The split counts of a run's models: the raw material of every bias."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class SplitCounts:
    """Sparse counts per pair of variables, for each of several models.

    Model m owns entries `starts[m]:starts[m + 1]`, in order of tree. Entry e says that the tree
    of variable `trees[e]` split `counts[e]` times on variable `parents[e]`.
    """

    starts: np.ndarray  # int64 (models + 1)
    trees: np.ndarray  # int32
    parents: np.ndarray  # int32
    counts: np.ndarray  # int32

    def __len__(self) -> int:
        return len(self.starts) - 1
