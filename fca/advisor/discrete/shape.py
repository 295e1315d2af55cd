"""Features of a discrete instance, measured in time linear in its size."""

import numpy as np

from fca.advisor.features import Feature
from solver.portfolio.members import penalty_share
from solver.problems.landscape import landscape_of
from solver.problems.problem import AnyProblem, Problem
from solver.runtime.kernel import inner, kernel

FEATURES = (
    Feature("size", description="The number of variables."),
    Feature("subfunction_order", description="The most variables in one subfunction."),
    Feature("degree", description="The mean number of subfunctions that a variable is in."),
    Feature("diameter", description="The longest shortest path, by two breadth-first sweeps."),
    Feature("treewidth_estimate", description="An upper bound: the widest front of a sweep."),
    Feature("ruggedness", description="The mean order of a subfunction's Walsh terms, by energy."),
    Feature("hard_share", description="The share of subfunctions that are hard clauses."),
    Feature("penalty_share", description="The share of variables that a pair keeps from being 1."),
)
# What each is rounded to, so that rules can name neighbouring values.
DECIMALS = (0, 0, 1, 0, 0, 1, 2, 1)
SAMPLED_SUBFUNCTIONS = 16
SAMPLED_BITS = 8
# Measuring takes several words for each read of a variable, and no race comes near this many.
MOST_READS = 2_000_000


def known_features(given: AnyProblem) -> list[float]:
    """Only the size, and NaN for the rest, of a function, a linear model or a vast instance."""
    problem = given.known_terms
    reads = len(problem.tables.variables) + len(problem.clauses.variables)
    has_shape = problem.space.is_binary and not (given.counts_calls or len(problem.constraints))
    if has_shape and reads <= MOST_READS:
        return instance_features(problem)
    return [problem.size, *[np.nan] * len(FEATURES[1:])]


def instance_features(problem: Problem) -> list[float]:
    """A value for each of `FEATURES`."""
    tables, clauses = problem.tables, problem.clauses
    starts, variables = problem.scopes() if len(clauses) else (tables.starts, tables.variables)
    order, diameter, width = _graph_shape(problem.size, starts, variables)
    degree = len(variables) / problem.size
    ruggedness = _ruggedness(starts, len(tables), tables.values)
    hard_share = int(np.count_nonzero(clauses.hard)) / max(len(starts) - 1, 1)
    penalties = penalty_share(landscape_of(problem)) if order == 2 and not len(clauses) else 0.0
    values = problem.size, order, degree, diameter, width, ruggedness, hard_share, penalties
    return list(map(round, values, DECIMALS))


@kernel
def _graph_shape(size: int, starts: np.ndarray, variables: np.ndarray) -> tuple[int, int, int]:
    """The highest order, the diameter and the front's width, over all connected parts."""
    # Each variable's entries are a linked list, from `heads` through `links`.
    heads, depths, queue = np.full(size, -1), np.full(size, -1), np.full(size, -1)
    links, scopes = np.full(len(variables), -1), np.full(len(variables), -1)
    scope_sweeps, sweeps = np.full(len(starts), -1), np.full(size, -1)
    order = diameter = width = 0
    for scope in range(len(starts) - 1):
        order = max(order, starts[scope + 1] - starts[scope])
        for entry in range(starts[scope], starts[scope + 1]):
            links[entry], scopes[entry] = heads[variables[entry]], scope
            heads[variables[entry]] = entry
    graph = starts, variables, heads, links, scopes
    for variable in range(size):
        if sweeps[variable] < 0:
            # The second sweep starts from where the first ended, on the rim.
            last, front = variable, 0
            for sweep in range(2):
                last, front = _sweep(graph, last, sweep, sweeps, scope_sweeps, depths, queue)
            diameter, width = max(diameter, depths[last]), max(width, front)
    return order, diameter, width


@inner
def _sweep(
    graph: tuple[np.ndarray, ...],
    source: int,
    sweep: int,
    sweeps: np.ndarray,
    scope_sweeps: np.ndarray,
    depths: np.ndarray,
    queue: np.ndarray,
) -> tuple[int, int]:
    """Breadth first: the last variable reached, and the most that ever waited in the queue."""
    starts, variables, heads, links, scopes = graph
    queue[0], depths[source], sweeps[source] = source, 0, sweep
    taken, added, widest = 0, 1, 0
    while taken < added:
        variable, entry = queue[taken], heads[queue[taken]]
        taken += 1
        while entry >= 0:
            scope, entry = scopes[entry], links[entry]
            if scope_sweeps[scope] == sweep:
                continue
            scope_sweeps[scope] = sweep
            for at in range(starts[scope], starts[scope + 1]):
                other = variables[at]
                if sweeps[other] != sweep:
                    queue[added], depths[other], sweeps[other] = other, depths[variable] + 1, sweep
                    added += 1
        widest = max(widest, added - taken)
    return queue[added - 1], widest


@kernel
def _ruggedness(starts: np.ndarray, tables: int, values: np.ndarray) -> float:
    """Over evenly spaced subfunctions: the first `tables` have `values`, the rest are clauses."""
    count = len(starts) - 1
    stride = max(1, count // SAMPLED_SUBFUNCTIONS)
    total, sampled, first_value = 0.0, 0, 0
    for scope in range(count):
        order = starts[scope + 1] - starts[scope]
        if scope % stride == 0:
            sampled += 1
            if scope < tables:
                total += _walsh_order(values, first_value, min(order, SAMPLED_BITS))
            else:
                total += order / (2 - 0.5 ** (order - 1.0))
        if scope < tables:
            first_value += 1 << order
    return total / max(sampled, 1)


@inner
def _walsh_order(values: np.ndarray, first: int, bits: int) -> float:
    """The squared effects of all single flips, over the variance; 1 for a linear table."""
    mean = variance = flips = 0.0
    for index in range(1 << bits):
        mean += values[first + index] / (1 << bits)
    for index in range(1 << bits):
        value = values[first + index]
        variance += (value - mean) * (value - mean)
        for bit in range(bits):
            change = value - values[first + (index ^ (1 << bit))]
            flips += change * change / 4
    return flips / variance if 0 < flips < np.inf else 1.0
