"""The default hill climber: sweep over the variables, giving each its better value.

It moves 64 solutions at once. A variable's field is what it gains by being 1 rather than 0, in
16-bit integers on a scale of its own. A flip must beat the rounding error, so none loses fitness.
"""

import math
from typing import NamedTuple

import numpy as np

from solver.hboa.evaluation import unsupported
from solver.problems.landscape import Landscape, row_numbers
from solver.problems.problem import starts_of
from solver.runtime.bits import ALL_ONES, ZERO, popcount
from solver.runtime.kernel import inline, kernel
from solver.runtime.vectors import LANES, add_where, exceeds, load, look_up, repeat

# One shuffle instruction looks up this many entries: the settings of five variables.
_PIECE_BITS = 5
_PIECE = 2**_PIECE_BITS
_LARGEST_FIELD = 2**14
# Past these, a table has too many pieces, or a field too little room for its terms.
_MOST_TABLE_VARIABLES = 11
_MOST_TERMS = 2**12


class Fields(NamedTuple):
    """The scaled terms of each variable's field, beside the landscape's lists of the same name."""

    linear: np.ndarray
    couplings: np.ndarray
    occurrences: np.ndarray
    margins: np.ndarray  # (variables) the most that rounding can add up to
    # Per table member: the table's other variables, lowest bit first, filled up with a variable
    # past the last that is always 0; and its field for each of their settings, in pieces.
    others: np.ndarray
    piece_starts: np.ndarray
    piece_members: np.ndarray
    pieces: np.ndarray


def fields_of(land: Landscape) -> Fields | None:
    """None if the landscape is beyond what sweeps can hold."""
    orders = np.diff(land.table_starts)[land.member_tables]
    terms = np.diff(land.coupling_starts + land.member_starts + land.occurrence_starts)
    if orders.max(initial=0) > _MOST_TABLE_VARIABLES or terms.max() > _MOST_TERMS:
        return None
    size = len(land.linear)
    piece_starts = starts_of(1 << np.maximum(orders - 1 - _PIECE_BITS, 0))
    fields = Fields(
        linear=np.zeros(size, np.int16),
        couplings=np.zeros(len(land.coupled), np.int16),
        occurrences=np.zeros(len(land.occurrence_clauses), np.int16),
        margins=np.zeros(size, np.int16),
        others=np.full((len(orders), orders.max(initial=_PIECE_BITS + 1) - 1), size, np.uint32),
        piece_starts=piece_starts,
        piece_members=row_numbers(piece_starts),
        pieces=np.zeros(piece_starts[-1] * _PIECE, np.int16),
    )
    _scale_fields(land, fields)
    return fields


@kernel
def _scale_fields(land: Landscape, fields: Fields) -> None:
    for variable in range(len(land.linear)):
        _list_others(land, fields, variable)
        # At scale 0 every term rounds to 0, so the error is the size of the terms themselves.
        reach, hard_clauses = _round_terms(land, fields, variable, 0.0, 0)
        room = _LARGEST_FIELD // (hard_clauses + 1)
        # A power of two keeps whole numbers exact.
        scale = 2.0 ** min(math.floor(math.log2(room / reach)), 1000) if reach else 1.0
        error, _ = _round_terms(land, fields, variable, scale, room + 1)
        fields.margins[variable] = math.ceil(error * scale)


@inline
def _list_others(land: Landscape, fields: Fields, variable: int) -> None:
    for member in range(land.member_starts[variable], land.member_starts[variable + 1]):
        table, bit = land.member_tables[member], 0
        for entry in range(land.table_starts[table + 1] - 1, land.table_starts[table] - 1, -1):
            if land.table_variables[entry] != variable:
                fields.others[member, bit] = land.table_variables[entry]
                bit += 1


@inline
def _rounded(target: np.ndarray, at: int, term: float, scale: float) -> float:
    """Store a scaled term, and return its error in the term's own units."""
    nearest = np.rint(term * scale)
    target[at] = nearest
    return float(abs(term - nearest / scale) if scale else abs(term))


@inline
def _round_terms(
    land: Landscape, fields: Fields, variable: int, scale: float, hard_cost: int
) -> tuple[float, int]:
    """Fill in one variable's terms; return their summed error, and its number of hard clauses."""
    error = _rounded(fields.linear, variable, land.linear[variable], scale)
    for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
        error += _rounded(fields.couplings, entry, land.coupling_weights[entry], scale)
    for member in range(land.member_starts[variable], land.member_starts[variable + 1]):
        table, bit = land.member_tables[member], land.member_bits[member]
        values = land.values[land.value_starts[table] : land.value_starts[table + 1]]
        worst = 0.0
        for others in range(len(values) // 2):
            off = others + (others & -bit)
            at = fields.piece_starts[member] * _PIECE + others
            worst = max(worst, _rounded(fields.pieces, at, values[off + bit] - values[off], scale))
        error += worst
    hard_clauses = 0
    for entry in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
        clause, sign = land.occurrence_clauses[entry], 2 * land.occurrence_wanted[entry] - 1
        if land.clause_hard[clause]:
            fields.occurrences[entry] = sign * hard_cost
            hard_clauses += 1
        else:
            error += _rounded(fields.occurrences, entry, sign * land.clause_costs[clause], scale)
    return error, hard_clauses


@kernel
def climb_by_sweeps(
    land: Landscape, fields: Fields, columns: np.ndarray, count: int, sweeps: int
) -> int:
    """Sweep `count` solutions in place, and return the number of flips.

    Where a field is exactly 0 the variable flips too, which walks along plateaus.
    """
    size = len(land.linear)
    bits = np.zeros(size + 1, np.uint64)
    steps = 0
    for block in range((count + LANES - 1) // LANES):
        for variable in range(size):
            bits[variable] = columns[variable, block]
        for _ in range(sweeps):
            for variable in range(size):
                field, margin = _field(land, fields, bits, variable), fields.margins[variable]
                wants_1 = exceeds(field, repeat(margin, LANES))
                wants_0 = exceeds(repeat(np.int16(-margin), LANES), field)
                old = bits[variable]
                undecided = old if margin else ~old
                bits[variable] = wants_1 | undecided & ~wants_0
                steps += popcount(old ^ bits[variable])
        for variable in range(size):
            columns[variable, block] = bits[variable]
    return steps


@inline
def _field(land: Landscape, fields: Fields, bits: np.ndarray, variable: int) -> np.ndarray:
    field = repeat(fields.linear[variable], LANES)
    for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
        other = np.uint32(land.coupled[np.uint64(entry)])
        field = add_where(field, bits[other], fields.couplings[np.uint64(entry)])
    for entry in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
        relying = unsupported(land, bits, land.occurrence_clauses[entry], variable)
        field = add_where(field, relying, fields.occurrences[entry])
    first = fields.piece_starts[land.member_starts[variable]]
    for piece in range(first, fields.piece_starts[land.member_starts[variable + 1]]):
        member = np.uint32(fields.piece_members[np.uint64(piece)])
        # The lowest bits choose an entry within a piece, and the rest choose the piece.
        index, lanes = repeat(np.int16(0), LANES), ALL_ONES
        for bit in range(_PIECE_BITS):
            index = add_where(index, bits[fields.others[member, bit]], 1 << bit)
        for bit in range(_PIECE_BITS, fields.others.shape[1]):
            is_set = piece - fields.piece_starts[member] >> bit - _PIECE_BITS & 1
            lanes &= bits[fields.others[member, bit]] ^ (ZERO if is_set else ALL_ONES)
        field = add_where(field, lanes, look_up(load(fields.pieces, piece * _PIECE, _PIECE), index))
    return field
