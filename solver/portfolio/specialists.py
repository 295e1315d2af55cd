"""The specialists for clauses, covers and constraints, as one member of a run."""

import math

from solver.constrained.bounds import Bounds, Steps
from solver.constrained.reduction import infeasibility, is_past_proving, reduce, rounded
from solver.constrained.schedule import take_turns
from solver.portfolio.arena import Arena
from solver.runtime.errors import InputError

# Each takes about 400 bytes as clauses.
MOST_TABLES = 8_000_000


def search(arena: Arena, for_proof: bool = False) -> Steps:
    """Raises Infeasible once it has proved that no solution is valid."""
    if len(arena.problem.tables) > MOST_TABLES:
        if len(arena.problem.constraints):
            cause = f"has over {MOST_TABLES:,} terms, the limit for a model with constraints"
            raise InputError(cause, arena.problem.name)
        return
    problem, is_rounded = arena.problem, is_past_proving(arena.problem)
    formula, restore, project, graph = yield from reduce(
        rounded(problem) if is_rounded else problem
    )
    bounds = Bounds(formula, arena.seed, arena.should_stop)
    cheapest = formula.prices[::2] > 0
    bounds.offer(
        graph.maximal(cheapest) if graph else cheapest, "greedy" if formula.size else "reductions"
    )
    turns = take_turns(bounds, graph, for_proof)
    published = seen = None
    work, flips = 0.0, 0
    while True:
        if bounds.best is not published:
            arena.offer(restore(bounds.best), method=bounds.method)
        if bounds.is_closed:
            break
        is_foreign = arena.best.method != bounds.method and arena.best_solution is not seen
        if is_foreign:
            bounds.offer(project(arena.best_solution), arena.best.method)
        published, seen = bounds.best, arena.best_solution
        # Publishing is charged to the method whose turn is next, and discounted with it.
        bounds.work, arena.work = bounds.work + int(arena.work), 0
        arena.count(bounds.flips - flips)
        flips = bounds.flips
        yield work
        work = next(turns)
    if bounds.upper == math.inf:
        raise infeasibility(problem)
    optimum = restore(bounds.best)
    if not (is_rounded or problem.violations(optimum)):
        arena.prove(optimum, bounds.method)
    yield work
