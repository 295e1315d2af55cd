"""A quick proof that a basis is too large.

A set that is not closed, although all its proper subsets are, is the premise of an implication
of the basis. Counting those of up to three attributes needs no other implication.
"""

import numpy as np

from fca.context.derivation import pack_columns
from fca.lattice.extents import has_bit, set_bit
from solver.runtime.bits import ONE, lowest_bit, pack_rows, popcount
from solver.runtime.kernel import inner, kernel
from solver.runtime.progress import Progress


def basis_surely_exceeds(incidence: np.ndarray, limit: int, progress: Progress) -> bool:
    # Attributes that every object has are in every closed set, and make no difference.
    incidence = incidence[:, ~incidence.all(axis=0)]
    attributes = incidence.shape[1]
    columns, rows = pack_columns(incidence), pack_rows(incidence)
    everything = pack_rows(np.ones((1, attributes), bool))[0]
    closed_pairs = np.zeros((attributes, len(everything)), np.uint64)
    tables = columns, rows, everything, np.empty_like(everything)
    premises = 0
    for attribute in range(attributes):
        progress.check()
        premises += _premises_ending_in(attribute, tables, closed_pairs)
        if premises > limit:
            return True
    return False


@kernel
def _premises_ending_in(last: int, tables: tuple, closed_pairs: np.ndarray) -> int:
    """Fill in row `last` of `closed_pairs`, whose diagonal marks the closed single attributes."""
    if not _is_closed(tables, last, last, last):
        return 1
    premises = 0
    for middle in range(last):
        if not has_bit(closed_pairs, middle, middle):
            continue
        if not _is_closed(tables, middle, middle, last):
            premises += 1
            continue
        for word in range(middle // 64 + 1):
            firsts = closed_pairs[last, word] & closed_pairs[middle, word]
            while firsts:
                premises += not _is_closed(tables, 64 * word + lowest_bit(firsts), middle, last)
                firsts &= firsts - ONE
        set_bit(closed_pairs, last, middle)
    set_bit(closed_pairs, last, last)
    return premises


@inner
def _is_closed(tables: tuple, first: int, middle: int, last: int) -> bool:
    """Whether the objects with these attributes, which may repeat, share no other."""
    columns, rows, everything, shared = tables
    size = 1 + (first < middle) + (middle < last)
    for word in range(len(shared)):
        shared[word] = everything[word]
    for place in range(columns.shape[1]):
        objects = columns[first, place] & columns[middle, place] & columns[last, place]
        while objects:
            row, left = 64 * place + lowest_bit(objects), 0
            objects &= objects - ONE
            for word in range(len(shared)):
                shared[word] &= rows[row, word]
                left += popcount(shared[word])
            if left == size:
                return True
    return bool(len(columns) == size)
