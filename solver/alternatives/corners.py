"""The reals of alternatives: the best for each one's choices, or an LP's other optimal corners."""

import math
from functools import cached_property

import highspy
import numpy as np

from solver.alternatives.nearby import ShouldStop
from solver.alternatives.pool import Pool
from solver.constrained.highs_server import loaded
from solver.linear.program import LinearProgram
from solver.problems.holding import folded
from solver.proofs.simplex import IN_STEPS, pivots_to_the_end

# A smaller reduced cost or dual value, beside the largest price, is rounding.
_LEAST_PRICE = 1e-9
# Directions in a row that may lead to known corners before the search ends.
_MOST_FRUITLESS = 20


class Amounts:
    """A search leaves reals that are merely valid, which would undervalue their choices."""

    def __init__(self, pool: Pool, should_stop: ShouldStop) -> None:
        self._pool, self._should_stop = pool, should_stop

    @cached_property
    def _loaded(self) -> tuple[LinearProgram, highspy.Highs]:
        program = LinearProgram.of(folded(self._pool.problem))
        return program, loaded(program.job(IN_STEPS), relaxed=True)

    def settle(self) -> bool:
        """Whether every listed solution now has its best reals."""
        pool, is_sure = self._pool, True
        for _, solution in () if pool.is_discrete.all() else pool.listed:
            if (key := pool.key(solution)) not in pool.settled:
                program, simplex = self._loaded
                places = np.flatnonzero(program.domains.is_integer).astype(np.int32)
                choices = program.lifted(solution)[places]
                simplex.changeColsBounds(len(places), places, choices, choices)
                if self._should_stop() or not _solved(simplex, self._should_stop):
                    is_sure = False
                    continue
                point = np.array(simplex.getSolution().col_value)
                point[places] = choices
                pool.add(program.domains.nearest(point), settles=True)
                pool.settled.add(key)
        return is_sure


def _solved(simplex: highspy.Highs, should_stop: ShouldStop) -> bool:
    was_stopped = any(should_stop() for _ in pivots_to_the_end(simplex))
    return not was_stopped and simplex.getModelStatus() == highspy.HighsModelStatus.kOptimal


def find_corners(pool: Pool, should_stop: ShouldStop) -> None:
    """Keep to the optimal face, by complementary slackness, and push in random directions."""
    program = LinearProgram.of(folded(pool.problem))
    simplex, size = loaded(program.job(IN_STEPS), relaxed=True), len(program.prices)
    if not _solved(simplex, should_stop):
        return
    optimum, least = simplex.getSolution(), _LEAST_PRICE * np.abs(program.prices).max()
    first, sums = np.array(optimum.col_value), np.array(optimum.row_value)
    for at in np.flatnonzero(np.abs(optimum.col_dual) > least).tolist():
        simplex.changeColBounds(at, first[at], first[at])
    for at in np.flatnonzero(np.abs(optimum.row_dual) > least).tolist():
        simplex.changeRowBounds(at, sums[at], sums[at])
    pool.add(first)
    random, fruitless, is_single = np.random.default_rng(0), 0, True
    while len(pool.listed) < pool.count and fruitless < _MOST_FRUITLESS and not should_stop():
        direction = random.normal(size=size)
        for prices in (direction, -direction):
            simplex.changeColsCost(size, np.arange(size, dtype=np.int32), prices)
            is_single &= (is_bounded := _solved(simplex, should_stop))
            is_new = is_bounded and pool.add(np.array(simplex.getSolution().col_value))
            fruitless = 0 if is_new else fruitless + 1
        # A face that has no width in a random direction is a point.
        if is_single and len(pool.listed) == 1:
            pool.lower_ceiling(-math.inf, rests_on_highs=True)
            return
