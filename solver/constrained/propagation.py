"""Exact reductions of a formula: unit propagation, and pure literals."""

from typing import NamedTuple

import numpy as np

from solver.constrained.formula import Formula
from solver.constrained.grouping import grouped
from solver.constrained.literals import ClauseList, Inequalities, holding
from solver.problems.rows import starts_of
from solver.runtime.kernel import inline, kernel

OPEN = 2


class _Propagation(NamedTuple):
    # Per row: the hard ones, and then the soft clauses.
    starts: np.ndarray
    literals: np.ndarray
    coefficients: np.ndarray
    slacks: np.ndarray
    # By how much the row would be broken if all its open literals held; at 0 it is settled.
    excesses: np.ndarray
    # Its first term that may still fit.
    cursors: np.ndarray
    # Per literal: its places, and how many prices and unsettled rows count against it.
    place_starts: np.ndarray
    places: np.ndarray
    owners: np.ndarray
    objections: np.ndarray
    values: np.ndarray
    # The literals made true so far; the last entry counts them.
    trail: np.ndarray


def forced_values(formula: Formula) -> np.ndarray | None:
    """Values that some optimum has, with `OPEN` elsewhere; None if nothing can be valid."""
    hard = formula.requirements()
    terms, coefficients, limits = Inequalities.joined(hard, Inequalities.of_clauses(formula.soft))
    place_starts, places = grouped(terms.literals, 2 * formula.size)
    state = _Propagation(
        *terms,
        coefficients,
        limits.copy(),
        terms.sums(coefficients) - limits,
        terms.starts[:-1].copy(),
        place_starts,
        places,
        terms.owners,
        np.diff(place_starts) + (formula.prices > 0),
        np.full(formula.size, OPEN, np.uint8),
        np.zeros(formula.size + 1, np.int32),
    )
    return state.values if _propagate(state, len(hard.limits)) else None


def restricted(formula: Formula, values: np.ndarray) -> Formula:
    """What remains to decide, over the open variables in their order."""
    is_open = values == OPEN
    renumbered = (np.cumsum(np.repeat(is_open, 2)) - 1).astype(np.int32)

    def remainder(clauses: ClauseList) -> tuple[ClauseList, np.ndarray]:
        kept = is_open[clauses.literals >> 1]
        return ClauseList(starts_of(clauses.sums(kept)), renumbered[clauses.literals[kept]]), kept

    terms, coefficients, limits = formula.requirements()
    limits = limits - terms.sums(coefficients * holding(terms.literals, values))
    terms, kept = remainder(terms)
    weights = formula.weights * formula.soft.broken(values)
    rows = Inequalities(terms, coefficients[kept], limits)
    return Formula.of(formula.prices[is_open.repeat(2)], remainder(formula.soft)[0], weights, rows)


@kernel
def _propagate(state: _Propagation, hard_rows: int) -> bool:
    for row in range(hard_rows):
        if not _exclude_misfits(state, row):
            return False
    for literal in range(len(state.objections)):
        if not state.objections[literal]:
            _assign(state, literal)
    done = 0
    while done < state.trail[-1]:
        literal = state.trail[done]
        done += 1
        for index in range(state.place_starts[literal], state.place_starts[literal + 1]):
            row = state.owners[state.places[index]]
            state.slacks[row] -= state.coefficients[state.places[index]]
            if row < hard_rows and not _exclude_misfits(state, row):
                return False
        for index in range(state.place_starts[literal ^ 1], state.place_starts[(literal ^ 1) + 1]):
            _relieve(
                state, state.owners[state.places[index]], state.coefficients[state.places[index]]
            )
    return True


@inline
def _assign(state: _Propagation, literal: int) -> None:
    if state.values[literal >> 1] == OPEN:
        state.values[literal >> 1] = literal & 1
        state.trail[state.trail[-1]] = literal
        state.trail[-1] += 1


@inline
def _exclude_misfits(state: _Propagation, row: int) -> bool:
    """Make false the literals that exceed a row's slack, and say whether the row can hold."""
    place = state.cursors[row]
    while place < state.starts[row + 1] and state.coefficients[place] > state.slacks[row]:
        _assign(state, state.literals[place] ^ 1)
        place += 1
    state.cursors[row] = place
    return bool(state.slacks[row] >= 0)


@inline
def _relieve(state: _Propagation, row: int, coefficient: int) -> None:
    """Once a row is settled, a literal that nothing else counts against is pure."""
    if 0 < state.excesses[row] <= coefficient:
        for place in range(state.starts[row], state.starts[row + 1]):
            state.objections[state.literals[place]] -= 1
            if not state.objections[state.literals[place]]:
                _assign(state, state.literals[place])
    state.excesses[row] -= coefficient
