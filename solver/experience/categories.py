"""The seam of the paper's section 3: every pair of variables belongs to a category."""

from dataclasses import dataclass

import numpy as np

from solver.problems.distances import distances_between, interaction_graph, weighted_distances
from solver.problems.problem import AnyProblem
from solver.problems.strengths import strength_distances
from solver.runtime.errors import InputError

CATEGORIES = ("distance", "weighted", "strength", "pair", "matrix")


@dataclass(frozen=True)
class Scheme:
    """How splits are grouped. A category is a number: a distance, or for "pair" the parent.

    Statistics are pooled over all trees unless `per_variable` is set; "pair" implies it.
    """

    categories: str = "distance"
    per_variable: bool = False

    def __post_init__(self) -> None:
        if self.categories not in CATEGORIES:
            raise InputError(f"no categories {self.categories!r}; choose {', '.join(CATEGORIES)}")
        if self.per_variable not in (True, False):
            raise InputError("per_variable must be true or false")
        if self.categories == "pair":
            object.__setattr__(self, "per_variable", True)

    @classmethod
    def natural_for(cls, problem: AnyProblem) -> "Scheme":
        """The user's distance matrix if there is one, and otherwise the graph's distances."""
        return cls("distance" if problem.distances is None else "matrix")

    def refusal(self, problem: AnyProblem) -> str | None:
        if self.categories == "matrix":
            return "it needs a distance matrix" if problem.distances is None else None
        if self.categories == "pair" or not problem.counts_calls:
            return None
        if self.categories == "strength":
            return "it needs the weights of the terms"
        return (
            None if len(problem.scopes()[1]) else "it needs the subsets of variables that interact"
        )

    def categorise(self, problem: AnyProblem, trees: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """The category of each (tree, parent) pair; infinite where there is no path."""
        if self.categories == "pair":
            return parents.astype(float)
        distances = self.distances(problem, trees, parents)
        return distances if self.categories in ("distance", "strength") else _two_digits(distances)

    def distances(self, problem: AnyProblem, trees: np.ndarray, parents: np.ndarray) -> np.ndarray:
        if self.categories == "matrix":
            return np.asarray(problem.distances)[trees, parents].astype(float)
        if self.categories == "strength":
            return strength_distances(problem.known_terms, trees, parents)
        graph = interaction_graph(problem)
        if self.categories == "weighted":
            return weighted_distances(graph, trees, parents)
        edges = distances_between(graph, trees, parents)
        # The paper's n for "no path" would be another category at every size.
        return np.where(edges < problem.size, edges, np.inf)


def _two_digits(distances: np.ndarray) -> np.ndarray:
    """Round to two significant digits, so that real distances fall into shared categories."""
    rounded = distances.copy()
    ordinary = np.isfinite(distances) & (distances > 0)
    factors = 10 ** (1 - np.floor(np.log10(distances[ordinary])))
    rounded[ordinary] = np.round(distances[ordinary] * factors) / factors
    return rounded
