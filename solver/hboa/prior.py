"""Which splits a run may make and what they cost: the paper's equations 3 and 6."""

import math
from typing import NamedTuple

import numpy as np

from solver.experience.bias import Bias, Scheme
from solver.hboa.scoring import Prior
from solver.problems.distances import Graph, nearest_pairs
from solver.problems.landscape import by_variable
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError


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
        return Candidates(self.size, self.trees[chosen], self.variables[chosen])

    def categories(self, scheme: Scheme, problem: AnyProblem) -> np.ndarray:
        if scheme.categories == "distance" and self.edges is not None:
            return self.edges
        return scheme.categorise(problem, self.trees, self.variables)

    def within(self, distance: float, problem: AnyProblem, bias: Bias | None) -> "Candidates":
        """The hard bias, measured in a soft bias's own distance if it has one."""
        has_distance = bias and bias.scheme.categories != "pair"
        scheme = bias.scheme if bias and has_distance else Scheme.natural_for(problem)
        if refusal := scheme.refusal(problem):
            raise InputError(f"a maximum distance cannot apply: {refusal}", problem.name)
        return self.only(scheme.distances(problem, self.trees, self.variables) <= distance)


def plain_prior(candidates: Candidates, population: int, caution: float = 1.0) -> Prior:
    """Equation 3: every split costs half of log2 of the population size, times `caution`."""
    cost = caution * 0.5 * math.log2(population)
    kinds = np.zeros_like(candidates.variables)
    return Prior(
        candidates.starts, candidates.variables, kinds, np.array([[cost]]), np.array([cost])
    )


def biased_prior(
    candidates: Candidates, categories: np.ndarray, bias: Bias, kappa: float, hopeless: float = 0.0
) -> Prior:
    """Equation 6: a split costs −κ log2 P_k(d).

    Categories whose first split is under `hopeless` times as likely as the likeliest are left out.
    """
    kinds, chances = bias.chances(candidates.trees, categories)
    costs = -kappa * np.log2(chances)
    least_costs = costs.min(axis=1)
    is_hopeful = chances[:, 0] >= hopeless * chances[:, 0].max(initial=0)
    kept = np.flatnonzero(is_hopeful[kinds])
    # Two stable passes sort by tree, and within a tree by cost.
    ranks = least_costs.argsort().argsort()
    kept = kept[by_variable(ranks[kinds[kept]], len(ranks))[1]]
    starts, order = by_variable(candidates.trees[kept], candidates.size)
    kept = kept[order]
    return Prior(
        starts, candidates.variables[kept], kinds[kept].astype(np.int32), costs, least_costs
    )
