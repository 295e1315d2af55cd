"""Exact arithmetic on floats. A whole number past 2^53 is a float and a remainder beside it."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from solver.problems.limits import MAX_MAGNITUDE
from solver.runtime.errors import InputError

# From here on, a float no longer counts in ones.
EXACT_BELOW = 2**53
_BLOCK = 2**16


def exact_sum(*arrays: np.ndarray | None) -> Fraction:
    """The sum without rounding, by Rump, Ogita and Oishi's error-free extraction."""
    total = Fraction(0)
    for array in arrays:
        for start in range(0, 0 if array is None else len(array), _BLOCK):
            rest = np.asarray(array)[start : start + _BLOCK]
            while largest := float(np.abs(rest).max()):
                pivot = math.ldexp(4.0 * _BLOCK, math.frexp(largest)[1])
                leading = (rest + pivot) - pivot
                total += Fraction(float(leading.sum()))
                rest = rest - leading
    return total


def is_whole(values: np.ndarray) -> bool:
    blocks = (values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK))
    return all((block == np.rint(block)).all() for block in blocks)


def split_numbers(numbers: Sequence[float], what: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The nearest floats, and what they leave over of whole numbers; None if that is nothing."""
    try:
        values = np.array(numbers, np.float64)
    except (OverflowError, TypeError, ValueError):
        values = np.array([np.nan])
    if not (np.abs(values) <= MAX_MAGNITUDE).all():
        raise InputError(f"{what} must be finite, and at most {MAX_MAGNITUDE:g} in size")
    remainders = np.zeros(len(values))
    for large in np.flatnonzero(np.abs(values) >= EXACT_BELOW).tolist():
        remainders[large] = int(numbers[large]) - int(values[large])
    return values, remainders if remainders.any() else None


def joined_numbers(values: np.ndarray, remainders: np.ndarray | None) -> list[float]:
    """The numbers that `split_numbers` was given; whole ones as `int`."""
    if remainders is None and is_whole(values) and np.abs(values).max(initial=0) < 2**63:
        return list(values.astype(np.int64).tolist())
    rests = [0] * len(values) if remainders is None else remainders.tolist()
    pairs = zip(values.tolist(), rests, strict=True)
    return [int(value) + int(rest) if value.is_integer() else value for value, rest in pairs]


def plain_number(number: Fraction | float) -> float:
    """The nearest float, or an `int` where a float would round a whole number."""
    return float(number) if float(number) == number or number % 1 else int(number)
