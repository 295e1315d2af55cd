"""The links that a run's models drew between variables, held against the true interactions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver.inspection.groups import block_order, find_groups, strongest_forest
from solver.inspection.interactions import Interactions, Pairs, pair_keys

# The two variables of each split, or of each pair in a term; a pair may come many times.
Dependencies = tuple[np.ndarray, np.ndarray]
# Over a whole run, a link counts if it has this share of the weight of its ends' strongest.
LEAST_SHARE = 0.15


class LinkNetwork(NamedTuple):
    """One model's links, or a whole run's. Without a known graph, all links count as true."""

    links: Pairs
    weights: np.ndarray
    is_true: np.ndarray
    # Interactions that have no link.
    missed: Pairs

    @property
    def true(self) -> Pairs:
        return self.links.chosen(self.is_true)

    @property
    def spurious(self) -> Pairs:
        return self.links.chosen(~self.is_true)


@dataclass(frozen=True, eq=False)
class Linkage:
    interactions: Interactions
    # Every link that any of the models has, with its distance in the interaction graph.
    links: Pairs
    distances: np.ndarray
    is_true: np.ndarray
    # For each model, the link of each of its splits.
    models: list[np.ndarray]
    # Whether the last model stands for the run, as where each one corrects those before.
    last_counts: bool

    @classmethod
    def of(
        cls, interactions: Interactions, models: Sequence[Dependencies], last_counts: bool = False
    ) -> "Linkage":
        size = interactions.size
        each = [pair_keys(*model, size) for model in models]
        keys, numbers = np.unique(np.concatenate(each), return_inverse=True)
        links = Pairs.of_keys(keys, size)
        distances = interactions.distances(links)
        is_true = np.isin(keys, interactions.keys, assume_unique=True) | (distances == 1)
        is_true |= interactions.graph is None
        ends = np.cumsum([len(one) for one in each])[:-1]
        return cls(interactions, links, distances, is_true, np.split(numbers, ends), last_counts)

    @cached_property
    def totals(self) -> np.ndarray:
        """Each link's splits in all models."""
        counted = self.models[-1:] if self.last_counts else self.models
        return np.bincount(np.concatenate(counted), minlength=len(self.is_true))

    def weights(self, model: int | None) -> np.ndarray:
        """Each link's splits in one model, or with None in all."""
        if model is None:
            return self.totals
        return np.bincount(self.models[model], minlength=len(self.is_true))

    def network(self, model: int | None) -> LinkNetwork:
        """With None, the links that kept coming back: any model also has some by chance."""
        weights, size = self.weights(model), self.interactions.size
        kept = self._recurring if model is None else weights > 0
        links = self.links.chosen(kept)
        found = np.isin(self.interactions.keys, pair_keys(*links, size), assume_unique=True)
        missed = self.interactions.pairs.chosen(~found)
        return LinkNetwork(links, weights[kept], self.is_true[kept], missed)

    @property
    def _counted(self) -> tuple[Pairs, np.ndarray]:
        return self.links.chosen(self.totals > 0), self.totals[self.totals > 0]

    @cached_property
    def _recurring(self) -> np.ndarray:
        strongest = np.zeros(self.interactions.size, np.int64)
        for ends in self.links:
            np.maximum.at(strongest, ends, self.totals)
        stronger = np.maximum(strongest[self.links.first], strongest[self.links.second])
        kept: np.ndarray = self.totals > LEAST_SHARE * stronger * (not self.last_counts)
        return kept

    @cached_property
    def group_of(self) -> np.ndarray:
        """A label for each variable, which those of one group share."""
        return find_groups(self.interactions.size, *self._counted)

    @cached_property
    def order(self) -> np.ndarray:
        """The variables in an order that shows the groups as blocks."""
        size = self.interactions.size
        if self.interactions.graph is None:
            return block_order(self.group_of, strongest_forest(size, *self._counted))
        return block_order(self.group_of, self.interactions.pairs.matrix(size))

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """The groups of two or more variables, as they come in `order`."""
        ends = np.flatnonzero(np.diff(self.group_of[self.order])) + 1
        return [group for group in np.split(self.order, ends) if len(group) > 1]
