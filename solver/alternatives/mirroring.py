"""Problems such as max-cut, where swapping 0 and 1 throughout a connected part changes nothing."""

from typing import Any

import numpy as np

from solver.problems.problem import Problem

# What rounding may leave of a variable's own term, as a share of its couplings.
_ROUNDING = 1e-12


def connected_parts(problem: Problem, among: np.ndarray | None = None) -> np.ndarray:
    """A number for each variable, which it shares with all that terms and rows link it to.

    Given a mask, only the variables `among` it are linked.
    """
    # Imported late, since `solve` imports this module, and they take a fifth of a second.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    firsts, seconds = [], []
    parts: list[Any] = [*problem.tables.blocks(), problem.clauses, problem.constraints]
    for part in (*parts, problem.definitions):
        owners, variables = np.repeat(np.arange(len(part)), np.diff(part.starts)), part.variables
        if among is not None:
            owners, variables = owners[among[variables]], variables[among[variables]]
        is_linked = owners[1:] == owners[:-1]
        firsts.append(variables[:-1][is_linked])
        seconds.append(variables[1:][is_linked])
    firsts.append(problem.definitions.variables[problem.definitions.starts[:-1]])
    seconds.append(np.arange(problem.shown, problem.size))
    ends = np.concatenate(firsts), np.concatenate(seconds)
    links = coo_array((np.ones(len(ends[0]), np.bool_), ends), (problem.size, problem.size))
    return np.asarray(connected_components(links, directed=False)[1])


def mirrored_parts(problem: Problem) -> np.ndarray | None:
    """`connected_parts`, if the problem is such a one; -1 in a part that a hold has settled.

    Under constraints, 0 and 1 stand for different things even where they cost the same.
    """
    if not problem.space.is_binary or len(problem.constraints) or problem.clauses.hard.any():
        return None
    if not (_has_even_tables(problem) and _has_even_clauses(problem)):
        return None
    parts = connected_parts(problem)
    return np.where(np.isin(parts, parts[problem.held_numbers[0]]), -1, parts)


def _has_even_tables(problem: Problem) -> bool:
    size, large = problem.size, problem.tables.large
    _, linear, first, second, weights = problem.tables.quadratic(size)

    def at_each(terms: np.ndarray) -> np.ndarray:
        return np.bincount(first, terms, size) + np.bincount(second, terms, size)

    starts = large.value_starts
    opposite = np.repeat(starts[:-1] + starts[1:] - 1, np.diff(starts)) - np.arange(starts[-1])
    allowed = 0 if problem.is_whole else _ROUNDING * at_each(np.abs(weights))
    is_even = (np.abs(2 * linear + at_each(weights)) <= allowed).all()
    return bool(is_even and (large.values == large.values[opposite]).all())


def _has_even_clauses(problem: Problem) -> bool:
    """Whether each has its opposite, of the same weight. A sum of random marks stands for one."""
    if not len(clauses := problem.clauses):
        return True
    marks = np.random.default_rng(0).integers(2**63, size=(problem.size, 2))
    sides = []
    for wanted in (clauses.wanted, 1 - clauses.wanted):
        sums = np.add.reduceat(marks[clauses.variables, wanted], clauses.starts[:-1])
        order = np.lexsort((clauses.weights, sums))
        sides.append((sums[order], clauses.weights[order]))
    return all(map(np.array_equal, *sides))


def anchors_of(parts: np.ndarray) -> np.ndarray:
    """The first variable of each part that can be mirrored."""
    numbers, firsts = np.unique(parts, return_index=True)
    return np.asarray(firsts[numbers >= 0])


def aligned(
    solution: np.ndarray, to: np.ndarray, parts: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """With each part mirrored if the variables that differ from `to` outweigh the others."""
    votes = np.bincount(parts + 1, np.where(solution != to, weights, -weights))
    return np.asarray(solution ^ ((votes[parts + 1] > 0) & (parts >= 0)))
