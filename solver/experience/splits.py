"""The split counts of a run's models: the raw material of every bias."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solver.problems.problem import starts_of

_NONE = np.zeros(0, np.int32)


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

    @classmethod
    def of_models(cls, models: Sequence[tuple[np.ndarray, np.ndarray]], size: int) -> "SplitCounts":
        """From the (trees, parents) of every split of each model."""
        numbers = np.repeat(np.arange(len(models)), [len(trees) for trees, _ in models])
        trees = np.concatenate([_NONE, *(trees for trees, _ in models)])
        parents = np.concatenate([_NONE, *(parents for _, parents in models)])
        keys, counts = np.unique((numbers * size + trees) * size + parents, return_counts=True)
        return cls(
            keys.searchsorted(np.arange(len(models) + 1) * size**2),
            (keys // size % size).astype(np.int32),
            (keys % size).astype(np.int32),
            counts.astype(np.int32),
        )

    @classmethod
    def joined(cls, parts: Sequence["SplitCounts"]) -> "SplitCounts":
        return cls(
            starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.trees for part in parts], dtype=np.int32),
            np.concatenate([part.parents for part in parts], dtype=np.int32),
            np.concatenate([part.counts for part in parts], dtype=np.int32),
        )
