"""What flipping a variable gains, for 64 solutions at once, in 16-bit integers.

A variable's field is what it gains by being 1 rather than 0.
"""

import math
from typing import NamedTuple

import numpy as np

from solver.hboa.evaluation import unsupported
from solver.problems.distances import WIDE
from solver.problems.landscape import Landscape, row_numbers
from solver.problems.problem import starts_of
from solver.runtime.bits import ALL_ONES, ZERO
from solver.runtime.kernel import inline, kernel
from solver.runtime.vectors import LANES, add_where, load, look_up, repeat

# A few shuffle instructions look up this many entries: the settings of five variables.
_PIECE_BITS = 5
_PIECE = 2**_PIECE_BITS
# A field is doubled on its way to a gain, which must still fit 16 bits with a sign.
_LARGEST_FIELD = 2**14
# Past these, a table has too many pieces, or a field too little room for its terms.
_MOST_TABLE_VARIABLES = 11
_MOST_TERMS = 2**12
# A field is blurred if rounding may move it by this share of its typical size, which hides gains.
_BLURRED_SHARE = 1 / 8
# With more than this share of the fields blurred, steepest ascent climbs higher.
_MOST_BLURRED = 0.1


class Fields(NamedTuple):
    """The scaled terms of each field, beside the landscape's lists of the same name."""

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
    """None if the terms are too large, or their weights too unequal for 16 bits."""
    orders = np.diff(land.table_starts)[land.member_tables]
    terms = np.diff(land.coupling_starts + land.member_starts + land.occurrence_starts)
    if orders.max(initial=0) > _MOST_TABLE_VARIABLES or terms.max() > _MOST_TERMS:
        return None
    # Each variable of a clause reads all the others.
    if np.diff(land.clause_starts).max(initial=0) > WIDE:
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
    # At scale 0 every term rounds to 0, so the errors are the sizes of the terms themselves.
    soft_reach = _fill(land, fields, np.where(land.clause_hard, 0, land.clause_costs), 0.0)
    # Powers of two keep whole numbers exact. A hard clause need only outweigh one flip.
    hard_cost = 2.0 ** (math.frexp(soft_reach.max())[1] + 1)
    hard = row_numbers(land.occurrence_starts)[land.clause_hard[land.occurrence_clauses]]
    reach = soft_reach + hard_cost * np.bincount(hard, minlength=size)
    scale = _LARGEST_FIELD / 2.0 ** max(math.frexp(reach.max())[1], -900)
    errors = _fill(land, fields, np.where(land.clause_hard, hard_cost, land.clause_costs), scale)
    fields.margins[:] = np.ceil(errors * scale)
    # Couplings of either sign mostly cancel, while the margin grows with each of them.
    typical = soft_reach / np.sqrt(np.diff(land.coupling_starts).clip(min=1))
    is_blurred = fields.margins > _BLURRED_SHARE * typical * scale
    return None if is_blurred.mean() > _MOST_BLURRED else fields


@kernel
def _fill(land: Landscape, fields: Fields, clause_costs: np.ndarray, scale: float) -> np.ndarray:
    """Scale and round every term; returns each variable's summed error, unscaled."""
    errors = np.empty(len(land.linear))
    for variable in range(len(errors)):
        error = _put(fields.linear, variable, land.linear[variable], scale)
        for entry in range(land.coupling_starts[variable], land.coupling_starts[variable + 1]):
            error += _put(fields.couplings, entry, land.coupling_weights[entry], scale)
        for entry in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
            cost = clause_costs[land.occurrence_clauses[entry]]
            term = cost if land.occurrence_wanted[entry] else -cost
            error += _put(fields.occurrences, entry, term, scale)
        for member in range(land.member_starts[variable], land.member_starts[variable + 1]):
            error += _fill_member(land, fields, variable, member, scale)
        errors[variable] = error
    return errors


@inline
def _fill_member(
    land: Landscape, fields: Fields, variable: int, member: int, scale: float
) -> float:
    table, bit = land.member_tables[member], land.member_bits[member]
    listed = 0
    for entry in range(land.table_starts[table + 1] - 1, land.table_starts[table] - 1, -1):
        if land.table_variables[entry] != variable:
            fields.others[member, listed] = land.table_variables[entry]
            listed += 1
    worst = 0.0
    for setting in range(1 << listed):
        # Adding the bits from `bit` up to themselves opens a 0 at `bit`.
        off = land.value_starts[table] + setting + (setting & -bit)
        term = land.values[off + bit] - land.values[off]
        at = fields.piece_starts[member] * _PIECE + setting
        worst = max(worst, _put(fields.pieces, at, term, scale))
    return worst


@inline
def _put(target: np.ndarray, at: int, term: float, scale: float) -> float:
    nearest = np.rint(term * scale)
    target[at] = nearest
    return float(abs(term - nearest / scale) if scale else abs(term))


@inline
def sure_gain(land: Landscape, fields: Fields, bits: np.ndarray, variable: int) -> np.ndarray:
    """The least that a flip gains in each lane. `bits` is a word per variable, then a zero."""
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
        for bit in range(_PIECE_BITS, fields.others.shape[1]):
            is_set = piece - fields.piece_starts[member] >> bit - _PIECE_BITS & 1
            lanes &= bits[fields.others[member, bit]] ^ (ZERO if is_set else ALL_ONES)
        for bit in range(_PIECE_BITS):
            index = add_where(index, bits[fields.others[member, bit]], 1 << bit)
        field = add_where(field, lanes, look_up(load(fields.pieces, piece * _PIECE, _PIECE), index))
    gain_from_1 = repeat(np.int16(-fields.margins[variable]), LANES) - field
    return add_where(gain_from_1, ~bits[variable], field + field)
