"""Bit tricks for kernels. Bit b of word w stands for element 64 * w + b."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

ZERO = np.uint64(0)
ONE = np.uint64(1)
ALL_ONES = np.uint64(2**64 - 1)


@intrinsic
def popcount(_typing: Any, _word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


@intrinsic
def lowest_bit(_typing: Any, _word: Any) -> Any:
    """The position of the lowest set bit; 64 for zero."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate


def pack_rows(matrix: np.ndarray) -> np.ndarray:
    """Booleans (rows, columns) as uint64 (rows, ceil(columns / 64))."""
    rows, columns = matrix.shape
    packed = np.zeros((rows, (columns + 63) // 64 * 8), np.uint8)
    packed[:, : (columns + 7) // 8] = np.packbits(matrix, axis=1, bitorder="little")
    return packed.view(np.uint64)


def unpack_rows(words: np.ndarray, columns: int) -> np.ndarray:
    """The inverse of `pack_rows`, along the last axis."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=columns, bitorder="little").view(np.bool_)
