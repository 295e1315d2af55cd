"""Tabu search under linear constraints, whose weights rise while they stay broken.

From a valid solution it makes the best flip, whatever that breaks, and then mends one broken row
at a time as in feasibility jump. On a row that counts, the two flips make a swap.
"""

from typing import NamedTuple

import numpy as np

from solver.constrained.assignment import (
    HARD,
    SOFT,
    TIME,
    WORK,
    Assignment,
    flip,
    keep_if_best,
    raise_hard_weights,
    score,
)
from solver.constrained.bounds import Bounds
from solver.constrained.grouping import grouped
from solver.constrained.literals import holding
from solver.constrained.walker import Walker
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below
from solver.search.scheduler import Steps

METHOD = "constraint weighting"
# The variables that a flip is the best of, which bounds its cost in a long row.
_SAMPLES = 200
# The most flips for which a flipped variable is tabu: enough to keep a repair from undoing a move.
_MOST_TENURE = 12
# The factor on the objective's emphasis at each valid solution, which presses on to better ones.
_GROWTH = 1.001
# In mean soft weights. No row's weight keeps up with more, so the walk restarts there.
_MOST_EMPHASIS = 1e6
# After this share of its budget, a step ends on the next valid solution, for the run to remember.
_LEAST_STEP = 0.8


class _Loads(NamedTuple):
    # Per row. Its violation counts in mean coefficients, by `scales`.
    starts: np.ndarray
    literals: np.ndarray
    excesses: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    # The broken rows, of which the last entry is the count, and each row's place among them.
    broken: np.ndarray
    places: np.ndarray
    # Per variable: its rows, and what its being 1 adds to each.
    column_starts: np.ndarray
    column_rows: np.ndarray
    column_slopes: np.ndarray


def weigh_constraints(bounds: Bounds) -> Steps:
    walker = Walker(bounds, METHOD)
    terms, coefficients, limits = bounds.formula.rows
    column_starts, entries = grouped(terms.literals >> 1, bounds.formula.size)
    slopes = (coefficients * (2 * (terms.literals & 1) - 1))[entries]
    scales = terms.lengths / terms.sums(coefficients)
    while True:
        yield walker.restart(emphasis=1)
        state = walker.state
        excesses = terms.sums(coefficients * holding(terms.literals, state.bits)) - limits
        is_broken = excesses > 0
        broken = np.append(np.argsort(~is_broken, kind="stable"), is_broken.sum())
        loads = _Loads(
            *terms,
            excesses,
            scales,
            np.ones(terms.total),
            broken,
            np.cumsum(is_broken) - 1,
            column_starts,
            terms.owners[entries],
            slopes,
        )
        walker.count_as_broken(int(broken[-1]))
        while not walker.has_stalled and state.emphasis[0] < _MOST_EMPHASIS * walker.unit:
            _search(state, loads, walker.random, walker.unit, walker.budget)
            if not loads.broken[-1] + state.counters[HARD]:
                walker.note_visit()
            yield walker.report()


@kernel
def _search(state: Assignment, loads: _Loads, random: np.ndarray, unit: float, budget: int) -> None:
    counters = state.counters
    tenure = min(_MOST_TENURE, 2 + len(state.bits) // 8)
    while counters[WORK] < budget:
        recent = max(0, counters[TIME] - 1 - random_below(random, tenure))
        rows, clauses = loads.broken[-1], counters[HARD]
        pick = random_below(random, rows + clauses)
        if pick < rows:
            row = loads.broken[pick]
            literals, helping = loads.literals[loads.starts[row] : loads.starts[row + 1]], 0
        elif clauses:
            clause = state.broken[pick - rows]
            literals, helping = state.literals[state.starts[clause] : state.starts[clause + 1]], 1
        else:
            literals, helping = state.literals[:0], 0
        variable, gain = _best_flip(state, loads, random, literals, helping, recent)
        if gain <= 0 and rows + clauses:
            raise_hard_weights(state)
            for row in loads.broken[:rows]:
                loads.weights[row] += 1
            counters[WORK] += rows
        elif not rows + clauses and counters[SOFT]:
            state.emphasis[0] = min(state.emphasis[0] * _GROWTH + unit / 16, _MOST_EMPHASIS * unit)
        _shift_loads(loads, variable, 1 - 2 * np.int64(state.bits[variable]))
        flip(state, variable)
        keep_if_best(state, variable, loads.broken[-1])
        if counters[WORK] > _LEAST_STEP * budget and not loads.broken[-1] + counters[HARD]:
            break


@inline
def _best_flip(
    state: Assignment,
    loads: _Loads,
    random: np.ndarray,
    literals: np.ndarray,
    helping: int,
    recent: int,
) -> tuple[int, float]:
    """Among the literals that are true (or false, if `helping`); among all variables if none."""
    count = len(literals) or len(state.bits)
    at = random_below(random, count)
    best, best_rank, seen = -1, (False, -np.inf, 0), 0
    for _ in range(count):
        at = at + 1 if at + 1 < count else 0
        variable = literals[at] >> 1 if len(literals) else at
        state.counters[WORK] += 1
        if len(literals) and state.bits[variable] ^ literals[at] & 1 != helping:
            continue
        gain = score(state, variable) + _row_gain(state, loads, variable)
        rank = (state.flipped_at[variable] <= recent, gain, -state.flipped_at[variable])
        if best < 0 or rank > best_rank:
            best, best_rank = variable, rank
        seen += 1
        if seen == _SAMPLES:
            break
    return best, best_rank[1]


@inline
def _row_gain(state: Assignment, loads: _Loads, variable: int) -> float:
    direction, gain = 1 - 2 * np.int64(state.bits[variable]), 0.0
    first, end = loads.column_starts[variable], loads.column_starts[variable + 1]
    for entry in range(np.uint64(first), np.uint64(end)):
        row = np.uint32(loads.column_rows[entry])
        after = loads.excesses[row] + direction * loads.column_slopes[entry]
        gain += (
            loads.weights[row] * loads.scales[row] * (max(0, loads.excesses[row]) - max(0, after))
        )
    state.counters[WORK] += 2 + end - first
    return gain


@inline
def _shift_loads(loads: _Loads, variable: int, direction: np.int64) -> None:
    broken = loads.broken
    for entry in range(loads.column_starts[variable], loads.column_starts[variable + 1]):
        row = loads.column_rows[entry]
        was_broken = loads.excesses[row] > 0
        loads.excesses[row] += direction * loads.column_slopes[entry]
        if loads.excesses[row] > 0 and not was_broken:
            broken[broken[-1]], loads.places[row] = row, broken[-1]
            broken[-1] += 1
        elif was_broken and loads.excesses[row] <= 0:
            broken[-1] -= 1
            last = broken[broken[-1]]
            broken[loads.places[row]], loads.places[last] = last, loads.places[row]
