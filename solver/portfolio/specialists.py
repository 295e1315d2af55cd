"""The specialists for clauses, covers and constraints, as one member of a run."""

import math

from solver.constrained.bounds import Bounds, Steps
from solver.constrained.reduction import infeasibility, reduce
from solver.constrained.schedule import take_turns
from solver.portfolio.arena import Arena


def search(arena: Arena, for_proof: bool = False) -> Steps:
    """Raises InputError once it has proved that no solution is valid."""
    formula, restore, project, graph = yield from reduce(arena.problem)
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
        arena.count(bounds.flips - flips)
        flips = bounds.flips
        yield work
        work = next(turns)
    if bounds.upper == math.inf:
        raise infeasibility(arena.problem)
    if not arena.problem.violations(optimum := restore(bounds.best)):
        arena.prove(optimum, bounds.method)
    yield work
