"""Bit matrices. A population is held by rows, a solution each, or by columns, a variable each.

Rows suit comparing solutions. Columns suit everything else: a word holds one variable of 64
solutions, which are then counted, sampled and climbed together.
"""

import numpy as np

from solver.runtime.bits import ZERO
from solver.runtime.kernel import inline, kernel

# Rows are padded to this many words, the widest vector that processors have.
VECTOR = 8


def bit_matrix(rows: int, columns: int) -> np.ndarray:
    """Zeros, with the rows padded to whole words for `transpose`."""
    shape = (-(-rows // 64) * 64, -(-columns // (64 * VECTOR)) * VECTOR)
    size = shape[0] * shape[1]
    # A vector that straddles two cache lines takes twice as long to load.
    padded = np.zeros(size + VECTOR, np.uint64)
    start = -padded.ctypes.data // 8 % VECTOR
    return padded[start : start + size].reshape(shape)


def first_bits(count: int) -> np.ndarray:
    """A padded row in which the first `count` bits are set."""
    row = bit_matrix(1, count)[0]
    row[: count // 64] = 2**64 - 1
    if count % 64:
        row[count // 64] = 2 ** (count % 64) - 1
    return row


@kernel
def transpose(source: np.ndarray, order: np.ndarray, target: np.ndarray) -> None:
    """Make row `order[i]` of the source into column i of the target."""
    tile = np.empty(64, np.uint64)
    for block in range((len(order) + 63) // 64):
        rows = min(64, len(order) - 64 * block)
        for word in range(len(target) // 64):
            for row in range(64):
                tile[row] = source[order[64 * block + row], word] if row < rows else ZERO
            _swap_corners(tile, 32, np.uint64(0x00000000FFFFFFFF))
            _swap_corners(tile, 16, np.uint64(0x0000FFFF0000FFFF))
            _swap_corners(tile, 8, np.uint64(0x00FF00FF00FF00FF))
            _swap_corners(tile, 4, np.uint64(0x0F0F0F0F0F0F0F0F))
            _swap_corners(tile, 2, np.uint64(0x3333333333333333))
            _swap_corners(tile, 1, np.uint64(0x5555555555555555))
            for row in range(64):
                target[64 * word + row, block] = tile[row]


@inline
def _swap_corners(tile: np.ndarray, side: int, low_halves: np.uint64) -> None:
    """In every square of twice this side, exchange the two off-diagonal quarters."""
    for square in range(32 // side):
        for offset in range(side):
            row = 2 * side * square + offset
            moved = (tile[row] >> np.uint64(side) ^ tile[row + side]) & low_halves
            tile[row] ^= moved << np.uint64(side)
            tile[row + side] ^= moved
