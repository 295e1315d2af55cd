"""The fitness of a whole population held by columns, 64 solutions at a time."""

import numpy as np

from solver.problems.landscape import Landscape
from solver.runtime.bits import ALL_ONES, ZERO
from solver.runtime.kernel import inline, kernel
from solver.runtime.vectors import LANES, add_where, repeat, store


@kernel
def evaluate(land: Landscape, columns: np.ndarray, count: int) -> np.ndarray:
    blocks = (count + LANES - 1) // LANES
    fitness = np.empty(blocks * LANES)
    bits, indices = np.empty(len(land.linear), np.uint64), np.empty(LANES, np.uint32)
    for block in range(blocks):
        for variable in range(len(bits)):
            bits[variable] = columns[variable, block]
        sums = repeat(land.constant, LANES)
        for variable in range(len(bits)):
            if land.linear[variable]:
                sums = add_where(sums, bits[variable], land.linear[variable])
            for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
                if land.coupled[entry] < variable:
                    both = bits[variable] & bits[land.coupled[entry]]
                    sums = add_where(sums, both, land.coupling_weights[entry])
        for clause in range(len(land.clause_costs)):
            broken = unsupported(land, bits, clause, -1)
            if broken:
                sums = add_where(sums, broken, -land.clause_costs[clause])
        store(fitness, block * LANES, sums)
        _add_tables(land, bits, indices, fitness[block * LANES :])
    return fitness[:count]


@inline
def unsupported(land: Landscape, bits: np.ndarray, clause: int, ignored: int) -> np.uint64:
    """The solutions in which no variable, `ignored` apart, satisfies a clause."""
    lanes = ALL_ONES
    for entry in range(land.clause_starts[clause], land.clause_starts[clause + 1]):
        variable = land.clause_variables[entry]
        fails = bits[variable] ^ (ALL_ONES if land.clause_wanted[entry] else ZERO)
        lanes &= ALL_ONES if variable == ignored else fails
        if not lanes:
            break
    return lanes


@inline
def _add_tables(land: Landscape, bits: np.ndarray, indices: np.ndarray, sums: np.ndarray) -> None:
    for table in range(len(land.table_starts) - 1):
        index = repeat(np.uint32(0), LANES)
        for entry in range(land.table_starts[table], land.table_starts[table + 1]):
            index = add_where(index + index, bits[land.table_variables[entry]], 1)
        store(indices, 0, index)
        values = land.values[land.value_starts[table] :]
        for lane in range(LANES):
            sums[lane] += values[indices[lane]]
