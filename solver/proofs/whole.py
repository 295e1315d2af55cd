"""An objective's weights as whole multiples of one unit, so that proofs need not round.

An array of whole numbers is int64 where sums of them have room, and holds Python ints otherwise.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from solver.problems.problem import Problem

# Leaves room for the differences and doublings that the methods take.
_ROOMY_TOTAL = 2.0**58
# A decimal of up to 15 digits is the only such decimal that rounds to its float.
DECIMAL_DIGITS = 15
_SAMPLE = 64


class WholeCosts(NamedTuple):
    """What each term adds to a cost that is minimised, in units of the weights' common divisor."""

    tables: np.ndarray  # beside `problem.tables.values`
    clauses: np.ndarray  # of each clause if broken; 0 for a hard one
    unit: Fraction


def whole_costs(problem: Problem) -> WholeCosts:
    tables, clauses = problem.tables, problem.clauses
    values = np.append(tables.values, clauses.weights * ~clauses.hard)
    remainders = np.zeros(len(values))
    if tables.remainders is not None:
        remainders[: len(tables.values)] = tables.remainders
    if clauses.remainders is not None:
        remainders[len(tables.values) :] = clauses.remainders * ~clauses.hard
    numbers, denominator = whole_numbers(values)
    if remainders.any():
        numbers, denominator = _binary_fractions(np.append(values, remainders))
        numbers = numbers.reshape(2, -1).sum(axis=0)
    divisor = 1
    if np.gcd.reduce(numbers[: _SAMPLE**2]) != 1:
        divisor = int(np.gcd.reduce(numbers)) or 1
        numbers = numbers // divisor
    of_tables, of_clauses = np.split(-problem.sign * narrowed(numbers), [len(tables.values)])
    return WholeCosts(of_tables, of_clauses, Fraction(divisor, denominator))


def whole_numbers(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Whole numerators and their one denominator. Short decimals count as they were written."""
    largest = np.abs(values).max(initial=0)
    for digits in range(DECIMAL_DIGITS + 1):
        scale = 10**digits
        if largest * scale >= (10**DECIMAL_DIGITS if digits else 2**62):
            break
        if all(
            (np.rint(part * scale) / scale == part).all() for part in (values[:_SAMPLE], values)
        ):
            return narrowed(np.rint(values * scale).astype(np.int64)), scale
    numerators, denominator = _binary_fractions(values)
    return narrowed(numerators), denominator


def _binary_fractions(values: np.ndarray) -> tuple[np.ndarray, int]:
    fractions, exponents = np.frexp(values)
    exponents = np.where(values == 0, 0, exponents - 53)
    least = int(exponents.min(initial=0))
    mantissas = np.ldexp(fractions, 53).astype(np.int64).astype(object)
    return mantissas << (exponents - least).astype(object), 1 << -least


def narrowed(numbers: np.ndarray) -> np.ndarray:
    """The same whole numbers in the type that suits their total."""
    sizes = np.abs(numbers)
    total = sizes.sum() if numbers.dtype == object else sizes.sum(dtype=float)
    return numbers.astype(np.int64 if total < _ROOMY_TOTAL else object, copy=False)


def approximated(numbers: np.ndarray) -> tuple[np.ndarray, int]:
    """Floats near the numbers divided by a power of two, which is 1 unless they would overflow."""
    if numbers.dtype != object:
        return numbers.astype(float), 1
    divisor = 1 << max(0, int(np.abs(numbers).max(initial=0)).bit_length() - 100)
    return (numbers / divisor).astype(float), divisor


def totals(groups: np.ndarray, numbers: np.ndarray, count: int) -> np.ndarray:
    """`np.bincount` without rounding."""
    sums = np.zeros(count, numbers.dtype)
    np.add.at(sums, groups, numbers)
    return sums


def merged_pairs(
    size: int, first: np.ndarray, second: np.ndarray, numbers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each unordered pair once, lower index first, with its total, unless that is zero."""
    keys = np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)
    if not (np.diff(keys) > 0).all():
        keys, which = np.unique(keys, return_inverse=True)
        numbers = totals(which, numbers, len(keys))
    kept = numbers != 0
    return np.column_stack(np.divmod(keys[kept], size)), numbers[kept]


def whole_quadratic(
    problem: Problem, costs: WholeCosts
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tables of one or two variables, less a constant: linear terms, pairs, their weights."""
    tables = problem.tables
    orders, at, value_at = tables.orders, tables.starts[:-1], tables.value_starts[:-1]
    single, pair = orders == 1, orders == 2
    if_0, if_1 = (costs.tables[value_at[single] + index] for index in range(2))
    if_00, if_01, if_10, if_11 = (costs.tables[value_at[pair] + index] for index in range(4))
    first, second = tables.variables[at[pair]], tables.variables[at[pair] + 1]
    linear = totals(
        np.concatenate([tables.variables[at[single]], first, second]),
        np.concatenate([if_1 - if_0, if_10 - if_00, if_01 - if_00]),
        problem.size,
    )
    return linear, *merged_pairs(problem.size, first, second, if_11 - if_10 - if_01 + if_00)
