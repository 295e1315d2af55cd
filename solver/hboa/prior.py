"""Which splits a run may make and what they cost: the paper's equations 3 and 6."""

import math
from typing import NamedTuple

import numpy as np

from solver.experience.categories import Scheme
from solver.experience.split_statistics import SplitStatistics
from solver.hboa.scoring import Prior
from solver.problems.distances import Graph, nearest_pairs
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.kernel import kernel

# Hopeless candidates are scored only in leaves with this many bits to gain. Larger populations
# have ever more such leaves, so that no dependency is ruled out for good.
_HOPELESS_BITS = 1000.0


class Candidates(NamedTuple):
    """The tree of `trees[c]` may test `variables[c]`. They are in order of tree."""

    size: int
    trees: np.ndarray
    variables: np.ndarray
    # Their distances in the graph, where finding them gave those away.
    edges: np.ndarray | None = None

    @classmethod
    def all_pairs(cls, size: int) -> "Candidates":
        trees = np.arange(size, dtype=np.int32)
        return cls(size, trees.repeat(size - 1), ((trees[:, None] + trees[1:]) % size).ravel())

    @classmethod
    def nearest(cls, graph: Graph, count: int) -> "Candidates":
        return cls(graph.size, *nearest_pairs(graph, count))

    @property
    def starts(self) -> np.ndarray:
        return self.trees.searchsorted(np.arange(self.size + 1, dtype=np.int32))

    def only(self, chosen: np.ndarray) -> "Candidates":
        edges = None if self.edges is None else self.edges[chosen]
        return Candidates(self.size, self.trees[chosen], self.variables[chosen], edges)

    def categories(self, scheme: Scheme, problem: AnyProblem) -> np.ndarray:
        if scheme.categories == "distance" and self.edges is not None:
            return self.edges
        return scheme.categorise(problem, self.trees, self.variables)

    def within(
        self, distance: float, problem: AnyProblem, bias: SplitStatistics | None
    ) -> "Candidates":
        """The hard bias, measured in a soft bias's own distance if it has one."""
        has_distance = bias and bias.scheme.categories != "pair"
        scheme = bias.scheme if bias and has_distance else Scheme.natural_for(problem)
        if refusal := scheme.refusal(problem):
            raise InputError(f"a maximum distance cannot apply: {refusal}", problem.name)
        return self.only(scheme.distances(problem, self.trees, self.variables) <= distance)


def plain_prior(candidates: Candidates, population: int, caution: float = 1.0) -> Prior:
    """Equation 3: every split costs half of log2 of the population size, times `caution`."""
    cost = np.array([caution * 0.5 * math.log2(population)])
    kinds = np.zeros_like(candidates.variables)
    return Prior(candidates.starts, candidates.variables, kinds, cost.reshape(1, 1), cost, cost)


def biased_prior(
    candidates: Candidates,
    categories: np.ndarray,
    bias: SplitStatistics,
    kappa: float,
    pruning: bool = False,
) -> Prior:
    """Equation 6: a split costs −κ log2 P_k(d)."""
    kinds, chances = bias.chances(candidates.trees, categories)
    costs = -kappa * np.log2(chances)
    bars = least_costs = costs.min(axis=1)
    if pruning:
        bars = least_costs + _HOPELESS_BITS * _is_hopeless(chances, kinds, candidates.size)
    variables, kinds = _by_rank(
        candidates.starts, candidates.variables, kinds, bars.argsort().argsort()
    )
    return Prior(candidates.starts, variables, kinds, costs, least_costs, bars)


def _is_hopeless(chances: np.ndarray, kinds: np.ndarray, size: int) -> np.ndarray:
    """The kinds whose pairs past models split on less often than on the average pair."""
    splits = chances.cumprod(axis=1).sum(axis=1)
    pairs = np.bincount(kinds, minlength=len(splits))
    return splits * size * (size - 1) < splits.sum() * pairs


@kernel
def _by_rank(
    starts: np.ndarray, variables: np.ndarray, kinds: np.ndarray, ranks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sort each tree's variables and kinds by the kinds' ranks, by counting."""
    new_variables, new_kinds = np.empty_like(variables), np.empty_like(variables)
    # Chain the candidates of each rank, then deal them out to their trees rank by rank.
    first_of_rank, following = np.full(len(ranks), -1, np.int32), np.empty_like(variables)
    trees = np.empty_like(variables)
    for tree in range(len(starts) - 1):
        for candidate in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
            rank = ranks[kinds[candidate]]
            following[candidate], first_of_rank[rank] = first_of_rank[rank], candidate
            trees[candidate] = tree
    places = starts.copy()
    for rank in range(len(ranks)):
        candidate = first_of_rank[rank]
        while candidate >= 0:
            place = places[trees[candidate]]
            new_variables[place], new_kinds[place] = variables[candidate], kinds[candidate]
            places[trees[candidate]] += 1
            candidate = following[candidate]
    return new_variables, new_kinds
