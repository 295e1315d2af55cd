"""How the split statistics of two biases differ."""

from typing import NamedTuple

import numpy as np

from solver.experience.bias import Bias
from solver.runtime.errors import InputError


class BiasDifference(NamedTuple):
    """P[k - 1, category] of two biases, over the categories and the k that both have seen."""

    labels: list[str]
    first: np.ndarray
    second: np.ndarray

    @property
    def bits(self) -> np.ndarray:
        """How much less the second charges for each split, at κ = 1."""
        return np.log2(self.second / self.first)

    @property
    def typical_bits(self) -> float:
        """The mean size of `bits`, weighted by how often each split is made; 0 for equals."""
        made = np.cumprod(self.first, axis=0) + np.cumprod(self.second, axis=0)
        return float(np.average(np.abs(self.bits), weights=made))


def compare_biases(first: Bias, second: Bias) -> BiasDifference:
    if first.splits.scheme.categories != second.splits.scheme.categories:
        raise InputError("these biases count splits by different categories; rebuild one to match")
    (labels, chances), (other_labels, other_chances) = first.splits.table(), second.splits.table()
    places = {label: place for place, label in enumerate(other_labels)}
    shared = {label: place for place, label in enumerate(labels) if label in places}
    if not shared:
        raise InputError("these biases have no category in common")
    depth = min(len(chances), len(other_chances))
    return BiasDifference(
        list(shared),
        chances[:depth, list(shared.values())],
        other_chances[:depth, [places[label] for label in shared]],
    )
