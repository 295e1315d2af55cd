"""The kernels of iterated local search: kick a region, walk it by tabu moves, keep what is better.

The walker and the incumbent hold the same solution between walks. The walker sees working costs
for hard clauses, and the incumbent their true penalty.
"""

import numpy as np

from solver.portfolio.crossover import Scratch, cross_region, move_to, placed
from solver.portfolio.hard_clauses import is_violated, raise_cost
from solver.problems.distances import grow_ball
from solver.problems.landscape import Landscape, Position, flip
from solver.runtime.kernel import inline, inner, kernel
from solver.runtime.random import random_below, shuffle

# The largest share of a region that a kick flips; past a half, it tries the region's opposite.
_LARGEST_KICK = 0.8
# Rounding can make a cycle seem to gain on every round, so a walk's length is bounded too.
_MOST_MOVES_A_VARIABLE = 12


@kernel
def improve(
    land: Landscape,
    incumbent: Position,
    working: Landscape,
    walker: Position,
    scratch: Scratch,
    sizes: np.ndarray,
    penalty: float,
    goal: float,
    state: np.ndarray,
) -> tuple[int, int, float]:
    """Walk one region of each size; return the walks, their moves and the incumbent's fitness."""
    fitness, moves = placed(land, incumbent), 0
    placed(working, walker)
    for walk, size in enumerate(sizes):
        count = _grow_region(scratch, size, state)
        moves += _tabu_walk(working, walker, scratch, count, state)
        move_to(working, walker, scratch.found, scratch.region, count)
        _raise_costs(working, walker, scratch.region, count, penalty)
        fitness += cross_region(land, incumbent, scratch, count)
        move_to(working, walker, incumbent.solution, scratch.region, count)
        if fitness >= goal:
            return walk + 1, moves, fitness
    return len(sizes), moves, fitness


@kernel
def descend(land: Landscape, position: Position, passes: int) -> float:
    """Take every flip that gains, which is far cheaper than tabu moves; return the fitness."""
    placed(land, position)
    for _ in range(passes):
        for variable in range(len(position.solution)):
            if position.gains[variable] > 0:
                flip(land, position, variable)
    return placed(land, position)


@inner
def _grow_region(scratch: Scratch, size: int, state: np.ndarray) -> int:
    """Fill the region, in random order, with up to `size` variables around a random one."""
    region = scratch.region
    region[0] = random_below(state, len(region))
    count = grow_ball(scratch.starts, scratch.neighbours, region, 1, size, scratch.marked)
    shuffle(state, region[:count])
    return min(count, size)


@inner
def _tabu_walk(
    land: Landscape, walker: Position, scratch: Scratch, count: int, state: np.ndarray
) -> int:
    """Flip part of the region at random, then always its best variable that is not tabu.

    It ends after as many moves without improvement as the region has variables. The best
    solution since the kick goes to `scratch.found`. Returns the number of moves.
    """
    region, free_at = scratch.region, scratch.free_at
    kicks = 1 + random_below(state, max(1, int(_LARGEST_KICK * count)))
    least_tenure, tenure_spread = 1 + count // 25, 1 + min(2 * count // 5, 25)
    for index in range(count):
        free_at[index] = 0
    fitness, best, move, improved_at, unsaved = 0.0, -np.inf, 0, kicks, False
    while move <= min(improved_at + count, _MOST_MOVES_A_VARIABLE * count):
        record = best - fitness + land.tolerance
        chosen = move if move < kicks else _best_move(walker, scratch, count, move, record, state)
        if chosen < 0:
            break
        if unsaved and walker.gains[region[chosen]] <= land.tolerance:
            _save(walker, scratch, count)
            unsaved = False
        fitness += flip(land, walker, region[chosen])
        move += 1
        free_at[chosen] = move + least_tenure + random_below(state, tenure_spread)
        if move >= kicks and fitness > best + land.tolerance:
            best, improved_at, unsaved = fitness, move, True
    if unsaved:
        _save(walker, scratch, count)
    return move


@inline
def _best_move(
    walker: Position, scratch: Scratch, count: int, move: int, record: float, state: np.ndarray
) -> int:
    """A tabu move counts only if it gains more than `record`. Ties go from a random start."""
    chosen, most = -1, -np.inf
    start = random_below(state, count)
    for step in range(count):
        index = np.uint64(start + step if start + step < count else start + step - count)
        gain = walker.gains[np.uint32(scratch.region[index])]
        if gain > most and (scratch.free_at[index] <= move or gain > record):
            chosen, most = int(np.int64(index)), gain
    return chosen


@inline
def _save(walker: Position, scratch: Scratch, count: int) -> None:
    for index in range(count):
        scratch.found[scratch.region[index]] = walker.solution[scratch.region[index]]


@inner
def _raise_costs(
    land: Landscape, walker: Position, region: np.ndarray, count: int, penalty: float
) -> None:
    for variable in region[:count]:
        for entry in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
            if is_violated(land, walker, land.occurrence_clauses[entry]):
                raise_cost(land, walker, land.occurrence_clauses[entry], penalty)
