"""A hash of each variable's terms, which shows where a problem differs from an earlier one."""

import zlib
from collections.abc import Iterator

import numpy as np

from solver.experience.variables import Variables
from solver.problems.problem import AnyProblem, Problem
from solver.runtime.kernel import kernel
from solver.runtime.random import mix

_ODD = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(problem: AnyProblem, variables: Variables) -> np.ndarray:
    """Blind to the order of the terms, and to that of named variables. Only for terms of bits."""
    if problem.counts_calls or not problem.space.is_binary:
        return np.zeros(0, np.uint32)
    keys = np.arange(problem.size, dtype=np.uint64)
    if variables.names:
        keys[: variables.size] = [
            zlib.crc32(name.encode(errors="replace")) for name in variables.names
        ]
    sums = np.zeros(problem.size, np.uint64)
    for starts, members, number_starts, numbers in _terms(problem.known_terms):
        words = np.ascontiguousarray(numbers, np.float64).view(np.uint64)
        _add_terms(starts, members, number_starts, words, keys, sums)
    return (sums[: variables.size] >> np.uint64(32)).astype(np.uint32)


def _terms(problem: Problem) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """Each kind of term as ragged rows of variables, and of the numbers that go with them."""
    clauses, rows = problem.clauses, problem.constraints
    for block in problem.tables.blocks():
        yield block.starts, block.variables, block.value_starts, block.values
    if len(clauses):
        weights = np.where(clauses.hard, np.inf, clauses.weights).repeat(np.diff(clauses.starts))
        literals = np.where(clauses.wanted, weights, -weights)
        yield clauses.starts, clauses.variables, clauses.starts, literals
    if len(rows):
        bounds = np.column_stack([rows.lower, rows.upper]).ravel()
        yield rows.starts, rows.variables, rows.starts, rows.coefficients
        yield rows.starts, rows.variables, 2 * np.arange(len(rows) + 1), bounds


@kernel
def _add_terms(
    starts: np.ndarray,
    members: np.ndarray,
    number_starts: np.ndarray,
    numbers: np.ndarray,
    keys: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Hash each term's variables and numbers, and add that hash to each of its variables."""
    for term in range(len(starts) - 1):
        digest = _ODD
        for place in range(starts[term], starts[term + 1]):
            digest += mix(keys[members[place]] + _ODD)
        for place in range(number_starts[term], number_starts[term + 1]):
            digest = digest * _ODD + (numbers[place] ^ (numbers[place] >> np.uint64(32)))
        digest = mix(digest)
        for place in range(starts[term], starts[term + 1]):
            sums[members[place]] += digest
