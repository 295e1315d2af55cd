"""Variable elimination: exact for any objective whose interaction graph has small treewidth."""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solver.problems.problem import Problem
from solver.problems.proofs.forms import as_tables, highest_order

# The largest table has 2**24 values (128 MiB), and all of them together take some seconds.
MAX_SCOPE = 24
MAX_CELLS = 2**31
# Summed over the subfunctions; it keeps a refusal quick.
MAX_VARIABLES_READ = 120_000
# The work between two yields, where each table also counts as `_TABLE_CELLS`.
_STEP_CELLS = 2**21
_TABLE_CELLS = 2**12

# Its variables' ranks, rising, and its values with the first rank most significant.
Factor = tuple[list[int], np.ndarray]


class Plan(NamedTuple):
    cells: int
    order: list[int]


def plan_elimination(problem: Problem) -> Plan | None:
    """The cheaper of two greedy orders; None if both pass the limits."""
    starts, variables = problem.scopes()
    if len(variables) > MAX_VARIABLES_READ or highest_order(problem) > MAX_SCOPE:
        return None
    if (1 << np.diff(starts)).sum() > 2**MAX_SCOPE:
        return None
    graph: dict[int, set[int]] = {}
    for start, end in pairwise(starts.tolist()):
        scope = variables[start:end].tolist()
        for variable in scope:
            graph.setdefault(variable, set()).update(scope)
    plans = (_greedy_plan(graph, sweep) for sweep in (True, False))
    return min(filter(None, plans), default=None)


def _greedy_plan(graph: dict[int, set[int]], sweep: bool) -> Plan | None:
    """Always take the variable with the fewest neighbours.

    A sweep looks only beside those already taken, which suits rings and grids; looking
    everywhere suits trees and irregular graphs.
    """
    scopes = {variable: set(scope) for variable, scope in graph.items()}
    queue = [(sweep, len(scope), variable) for variable, scope in scopes.items()]
    heapq.heapify(queue)
    order, cells = [], 0
    while queue:
        _, width, variable = heapq.heappop(queue)
        if len(scopes.get(variable, ())) != width:
            continue
        cells += 1 << width
        if width > MAX_SCOPE or cells > MAX_CELLS:
            return None
        order.append(variable)
        others = scopes.pop(variable) - {variable}
        for other in others:
            scopes[other] |= others
            scopes[other].remove(variable)
            heapq.heappush(queue, (False, len(scopes[other]), other))
    return Plan(cells, order)


def eliminate(problem: Problem, plan: Plan) -> Iterator[np.ndarray | None]:
    """Yield None after each share of the work, and at last an optimal solution.

    It breaks a hard clause only if every solution does.
    """
    buckets = _buckets(problem, plan.order)
    decisions, work = [], 0
    for bucket in buckets:
        ranks, table = _summed(bucket)
        work += table.size + _TABLE_CELLS * len(bucket)
        bucket.clear()
        if_0, if_1 = table.reshape(2, -1)
        decisions.append((ranks[1:], np.packbits(if_1 > if_0, bitorder="little")))
        if len(ranks) > 1:
            buckets[ranks[1]].append((ranks[1:], np.maximum(if_0, if_1)))
        if work > _STEP_CELLS:
            work = 0
            yield None
    solution = np.zeros(problem.size, np.uint8)
    solution[plan.order] = _decided(decisions)
    yield solution


def _buckets(problem: Problem, order: list[int]) -> list[list[Factor]]:
    """Each table, filed under the first of its variables to be eliminated."""
    tables = as_tables(problem, penalty=np.inf)
    rank_of = np.zeros(problem.size, np.int64)
    rank_of[order] = np.arange(len(order))
    buckets: list[list[Factor]] = [[] for _ in order]
    for (start, end), at in zip(pairwise(tables.starts), tables.value_starts, strict=False):
        ranks = rank_of[tables.variables[start:end]]
        values = tables.values[at : at + (1 << len(ranks))].reshape((2,) * len(ranks))
        buckets[ranks.min()].append((sorted(ranks.tolist()), values.transpose(ranks.argsort())))
    return buckets


def _summed(factors: list[Factor]) -> Factor:
    """Small tables are added first, so that the largest is passed over only once."""
    (ranks, total), *others = sorted(factors, key=lambda factor: len(factor[0]))
    for other_ranks, table in others:
        union = sorted({*ranks, *other_ranks})
        total = _spread(total, ranks, union) + _spread(table, other_ranks, union)
        ranks = union
    return ranks, total


def _spread(table: np.ndarray, ranks: list[int], union: list[int]) -> np.ndarray:
    return table.reshape([2 if rank in ranks else 1 for rank in union])


def _decided(decisions: list[tuple[list[int], np.ndarray]]) -> list[int]:
    """Each variable's best value, given those of the variables eliminated after it."""
    bits = [0] * len(decisions)
    for rank, (later, choices) in reversed(list(enumerate(decisions))):
        index = 0
        for other in later:
            index = 2 * index + bits[other]
        bits[rank] = int(choices[index >> 3]) >> (index & 7) & 1
    return bits
