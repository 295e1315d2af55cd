"""Searching among weights that floats lose beside far larger ones.

With the large terms held as the incumbent has them, the small ones make a problem of their own.
"""

from dataclasses import replace
from itertools import count

import numpy as np

from solver.portfolio.arena import Arena, Search
from solver.problems.problem import Problem, Tables
from solver.search.scheduler import Steps

# A search in floats is trusted with weights this many times apart.
_TRUSTED_RATIO = 1e9
# A tier spans less, so that tiers overlap.
_TIER_RATIO = 1e5
# What it costs to disturb a held term, in the largest free weights.
_HOLD = 64
# A tier's nanoseconds in the first round, plus so many evaluations' worth, to repay its set-up.
_FIRST_WORK = 1e6
_FIRST_EVALUATIONS = 100


def _has_lost_weights(problem: Problem) -> bool:
    if not problem.scale.rounding:
        return False
    least, most = np.inf, 0.0
    soft = problem.clauses.weights[~problem.clauses.hard]
    for block in problem.tables.blocks():
        sizes = np.abs(np.concatenate([block.values, _differences(block), soft]))
        least = min(least, sizes.min(initial=np.inf, where=sizes > 0))
        most = max(most, sizes.max(initial=0))
    return bool(max(most, abs(problem.constant)) > _TRUSTED_RATIO * least)


def _differences(tables: Tables, solution: np.ndarray | None = None) -> np.ndarray:
    """Each value less its table's for a solution, or else its table's first."""
    at = tables.value_starts[:-1] if solution is None else tables.positions(solution)
    return tables.values - tables.values[at].repeat(1 << tables.orders)


def refine(arena: Arena, search: Search) -> Steps:
    """Search each tier of weights in turn, for longer in each round; if there are tiers."""
    problem, task = arena.problem, arena.task
    if not _has_lost_weights(problem):
        return
    for turn in count():
        largest = np.inf
        while largest := _largest_below(problem, arena.best_solution, largest / _TIER_RATIO):
            settings = replace(task.settings, seed=(arena.seed + turn) % 2**63, start=None)
            held = _held(problem, arena.best_solution, largest)
            inner = Arena(replace(task, problem=held, settings=settings, bias=None, goal=np.inf))
            inner.offer(arena.best_solution)
            budget = (_FIRST_WORK + _FIRST_EVALUATIONS * inner.work) * 2**turn
            yield from _relayed(arena, inner, search, budget)
        yield _FIRST_WORK


def _relayed(arena: Arena, inner: Arena, search: Search, budget: float) -> Steps:
    known = inner.best
    for work in search(inner):
        arena.was_interrupted |= inner.was_interrupted
        if inner.best is not known:
            known = inner.best
            arena.offer(known.solution)
        yield work
        budget -= work
        if budget <= 0:
            return
    arena.offer(inner.best_solution)


def _largest_below(problem: Problem, solution: np.ndarray, bound: float) -> float:
    soft = problem.clauses.weights[~problem.clauses.hard]
    sizes = np.abs(np.append(_differences(problem.tables, solution), soft))
    return float(sizes.max(initial=0, where=sizes <= bound))


def _held(problem: Problem, solution: np.ndarray, largest: float) -> Problem:
    """Values relative to a solution, where any change by more than `largest` is a plain loss."""
    tables, clauses, loss = problem.tables, problem.clauses, -problem.sign * _HOLD * largest
    differences = _differences(tables, solution)
    values = np.where(np.abs(differences) > largest, loss, differences)
    holding = np.where(clauses.broken(solution), -loss, loss)
    weights = np.where(np.abs(clauses.weights) > largest, holding, clauses.weights)
    return replace(
        problem,
        constant=0.0,
        optimum=None,
        tables=Tables(tables.starts, tables.variables, values),
        clauses=replace(clauses, weights=weights, remainders=None),
    )
