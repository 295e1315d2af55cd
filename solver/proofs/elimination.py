"""Variable elimination: exact for any objective whose interaction graph has small treewidth.

Costs are whole numbers. Those too large for one word are split into limbs, lowest first.
"""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solver.problems.problem import Problem
from solver.problems.rows import starts_of
from solver.proofs.steps import Proof, Step
from solver.proofs.whole import narrowed, whole_costs
from solver.search import costs

# The largest table has 2**24 values (128 MiB), and all of them together take some seconds.
MAX_SCOPE = 24
MAX_CELLS = 2**31
# Variables, summed over the subfunctions; it keeps a refusal quick.
MAX_READ = 120_000
# The work between two yields, where each table also counts as `_TABLE_CELLS`.
_STEP_CELLS = 2**21
_TABLE_CELLS = 2**12
_LIMB_BITS = 40

# Its variables' ranks, rising, and its costs: by limb, then with the first rank most significant.
Factor = tuple[list[int], np.ndarray]


class EliminationPlan(NamedTuple):
    cells: int
    width: int
    order: list[int]


def planning_nanoseconds(problem: Problem) -> int:
    reads = _reads(problem)
    return 0 if reads > MAX_READ else costs.PLAN_READ * reads + costs.PLAN_VARIABLE * problem.size


def _reads(problem: Problem) -> int:
    return sum(
        len(part.variables) for part in (problem.tables, problem.clauses, problem.constraints)
    )


def plan_elimination(problem: Problem) -> EliminationPlan | None:
    """The cheaper of two greedy orders; None if both pass the limits."""
    rows = problem.constraints
    if _reads(problem) > MAX_READ:
        return None
    starts, variables = problem.scopes()
    orders = np.append(np.diff(starts), np.diff(rows.starts))
    if orders.max(initial=0) > MAX_SCOPE or (1 << orders).sum() > 2**MAX_SCOPE:
        return None
    starts, variables = starts_of(orders), np.append(variables, rows.variables)
    graph: dict[int, set[int]] = {}
    for start, end in pairwise(starts.tolist()):
        scope = variables[start:end].tolist()
        for variable in scope:
            graph.setdefault(variable, set()).update(scope)
    plans = (_greedy_plan(graph, sweep) for sweep in (True, False))
    plan = min(filter(None, plans), default=None)
    if plan is None or plan.cells <= 2**MAX_SCOPE // 8:
        return plan
    limbs = len(_limbs(problem)[0])
    return (
        plan._replace(cells=limbs * plan.cells) if limbs << plan.width <= 2 << MAX_SCOPE else None
    )


def _greedy_plan(graph: dict[int, set[int]], sweep: bool) -> EliminationPlan | None:
    """Always take the variable with the fewest neighbours.

    A sweep looks only beside those already taken, which suits rings and grids; looking
    everywhere suits trees and irregular graphs.
    """
    scopes = {variable: set(scope) for variable, scope in graph.items()}
    queue = [(sweep, len(scope), variable) for variable, scope in scopes.items()]
    heapq.heapify(queue)
    order, cells, widest = [], 0, 0
    while queue:
        _, width, variable = heapq.heappop(queue)
        if len(scopes.get(variable, ())) != width:
            continue
        cells, widest = cells + (1 << width), max(widest, width)
        if width > MAX_SCOPE or cells > MAX_CELLS:
            return None
        order.append(variable)
        others = scopes.pop(variable) - {variable}
        for other in others:
            scopes[other] |= others
            scopes[other].remove(variable)
            heapq.heappush(queue, (False, len(scopes[other]), other))
    return EliminationPlan(cells, widest, order)


def eliminate(problem: Problem, plan: EliminationPlan) -> Proof:
    """Yield after each share of the work, and at last an optimal solution.

    It breaks a hard clause or a constraint only if every solution does.
    """
    buckets = _buckets(problem, plan.order)
    decisions, work = [], 0
    for bucket in buckets:
        ranks, table = _summed(bucket)
        work += table.size + _TABLE_CELLS * len(bucket)
        bucket.clear()
        if_0, if_1 = table.reshape(len(table), 2, -1).swapaxes(0, 1)
        takes_1 = _is_less(if_1, if_0)
        decisions.append((ranks[1:], np.packbits(takes_1, bitorder="little")))
        if len(ranks) > 1:
            least = np.minimum(if_0, if_1) if len(table) == 1 else np.where(takes_1, if_1, if_0)
            buckets[ranks[1]].append((ranks[1:], least))
        if work > _STEP_CELLS:
            yield Step(costs.ELIMINATED_CELL * work)
            work = 0
    solution = np.zeros(problem.size, np.uint8)
    solution[plan.order] = _decided(decisions)
    yield Step(costs.ELIMINATED_CELL * work, solution, is_proved=True)


def _is_less(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if len(first) == 1:
        return first[0] < second[0]
    differences = first - second
    for lower, higher in pairwise(differences):
        higher += lower >> _LIMB_BITS
    return differences[-1] < 0


def _limbs(problem: Problem) -> list[np.ndarray]:
    """The tables' costs, the clauses' and the constraints', each as int64 (limbs, numbers)."""
    tables, clauses, _ = whole_costs(problem)
    hard = np.append(problem.clauses.hard, np.ones(len(problem.constraints), np.bool_))
    penalty = 2 * (int(np.abs(tables).sum()) + int(np.abs(clauses).sum())) + 1
    rest = np.append(tables, np.append(clauses, np.zeros(len(problem.constraints), np.int64)))
    if hard.any():
        rest = rest.astype(object)
        rest[len(tables) :][hard] = penalty
    limbs = []
    while (rest := narrowed(rest)).dtype == object:
        limbs.append((rest & (1 << _LIMB_BITS) - 1).astype(np.int64))
        rest = rest >> _LIMB_BITS
    return np.split(np.stack([*limbs, rest]), [len(tables), len(tables) + len(clauses)], axis=1)


def _terms(problem: Problem) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each table, clause and constraint as its variables and their costs (limbs, 2**order)."""
    tables, clauses, rows = problem.tables, problem.clauses, problem.constraints
    table_costs, clause_costs, row_costs = _limbs(problem)
    for (start, end), at in zip(pairwise(tables.starts), tables.value_starts, strict=False):
        yield tables.variables[start:end], table_costs[:, at : at + (1 << end - start)]
    for clause, (start, end) in enumerate(pairwise(clauses.starts)):
        table = np.zeros((len(clause_costs), *[2] * (end - start)), np.int64)
        table[:, *(1 - clauses.wanted[start:end]).tolist()] = clause_costs[:, clause]
        yield clauses.variables[start:end], table
    for row, (start, end) in enumerate(pairwise(rows.starts)):
        sums = np.zeros(1)
        for coefficient in rows.coefficients[start:end]:
            sums = np.add.outer(sums, [0, coefficient]).ravel()
        broken = np.minimum(sums - rows.lower[row], rows.upper[row] - sums) < -rows.tolerances[row]
        if end > start:
            yield rows.variables[start:end], np.outer(row_costs[:, row], broken)


def _buckets(problem: Problem, order: list[int]) -> list[list[Factor]]:
    """Each term, filed under the first of its variables to be eliminated."""
    rank_of = np.zeros(problem.size, np.int64)
    rank_of[order] = np.arange(len(order))
    buckets: list[list[Factor]] = [[] for _ in order]
    for variables, entries in _terms(problem):
        ranks = rank_of[variables].tolist()
        axes = sorted(range(1, len(ranks) + 1), key=lambda axis: ranks[axis - 1])
        table = entries.reshape(-1, *[2] * len(ranks)).transpose(0, *axes)
        buckets[min(ranks)].append((sorted(ranks), table))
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
    return table.reshape(len(table), *[2 if rank in ranks else 1 for rank in union])


def _decided(decisions: list[tuple[list[int], np.ndarray]]) -> list[int]:
    """Each variable's best value, given those of the variables eliminated after it."""
    bits = [0] * len(decisions)
    for rank, (later, choices) in reversed(list(enumerate(decisions))):
        index = 0
        for other in later:
            index = 2 * index + bits[other]
        bits[rank] = int(choices[index >> 3]) >> (index & 7) & 1
    return bits
