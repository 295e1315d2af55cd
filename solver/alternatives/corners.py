"""The other optimal corners of a linear program, which has no discrete choices to list."""

import math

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


def find_corners(pool: Pool, should_stop: ShouldStop) -> None:
    """Keep to the optimal face, by complementary slackness, and push in random directions."""
    program = LinearProgram.of(folded(pool.problem))
    simplex, size = loaded(program.job(IN_STEPS), relaxed=True), len(program.prices)

    def solved() -> bool:
        was_stopped = any(should_stop() for _ in pivots_to_the_end(simplex))
        return not was_stopped and simplex.getModelStatus() == highspy.HighsModelStatus.kOptimal

    if not solved():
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
            is_single &= (is_bounded := solved())
            is_new = is_bounded and pool.add(np.array(simplex.getSolution().col_value))
            fruitless = 0 if is_new else fruitless + 1
        # A face that has no width in a random direction is a point.
        if is_single and len(pool.listed) == 1:
            pool.lower_ceiling(-math.inf, rests_on_highs=True)
            return
