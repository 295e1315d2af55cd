"""A quick test for a QUBO that is an independent set or a cover with penalties."""

import numpy as np

from solver.problems.problem import Problem


def is_penalised_cover(problem: Problem) -> bool:
    """Whether each product costs at least what one of its two variables could gain.

    This is in floating point, and only decides whether `as_graph` is worth its time.
    """
    # Nearly all other problems fail on their first tables.
    for tables in (next(problem.tables.blocks(), problem.tables), problem.tables):
        _, linear, first, second, weights = tables.quadratic(problem.size)
        penalties = -problem.sign * weights
        if not len(penalties) or (penalties <= 0).any():
            return False
    gains = problem.sign * linear
    loads = np.bincount(first, penalties, problem.size) + np.bincount(
        second, penalties, problem.size
    )
    return any(
        (np.minimum(side[first], side[second]) <= penalties * (1 + 1e-9)).all()
        for side in (gains, loads - gains)
    )
