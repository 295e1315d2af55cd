"""Which splits a run may make and what they cost: the paper's equations 3 and 6."""

import math

import numpy as np

from solver.experience.bias import Bias, Scheme
from solver.hboa.scoring import Prior
from solver.problems.distances import interaction_graph, nearest_variables
from solver.problems.landscape import row_numbers
from solver.problems.problem import AnyProblem, starts_of
from solver.runtime.errors import InputError

Candidates = tuple[np.ndarray, np.ndarray]


def candidates_of(
    problem: AnyProblem, nearest: int | None, max_distance: float | None, bias: Bias | None
) -> Candidates:
    """The (starts, variables) that each tree may test: its `nearest` few, or all the others."""
    size = problem.size
    if nearest is None:
        steps = np.arange(1, size, dtype=np.int32)
        starts = np.arange(size + 1) * (size - 1)
        variables = ((np.arange(size, dtype=np.int32)[:, None] + steps) % size).ravel()
    else:
        starts, variables = nearest_variables(interaction_graph(problem), nearest)
    if max_distance is None:
        return starts, variables
    by_distance = bias and bias.scheme.categories != "pair"
    scheme = bias.scheme if bias and by_distance else Scheme.natural_for(problem)
    if refusal := scheme.refusal(problem):
        raise InputError(f"a maximum distance cannot apply: {refusal}", problem.name)
    trees = row_numbers(starts)
    near = scheme.distances(problem, trees, variables) <= max_distance
    return starts_of(np.bincount(trees[near], minlength=size)), variables[near]


def plain_prior(candidates: Candidates, population: int, weight: float = 1.0) -> Prior:
    """Equation 3: every split costs half of log2 of the population size."""
    starts, variables = candidates
    cost = np.array([weight * 0.5 * math.log2(population)])
    return Prior(starts, variables, np.zeros(len(variables), np.int32), cost[:, None].copy(), cost)


def biased_prior(candidates: Candidates, problem: AnyProblem, bias: Bias, kappa: float) -> Prior:
    """Equation 6: a split costs −κ log2 P_k(d)."""
    starts, variables = candidates
    trees = row_numbers(starts)
    kinds, chances = bias.chances(problem, trees, variables)
    costs = -kappa * np.log2(chances)
    # A tree makes a kind's first split before any other, but may then find cheaper ones.
    least_costs = costs.min(axis=1)
    ranks = least_costs.argsort().argsort()
    order = np.argsort(trees.astype(np.int64) * len(ranks) + ranks[kinds], kind="stable")
    return Prior(starts, variables[order], kinds[order].astype(np.int32), costs, least_costs)
