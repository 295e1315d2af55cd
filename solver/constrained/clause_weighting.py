"""Local search for MaxSAT that raises the weights of whatever stays broken at a local optimum.

The objective counts as one more constraint, "cost less than the best", whose weight is the
emphasis on all soft clauses (after Zheng et al.'s SPB-MaxSAT).
"""

from typing import NamedTuple

import numpy as np

from solver.constrained.assignment import (
    CANDIDATES,
    HARD,
    SOFT,
    WORK,
    Assignment,
    credit,
    flip,
    keep_if_best,
    raise_hard_weights,
    reweigh,
    score,
)
from solver.constrained.bounds import Bounds
from solver.constrained.walker import Walker
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, random_unit
from solver.search.scheduler import Steps

METHOD = "clause weighting"
# The improving variables that a flip is the best of; looking at all would cost more than it gains.
_SAMPLES = 30


class _Style(NamedTuple):
    # The emphasis, in mean soft weights: at first, its rise at each valid local optimum by a
    # factor and a sum, and where it and all raised weights are halved.
    emphasis: float
    growth: float
    rise: float
    most_emphasis: float
    # The chance that a broken clause is mended by any variable, and not by its best.
    noise: float
    # What a broken soft clause gains there, and at most, as shares of its own weight.
    soft_rise: float = 0.0
    most_soft_rise: float = 0.0


# The first of each pair keeps near valid solutions, and the second roams. Neither is always better.
_WITH_HARD_CLAUSES = _Style(1.0, 1.001, 1.0, 1e6, 0.02), _Style(10.0, 1.0003, 0.1, 300.0, 0.3)
_WITHOUT_HARD_CLAUSES = (
    _Style(1.0, 1.002, 0.0, 2.0, 0.05, 0.003, 0.4),
    _Style(1.0, 1.007, 0.0, 2.0, 0.1, 0.03, 0.3),
)


def roam(bounds: Bounds) -> Steps:
    return weigh_clauses(bounds, roams=True)


def weigh_clauses(bounds: Bounds, roams: bool = False) -> Steps:
    walker = Walker(bounds, METHOD)
    style = (_WITH_HARD_CLAUSES if walker.state.hard_count else _WITHOUT_HARD_CLAUSES)[roams]
    style = style._replace(
        rise=style.rise * walker.unit, most_emphasis=style.most_emphasis * walker.unit
    )
    while True:
        yield walker.restart(style.emphasis)
        while not walker.has_stalled:
            _walk(walker.state, walker.base_weights, style, walker.random, walker.budget)
            yield walker.report()


@kernel
def _walk(
    state: Assignment, base_weights: np.ndarray, style: _Style, random: np.ndarray, budget: int
) -> None:
    counters = state.counters
    while counters[WORK] < budget and counters[HARD] + counters[SOFT]:
        variable = _best_candidate(state, random)
        if variable < 0:
            kind = SOFT if counters[HARD] == 0 else HARD
            if kind == HARD:
                raise_hard_weights(state)
            else:
                _raise_objective(state, base_weights, style)
            clause = state.broken[kind * state.hard_count + random_below(random, counters[kind])]
            literals = state.literals[state.starts[clause] : state.starts[clause + 1]]
            if random_unit(random) < style.noise:
                variable = literals[random_below(random, len(literals))] >> 1
            else:
                variable = _best_of(state, literals)
        flip(state, variable)
        keep_if_best(state, variable, 0)


@inline
def _raise_objective(state: Assignment, base_weights: np.ndarray, style: _Style) -> None:
    state.emphasis[0] = state.emphasis[0] * style.growth + style.rise
    if state.emphasis[0] > style.most_emphasis:
        state.emphasis[0] /= 2
        for clause in range(len(base_weights)):
            if state.weights[clause] > base_weights[clause]:
                reweigh(state, clause, (state.weights[clause] + base_weights[clause]) // 2)
        state.counters[WORK] += len(base_weights) // 2
    for clause in state.broken[state.hard_count : state.hard_count + state.counters[SOFT]]:
        rise = 0
        if style.soft_rise and state.weights[clause] < base_weights[clause] * (
            1 + style.most_soft_rise
        ):
            rise = int(base_weights[clause] * style.soft_rise)
            state.weights[clause] += rise
        credit(state, clause, rise)


@inline
def _is_older(state: Assignment, variable: int, other: int) -> bool:
    return bool(state.flipped_at[variable] < state.flipped_at[other])


@inline
def _best_candidate(state: Assignment, random: np.ndarray) -> int:
    """The best of a sample of the variables worth flipping, or -1 if there is none."""
    counters, best, best_gain, seen = state.counters, -1, 0.0, 0
    while seen < min(_SAMPLES, counters[CANDIDATES]):
        at = random_below(random, counters[CANDIDATES]) if counters[CANDIDATES] > _SAMPLES else seen
        variable = state.candidates[at]
        gain = score(state, variable)
        counters[WORK] += 2
        if gain <= 0:
            counters[CANDIDATES] -= 1
            state.candidates[at] = state.candidates[counters[CANDIDATES]]
            state.is_candidate[variable] = False
            continue
        seen += 1
        if gain > best_gain or (gain == best_gain and _is_older(state, variable, best)):
            best, best_gain = variable, gain
    return best


@inline
def _best_of(state: Assignment, literals: np.ndarray) -> int:
    best, best_gain = -1, -np.inf
    for literal in literals:
        gain = score(state, literal >> 1)
        if gain > best_gain or (gain == best_gain and _is_older(state, literal >> 1, best)):
            best, best_gain = literal >> 1, gain
    state.counters[WORK] += len(literals)
    return best
