"""Smaller contexts with the same lattice, and the arrow relations that show what can go."""

from typing import NamedTuple

import numpy as np

from fca.context.context import Context
from fca.context.derivation import derive, pack_columns
from solver.runtime.bits import pack_rows, unpack_rows

_BLOCK_BITS = 2**26


class Arrows(NamedTuple):
    """Booleans (objects, attributes), true only where there is no cross.

    `down`: every object with strictly more attributes has the attribute.
    `up`: the object has every attribute that strictly more objects have.
    """

    down: np.ndarray
    up: np.ndarray


def clarify(context: Context) -> Context:
    """Keep the first of each group of equal rows, and of equal columns."""
    return context.sub(row_groups(context.incidence)[0], row_groups(context.incidence.T)[0])


def reduce(context: Context) -> Context:
    """Clarify, and drop every row and column that is an intersection of others."""
    clarified = clarify(context)
    down, up = arrows(clarified)
    return clarified.sub(np.flatnonzero(down.any(axis=1)), np.flatnonzero(up.any(axis=0)))


def arrows(context: Context) -> Arrows:
    return Arrows(_down_arrows(context.incidence), _down_arrows(context.incidence.T).T)


def row_groups(incidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each group of equal rows, and each row's group."""
    if incidence.shape[1] <= 16:  # Short integers are sorted by radix, in linear time.
        keys = incidence.view(np.uint8) @ (1 << np.arange(incidence.shape[1], dtype=np.uint16))
    else:
        rows = pack_rows(incidence)
        keys = rows[:, 0] if rows.shape[1] == 1 else rows.view(f"S{8 * rows.shape[1]}")[:, 0]
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, groups


def _down_arrows(incidence: np.ndarray) -> np.ndarray:
    firsts, groups = row_groups(incidence)
    distinct = incidence[firsts]
    objects, attributes = distinct.shape
    rows, columns = pack_rows(distinct), pack_columns(distinct)
    shared = np.empty_like(rows)
    block = max(1, _BLOCK_BITS // max(objects, 1))
    for start in range(0, objects, block):
        larger = derive(rows[start : start + block], columns, objects)
        own = np.arange(start, start + len(larger))
        larger[own - start, own >> 6] ^= np.uint64(1) << (own & 63).astype(np.uint64)
        shared[start : start + block] = derive(larger, rows, attributes)
    return unpack_rows(shared & ~rows, attributes)[groups]
