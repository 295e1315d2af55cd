"""An assignment to a formula's clauses that knows what each flip would mend and break."""

from typing import NamedTuple

import numpy as np

from solver.constrained.formula import Formula
from solver.constrained.grouping import grouped
from solver.constrained.literals import ClauseList
from solver.runtime.kernel import inline, inner, kernel

# An unsigned index spares numba the test for a negative one.
Index = int | np.uint32

HARD, SOFT = 0, 1
# Columns of `records`: how many literals hold, their variables XORed, and the place in `broken`.
_COUNT, _HOLDERS, _PLACE = range(3)
# Places in `counters`, after the numbers of broken hard and soft clauses.
COST, BEST_BROKEN, BEST_COST, CANDIDATES, MOVED, TIME, WORK = range(2, 9)
_COST_BITS = 60


class Assignment(NamedTuple):
    # Per clause: the hard ones, and then the soft ones, among which are the prices.
    hard_count: int
    starts: np.ndarray
    literals: np.ndarray
    costs: np.ndarray
    # The search's own weights; whole, so that their sums do not drift.
    weights: np.ndarray
    records: np.ndarray
    # The broken hard clauses from place 0, and the soft ones from place `hard_count`.
    broken: np.ndarray
    # Per literal.
    occurrence_starts: np.ndarray
    occurrences: np.ndarray
    # Per variable. A score is the weight that a flip would mend, less what it would break, for
    # hard and soft clauses apart.
    bits: np.ndarray
    scores: np.ndarray
    flipped_at: np.ndarray
    # Those whose scores have risen, which include all that are worth flipping.
    candidates: np.ndarray
    is_candidate: np.ndarray
    # The best assignment, and the variables that have moved since.
    best: np.ndarray
    moved: np.ndarray
    has_moved: np.ndarray
    counters: np.ndarray
    # What one unit of soft weight counts for beside a unit of hard weight.
    emphasis: np.ndarray


def assignment_of(formula: Formula) -> Assignment:
    size, priced = formula.size, np.flatnonzero(formula.prices)
    clauses = ClauseList.joined(formula.hard, formula.soft, ClauseList.uniform(priced[:, None] ^ 1))
    costs = np.append(formula.weights, formula.prices[priced])
    if excess := max(0, int(costs.sum()).bit_length() - _COST_BITS):
        costs = (costs >> excess) + 1
    occurrence_starts, places = grouped(clauses.literals, 2 * size)
    return Assignment(
        formula.hard.total,
        *clauses,
        np.append(np.zeros(formula.hard.total, np.int64), costs.astype(np.int64)),
        np.ones(clauses.total, np.int64),
        np.zeros((clauses.total, 3), np.int32),
        np.zeros(clauses.total, np.int32),
        occurrence_starts,
        clauses.owners[places].astype(np.uint32),
        np.zeros(size, np.uint8),
        np.zeros((size, 2), np.int64),
        np.zeros(size, np.int64),
        np.zeros(size, np.int32),
        np.zeros(size, np.bool_),
        np.zeros(size, np.uint8),
        np.zeros(size, np.int32),
        np.zeros(size, np.bool_),
        np.zeros(9, np.int64),
        np.zeros(1),
    )


@kernel
def place(state: Assignment) -> None:
    """Make everything agree with `bits`, which becomes the best, and with the weights."""
    state.counters[:TIME] = 0
    for variable in range(len(state.bits)):
        state.scores[variable, HARD] = state.scores[variable, SOFT] = 0
        state.is_candidate[variable] = state.has_moved[variable] = False
        state.best[variable] = state.bits[variable]
    for clause in range(len(state.costs)):
        count = holders = 0
        for literal in state.literals[state.starts[clause] : state.starts[clause + 1]]:
            holds = state.bits[literal >> 1] == literal & 1
            count += holds
            holders ^= (literal >> 1) * holds
        state.records[clause, _COUNT], state.records[clause, _HOLDERS] = count, holders
        if count == 0:
            _break(state, clause)
        elif count == 1:
            state.scores[holders, _kind(state, clause)] -= state.weights[clause]
    state.counters[BEST_BROKEN], state.counters[BEST_COST] = (
        state.counters[HARD],
        state.counters[COST],
    )


@inline
def _kind(state: Assignment, clause: int) -> np.uint32:
    return np.uint32(clause >= state.hard_count)


@inline
def score(state: Assignment, variable: Index) -> float:
    scores = state.scores[np.uint32(variable)]
    return float(scores[HARD] + state.emphasis[0] * scores[SOFT])


@inline
def nominate(state: Assignment, variable: Index) -> None:
    if score(state, variable) > 0 and not state.is_candidate[np.uint32(variable)]:
        state.is_candidate[variable], state.candidates[state.counters[CANDIDATES]] = True, variable
        state.counters[CANDIDATES] += 1


@inline
def credit(state: Assignment, clause: int, weight: int) -> None:
    """Add to the score of each of a clause's variables."""
    first, end = np.uint64(state.starts[clause]), np.uint64(state.starts[clause + 1])
    for entry in range(first, end):
        variable = np.uint32(state.literals[entry] >> 1)
        state.scores[variable, _kind(state, clause)] += weight
        if weight >= 0:
            nominate(state, variable)
    state.counters[WORK] += 4 + state.starts[clause + 1] - state.starts[clause]


@inline
def raise_hard_weights(state: Assignment) -> None:
    for clause in state.broken[: state.counters[HARD]]:
        state.weights[clause] += 1
        credit(state, clause, 1)


@inline
def reweigh(state: Assignment, clause: int, weight: int) -> None:
    change, state.weights[clause] = weight - state.weights[clause], weight
    if state.records[clause, _COUNT] == 0:
        credit(state, clause, change)
    elif state.records[clause, _COUNT] == 1:
        state.scores[state.records[clause, _HOLDERS], _kind(state, clause)] -= change
        nominate(state, state.records[clause, _HOLDERS])


@inline
def _break(state: Assignment, clause: int) -> None:
    kind = _kind(state, clause)
    at = state.counters[kind] + kind * state.hard_count
    state.broken[at], state.records[clause, _PLACE] = clause, at
    state.counters[kind] += 1
    state.counters[COST] += state.costs[clause]
    credit(state, clause, state.weights[clause])


@inline
def _mend(state: Assignment, clause: int) -> None:
    kind = _kind(state, clause)
    state.counters[kind] -= 1
    last = state.broken[state.counters[kind] + kind * state.hard_count]
    state.records[last, _PLACE] = state.records[clause, _PLACE]
    state.broken[state.records[clause, _PLACE]] = last
    state.counters[COST] -= state.costs[clause]
    credit(state, clause, -state.weights[clause])


@inner
def flip(state: Assignment, variable: int) -> None:
    records, starts, counters = state.records, state.occurrence_starts, state.counters
    hard_score, soft_score = state.scores[variable, HARD], state.scores[variable, SOFT]
    state.bits[variable] ^= 1
    literal = 2 * variable + state.bits[variable]
    for clause in state.occurrences[starts[literal] : starts[literal + 1]]:
        count, holder = records[clause, _COUNT], np.uint32(records[clause, _HOLDERS])
        records[clause, _COUNT], records[clause, _HOLDERS] = count + 1, holder ^ variable
        if count == 0:
            _mend(state, clause)
        elif count == 1:
            state.scores[holder, _kind(state, clause)] += state.weights[clause]
            nominate(state, holder)
    for clause in state.occurrences[starts[literal ^ 1] : starts[(literal ^ 1) + 1]]:
        count, holder = records[clause, _COUNT] - 1, np.uint32(records[clause, _HOLDERS] ^ variable)
        records[clause, _COUNT], records[clause, _HOLDERS] = count, holder
        if count == 0:
            _break(state, clause)
        elif count == 1:
            state.scores[holder, _kind(state, clause)] -= state.weights[clause]
    state.scores[variable, HARD], state.scores[variable, SOFT] = -hard_score, -soft_score
    nominate(state, variable)
    counters[TIME] += 1
    counters[WORK] += 8 + 2 * (starts[2 * variable + 2] - starts[2 * variable])
    state.flipped_at[variable] = counters[TIME]


@inline
def keep_if_best(state: Assignment, variable: int, broken_rows: int) -> None:
    """To follow each flip."""
    counters = state.counters
    if not state.has_moved[variable]:
        state.has_moved[variable], state.moved[counters[MOVED]] = True, variable
        counters[MOVED] += 1
    if (counters[HARD] + broken_rows, counters[COST]) < (
        counters[BEST_BROKEN],
        counters[BEST_COST],
    ):
        counters[BEST_BROKEN], counters[BEST_COST] = counters[HARD] + broken_rows, counters[COST]
        for moved in state.moved[: counters[MOVED]]:
            state.best[moved], state.has_moved[moved] = state.bits[moved], False
        counters[MOVED] = 0
