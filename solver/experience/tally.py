"""Turning split counts into the numerators of the paper's equation 5."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.problems.problem import AnyProblem
from solver.runtime.kernel import kernel

# Splits after this many in one category of one tree are priced like the last.
MOST_SPLITS = 24
POOLED = -1
# Possible keys for each real one, past which sorting them is quicker than counting.
_MOST_SPREAD = 8


class Tally(NamedTuple):
    """Row r counts the trees with at least k splits in a category, in `at_least[r, k - 1]`.

    Rows are sorted by variable, then category. The variable is `POOLED` for all trees together.
    """

    variables: np.ndarray
    categories: np.ndarray
    at_least: np.ndarray

    @classmethod
    def empty(cls) -> "Tally":
        return cls(np.zeros(0, np.int64), np.zeros(0), np.zeros((0, MOST_SPLITS), np.int64))

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[int, float | None, Sequence[int]]]) -> "Tally":
        """From (variable, category or None for no path, counts without their trailing zeros)."""
        at_least = np.zeros((len(rows), MOST_SPLITS), np.int64)
        for row, (_, _, counts) in zip(at_least, rows, strict=True):
            row[: len(counts)] = counts
        variables = np.array([variable for variable, _, _ in rows], np.int64)
        categories = np.array([np.inf if label is None else label for _, label, _ in rows], float)
        return _summed(variables, categories, at_least)

    def counts_of(self, variables: np.ndarray, categories: np.ndarray) -> np.ndarray:
        """The `at_least` of the given rows; zeros for those that were never seen."""
        distinct, _, rows = distinct_rows(
            np.concatenate([self.variables, variables]),
            np.concatenate([self.categories, categories]),
        )
        counts = np.zeros((len(distinct), MOST_SPLITS), np.int64)
        counts[rows[: len(self.variables)]] = self.at_least
        return counts[rows[len(self.variables) :]]

    def merged(self, other: "Tally") -> "Tally":
        return _summed(*(np.concatenate(parts) for parts in zip(self, other, strict=True)))

    def pooled(self) -> "Tally":
        return _summed(np.full_like(self.variables, POOLED), self.categories, self.at_least)


def tally_splits(problem: AnyProblem, splits: SplitCounts, scheme: Scheme) -> Tally:
    pairs, pair_numbers = _distinct(splits.trees.astype(np.int64) * problem.size + splits.parents)
    trees, parents = np.divmod(pairs, problem.size)
    owners = trees if scheme.per_variable else np.full_like(trees, POOLED)
    variables, categories, rows = distinct_rows(owners, scheme.categorise(problem, trees, parents))
    exactly = np.zeros((len(variables), MOST_SPLITS), np.int64)
    _count_trees(splits.starts, splits.trees, splits.counts, rows[pair_numbers], exactly)
    at_least = exactly[:, ::-1].cumsum(axis=1)[:, ::-1]
    # So many pairs lie past the horizon that chance splits alone would make them look likely.
    kept = np.isfinite(categories) | (scheme.categories != "strength")
    return Tally(variables[kept], categories[kept], at_least[kept])


def distinct_rows(
    variables: np.ndarray, categories: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct (variable, category) rows in order, and the row of each input."""
    labels = np.unique(categories)
    numbers = labels.searchsorted(categories)
    if (variables == POOLED).all():
        return np.full(len(labels), POOLED), labels, numbers
    keys, rows = _distinct((variables.astype(np.int64) - POOLED) * len(labels) + numbers)
    return keys // len(labels) + POOLED, labels[keys % len(labels)], rows


def _summed(variables: np.ndarray, categories: np.ndarray, at_least: np.ndarray) -> Tally:
    variables, categories, rows = distinct_rows(variables, categories)
    sums = np.zeros((len(variables), MOST_SPLITS), np.int64)
    np.add.at(sums, rows, at_least)
    return Tally(variables, categories, sums)


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and the place of each. Counting is quicker where they crowd."""
    if keys.max(initial=0) > _MOST_SPREAD * len(keys):
        return np.unique(keys, return_inverse=True)
    is_present = np.bincount(keys) > 0
    return np.flatnonzero(is_present), (is_present.cumsum() - 1)[keys]


@kernel
def _count_trees(
    starts: np.ndarray, trees: np.ndarray, counts: np.ndarray, rows: np.ndarray, exactly: np.ndarray
) -> None:
    """Add to `exactly[row, k - 1]` each tree that has k splits in that row's category."""
    splits = np.zeros(len(exactly), np.int64)
    for model in range(len(starts) - 1):
        first = starts[model]
        for end in range(first + 1, starts[model + 1] + 1):
            splits[rows[end - 1]] += counts[end - 1]
            if end < starts[model + 1] and trees[end] == trees[first]:
                continue
            for row in rows[first:end]:
                if splits[row]:
                    exactly[row, min(int(splits[row]), MOST_SPLITS) - 1] += 1
                    splits[row] = 0
            first = end
