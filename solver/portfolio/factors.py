"""What flipping whole blocks of variables would gain, as a factor graph over the blocks.

Variables in no block keep their values. With a block for each variable, this is the subproblem of
a region; with a block for each part in which solutions differ, it is their recombination.
"""

from typing import NamedTuple

import numpy as np

from solver.problems.landscape import Landscape
from solver.runtime.kernel import inline, kernel

# A point adds its weight if each of its blocks is flipped as its entry's mask says. A table or a
# message is read at its base, XORed with the masks of the blocks that are flipped.
POINT, TABLE, MESSAGE, SPENT = range(4)


class Blocks(NamedTuple):
    """Block b is `variables[starts[b]:starts[b + 1]]`."""

    starts: np.ndarray  # int32
    variables: np.ndarray  # int32


class Factors(NamedTuple):
    counts: np.ndarray  # (2) the factors and the entries in use
    # Per variable; −1 between uses.
    block_of: np.ndarray
    # Per block: what its flip gains by itself, a chain of its entries, and its latest pair.
    gains: np.ndarray
    first_entries: np.ndarray
    pairs: np.ndarray
    # Per factor.
    starts: np.ndarray
    kinds: np.ndarray
    offsets: np.ndarray
    bases: np.ndarray
    weights: np.ndarray
    # Per entry.
    blocks: np.ndarray
    masks: np.ndarray
    owners: np.ndarray
    next_entries: np.ndarray


def new_factors(land: Landscape, message_width: int) -> Factors:
    """Room for every subfunction, and a message a variable. Only what is used takes memory."""
    size = len(land.linear)
    factors = size + len(land.coupled) // 2 + len(land.table_starts) + len(land.clause_starts)
    entries = len(land.coupled) + len(land.table_variables) + len(land.clause_variables)
    entries += size * message_width
    per_factor = (np.int32, np.int8, np.int64, np.int32, np.float64)
    return Factors(
        np.zeros(2, np.int64),
        np.full(size, -1, np.int32),
        *(np.empty(size, kind) for kind in (np.float64, np.int32, np.int32)),
        *(np.empty(factors, kind) for kind in per_factor),
        *(np.empty(entries, np.int32) for _ in range(4)),
    )


@inline
def open_factor(factors: Factors, kind: int, offset: int, base: int, weight: float) -> int:
    factor = factors.counts[0]
    factors.counts[0] += 1
    factors.starts[factor] = factors.starts[factor + 1] = factors.counts[1]
    factors.kinds[factor], factors.offsets[factor] = kind, offset
    factors.bases[factor], factors.weights[factor] = base, weight
    return int(factor)


@inline
def add_entry(factors: Factors, block: int, mask: int) -> None:
    """To the factor opened last."""
    factor, entry = factors.counts[0] - 1, factors.counts[1]
    factors.counts[1] = factors.starts[factor + 1] = entry + 1
    factors.blocks[entry], factors.masks[entry], factors.owners[entry] = block, mask, factor
    factors.next_entries[entry], factors.first_entries[block] = factors.first_entries[block], entry


@kernel
def gather(land: Landscape, solution: np.ndarray, blocks: Blocks, factors: Factors) -> None:
    """List the subfunctions that the blocks touch. Those within one block go into its gain."""
    factors.counts[0] = factors.counts[1] = 0
    count = len(blocks.starts) - 1
    for block in range(count):
        factors.gains[block], factors.first_entries[block], factors.pairs[block] = 0.0, -1, -1
        for variable in blocks.variables[blocks.starts[block] : blocks.starts[block + 1]]:
            factors.block_of[variable] = block
    for block in range(count):
        first_factor = factors.counts[0]
        for variable in blocks.variables[blocks.starts[block] : blocks.starts[block + 1]]:
            _gather_couplings(land, solution, factors, variable, first_factor)
            for member in range(land.member_starts[variable], land.member_starts[variable + 1]):
                _gather_table(land, solution, factors, variable, land.member_tables[member])
            for at in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
                _gather_clause(land, solution, factors, variable, land.occurrence_clauses[at])
    for variable in blocks.variables:
        factors.block_of[variable] = -1


@inline
def _gather_couplings(
    land: Landscape, solution: np.ndarray, factors: Factors, variable: int, first_factor: int
) -> None:
    block, direction = factors.block_of[variable], 1.0 - 2.0 * solution[variable]
    slope = land.linear[variable]
    for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
        other, weight = land.coupled[entry], land.coupling_weights[entry]
        partner = factors.block_of[other]
        slope += weight * (0.5 if partner == block else solution[other])
        if partner > block:
            # All couplings between two blocks share one factor.
            if factors.pairs[partner] < first_factor:
                factors.pairs[partner] = open_factor(factors, POINT, 0, 0, 0.0)
                add_entry(factors, block, 1)
                add_entry(factors, partner, 1)
            both = direction * (1.0 - 2.0 * solution[other])
            factors.weights[factors.pairs[partner]] += weight * both
    factors.gains[block] += direction * slope


@inline
def _gather_table(
    land: Landscape, solution: np.ndarray, factors: Factors, variable: int, table: int
) -> None:
    """Only for the first of its variables that is in a block."""
    block, scope = factors.block_of[variable], land.table_variables
    first, end = land.table_starts[table], land.table_starts[table + 1]
    index = inside = free = 0
    for entry in range(first, end):
        partner = factors.block_of[scope[entry]]
        if partner >= 0 and not free and scope[entry] != variable:
            return
        index = 2 * index + solution[scope[entry]]
        inside, free = 2 * inside + (partner == block), 2 * free + (partner >= 0)
    start = land.value_starts[table]
    if inside == free:
        factors.gains[block] += land.values[start + (index ^ inside)] - land.values[start + index]
        return
    open_factor(factors, TABLE, start, index, 0.0)
    for entry in range(first, end):
        if factors.block_of[scope[entry]] >= 0:
            add_entry(factors, factors.block_of[scope[entry]], 1 << end - 1 - entry)


@inline
def _gather_clause(
    land: Landscape, solution: np.ndarray, factors: Factors, variable: int, clause: int
) -> None:
    """Only for the first of its variables that is in a block, and if no other satisfies it."""
    first, end = land.clause_starts[clause], land.clause_starts[clause + 1]
    is_met = False
    for entry in range(first, end):
        other = land.clause_variables[entry]
        if factors.block_of[other] < 0:
            if solution[other] == land.clause_wanted[entry]:
                return
        elif not is_met and other != variable:
            return
        else:
            is_met = True
    open_factor(factors, POINT, 0, 0, -land.clause_costs[clause])
    for entry in range(first, end):
        other = land.clause_variables[entry]
        if factors.block_of[other] >= 0:
            holds = solution[other] == land.clause_wanted[entry]
            add_entry(factors, factors.block_of[other], 1 if holds else 0)
