"""Arithmetic on a model's numbers as people wrote them, so that 4.1 − 1.1 is 3.

A float stands for the shortest decimal that gives it. Results are rounded once, at the end.
"""

import math
from collections.abc import Callable, Iterable
from decimal import Context, Decimal
from functools import reduce

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.rows import row_sums

# Enough digits for the sum of the largest and the smallest number that a model may hold.
_EXACT = Context(prec=500, traps=[])


def as_written(number: float) -> Decimal:
    return Decimal(repr(number)) if number % 1 else Decimal(number)


def written_sum(numbers: Iterable[float]) -> float:
    """A whole result is an `int`, which no size rounds."""
    numbers = list(numbers)
    if all(type(number) is int or math.isinf(number) for number in numbers):
        return sum(numbers)
    total = reduce(_EXACT.add, map(as_written, numbers))
    return int(total) if total.is_finite() and total == int(total) else float(total)


def written_row_sums(starts: np.ndarray, entries: np.ndarray) -> np.ndarray:
    sums = row_sums(starts, entries)
    has_fraction = row_sums(starts, entries != np.rint(entries)) > 0
    may_round = has_fraction | (row_sums(starts, np.abs(entries)) >= EXACT_BELOW)
    for row in np.flatnonzero(may_round & (np.diff(starts) > 1)).tolist():
        sums[row] = written_sum(entries[starts[row] : starts[row + 1]].tolist())
    return sums


def plus(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _redone(first + second, _EXACT.add, first, second, (first != 0) & (second != 0))


@np.errstate(over="ignore")
def times(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    may_round = (np.abs(first) != 1) & (np.abs(second) != 1)
    return _redone(first * second, _EXACT.multiply, first, second, may_round)


@np.errstate(over="ignore")
def over(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _redone(first / second, _EXACT.divide, first, second, np.abs(second) != 1)


def _redone(
    results: np.ndarray,
    operation: Callable[[Decimal, Decimal], Decimal],
    first: np.ndarray,
    second: np.ndarray,
    may_round: np.ndarray,
) -> np.ndarray:
    """Floats are right for whole numbers; the other results are worked out again."""
    has_fraction = (first != np.rint(first)) | (second != np.rint(second))
    at = np.flatnonzero(may_round & has_fraction & np.isfinite(results))
    operands = (map(as_written, numbers[at].tolist()) for numbers in (first, second))
    results[at] = list(map(float, map(operation, *operands)))
    return results
