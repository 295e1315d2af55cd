"""Annealing by swaps that keep one-hot groups valid, where each single flip would break one."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from solver.portfolio.arena import Arena
from solver.portfolio.chains import (
    NOISE,
    NOISE_LENGTH,
    QUENCH_SWEEPS,
    cooling,
    temperature_range,
)
from solver.portfolio.hard_clauses import (
    is_violated,
    least_hard_cost,
    raise_cost,
    relax,
    with_hard_cost,
)
from solver.portfolio.one_hot import Groups, find_groups
from solver.problems.landscape import (
    Landscape,
    Position,
    flip,
    flip_work,
    has_only_pairs,
    new_position,
    place,
    row_numbers,
)
from solver.runtime.kernel import inline, inner, kernel
from solver.runtime.random import random_below, random_state
from solver.search import costs
from solver.search.scheduler import Steps

# The first anneal's sweeps, and the factor to the next one's: many short anneals do best here.
_FIRST_SWEEPS = 16
_GROWTH = 1.3
# A step's nanoseconds, so that plots and limits stay prompt.
_STEP_WORK = 2e6
# Each anneal begins by shuffling the groups: two sweeps, at a hundred times the usual heat.
_SHUFFLING_HEATS = np.array([100.0, 100.0])
# It then draws its own share of the usual heat from this range, since barriers only hint at it.
_HEAT_RANGE = (0.6, 2.0)


class _Holders(NamedTuple):
    """The variable that is 1 in each row and in each column, or −1."""

    rows: np.ndarray
    columns: np.ndarray
    # What the last offer to each variable would have lost, and the flips of the move at hand.
    barriers: np.ndarray
    move: np.ndarray


def search(arena: Arena) -> Steps:
    """It ends at once if the instance has no such groups."""
    groups = find_groups(arena.problem, arena.land)
    holders = groups and _first_holders(groups)
    if not (groups and holders):
        return
    least, penalty = least_hard_cost(arena.land), arena.problem.scale.penalty
    land = with_hard_cost(_without_conflicts(arena.land, groups), min(least, penalty))
    position, state, size = new_position(land), random_state(arena.seed), arena.problem.size
    position.solution[holders.rows] = 1
    flip, is_quick = flip_work(land), has_only_pairs(land)
    sweep_work = size * costs.swap_offer(flip, is_quick)

    def swept(temperatures: np.ndarray) -> float:
        fitness = _sweep(
            land, position, groups, holders, temperatures, is_quick, penalty, NOISE, state
        )
        arena.count(len(temperatures) * size)
        # Working costs are below the true penalty, so this fitness is never too low.
        arena.offer(position.solution, fitness)
        return size * flip + len(temperatures) * sweep_work

    yield costs.SORTED_ENTRY * len(arena.land.coupled) + swept(np.zeros(QUENCH_SWEEPS + 1))
    hot, cold = temperature_range(holders.barriers, land.tolerance)
    sweeps, random = _FIRST_SWEEPS, np.random.default_rng(arena.seed)
    while True:
        relax(land, least, share=0.5)
        work = swept(_SHUFFLING_HEATS * hot)
        first = hot * random.uniform(*_HEAT_RANGE)
        for temperatures in cooling(first, cold, sweeps, 1 + int(_STEP_WORK / sweep_work)):
            yield work + swept(temperatures)
            work = 0
        sweeps = int(sweeps * _GROWTH)


def _first_holders(groups: Groups) -> _Holders | None:
    """Any valid choice; None if the rows cannot all have a column."""
    count, width = groups.cells.shape
    rows, columns = np.empty(count, np.int32), np.full(width, -1, np.int32)
    if width:
        matched = maximum_bipartite_matching(sparse.csr_array(groups.cells >= 0), "column")
        if (matched < 0).any():
            return None
        rows[:] = columns[matched] = groups.cells[np.arange(count), matched]
    else:
        inside = np.flatnonzero(groups.rows >= 0)
        rows[groups.rows[inside]] = inside
    return _Holders(rows, columns, np.zeros(len(groups.rows)), np.zeros(4, np.int32))


def _without_conflicts(land: Landscape, groups: Groups) -> Landscape:
    """Couplings within a group never count. The rest are sorted, so that one can be looked up."""
    owners, size = row_numbers(land.coupling_starts), len(land.linear)
    kept = np.ones(len(owners), np.bool_)
    for numbers in (groups.rows, groups.columns):
        kept &= (numbers[owners] != numbers[land.coupled]) | (numbers[owners] < 0)
    entries = land.coupling_weights[kept], (owners[kept], land.coupled[kept])
    couplings = sparse.csr_array(entries, (size, size))
    couplings.sum_duplicates()
    return land._replace(
        coupling_starts=couplings.indptr.astype(np.int64),
        coupled=couplings.indices.astype(np.int32),
        coupling_weights=couplings.data,
    )


@kernel
def _sweep(
    land: Landscape,
    position: Position,
    groups: Groups,
    holders: _Holders,
    temperatures: np.ndarray,
    has_only_pairs: bool,
    penalty: float,
    noise: np.ndarray,
    state: np.ndarray,
) -> float:
    """Offer each variable its move at each temperature; return the fitness under working costs."""
    fitness, move = place(land, position), holders.move
    for temperature in temperatures:
        for variable in range(len(position.solution)):
            count = _list_move(groups, holders, variable)
            if not count:
                continue
            # With only pairs, the gain can be read off. Otherwise the move is tried.
            if has_only_pairs:
                gain = _read_gain(land, position, move, count)
            else:
                gain = _make(land, position, move, count)
            holders.barriers[variable] = -gain
            is_taken = gain >= temperature * noise[random_below(state, NOISE_LENGTH)]
            if is_taken == has_only_pairs:
                _make(land, position, move, count)
            if is_taken:
                fitness += gain
                _hand_over(groups, holders, count)
        for clause in range(len(land.clause_costs)):
            if is_violated(land, position, clause):
                fitness -= raise_cost(land, position, clause, penalty)
    return fitness


@inline
def _list_move(groups: Groups, holders: _Holders, variable: int) -> int:
    """The variable, its row's holder, then any that trade places with those two; 0 for no move."""
    move, row, column = holders.move, groups.rows[variable], groups.columns[variable]
    move[0] = variable
    if row < 0:
        return 1
    move[1] = holders.rows[row]
    if move[1] == variable:
        return 0
    if column < 0 or holders.columns[column] < 0:
        return 2
    move[3] = holders.columns[column]
    move[2] = groups.cells[groups.rows[move[3]], groups.columns[move[1]]]
    return 4 if move[2] >= 0 else 0


@inline
def _hand_over(groups: Groups, holders: _Holders, count: int) -> None:
    move = holders.move
    if count == 2 and groups.columns[move[1]] >= 0:
        holders.columns[groups.columns[move[1]]] = -1
    for index in range(0, count - 1, 2):
        holders.rows[groups.rows[move[index]]] = move[index]
        if groups.columns[move[index]] >= 0:
            holders.columns[groups.columns[move[index]]] = move[index]


@inner
def _make(land: Landscape, position: Position, move: np.ndarray, count: int) -> float:
    gain = 0.0
    for index in range(count):
        gain += flip(land, position, move[index])
    return gain


@inline
def _read_gain(land: Landscape, position: Position, move: np.ndarray, count: int) -> float:
    """Of a move's pairs, only the two that come and the two that go share no group."""
    gain = 0.0
    for index in range(count):
        gain += position.gains[move[index]]
    if count == 4:
        gain += _coupling(land, move[0], move[2]) + _coupling(land, move[1], move[3])
    return gain


@inline
def _coupling(land: Landscape, variable: int, other: int) -> float:
    """By bisection."""
    low, length = land.coupling_starts[variable], land.coupling_starts[variable + 1]
    length -= low
    if not length:
        return 0.0
    while length > 1:
        half = length >> 1
        low += half * (land.coupled[np.uint64(low + half)] <= other)
        length -= half
    return float(land.coupling_weights[low] if land.coupled[low] == other else 0.0)
