"""HiGHS's simplex method in short steps, keeping its basis from one solve to the next."""

from collections.abc import Iterator

import highspy
import numpy as np

# A few milliseconds, so that limits stay prompt.
PIVOTS_A_STEP = 200
IN_STEPS = {"presolve": "off", "solver": "simplex", "simplex_iteration_limit": PIVOTS_A_STEP}


def new_simplex(columns: int) -> highspy.Highs:
    """An LP with no rows yet, whose columns lie between 0 and 1."""
    highs = highspy.Highs()
    for name, value in ({"output_flag": False} | IN_STEPS).items():
        highs.setOptionValue(name, value)
    highs.addVars(columns, np.zeros(columns), np.ones(columns))
    return highs


def pivots_to_the_end(highs: highspy.Highs) -> Iterator[int]:
    """Solve, and yield the pivots of each step."""
    status = highspy.HighsModelStatus.kIterationLimit
    while status == highspy.HighsModelStatus.kIterationLimit:
        highs.run()
        status = highs.getModelStatus()
        # After a solve that failed, the count is whatever was in memory.
        answer, pivots = highs.getInfoValue("simplex_iteration_count")
        yield max(0, pivots) if answer == highspy.HighsStatus.kOk else 0
