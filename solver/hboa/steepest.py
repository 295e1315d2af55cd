"""The paper's hill climber: always the best single flip, until none improves."""

import numpy as np

from solver.problems.landscape import Landscape, Position, flip, place
from solver.runtime.bits import ONE
from solver.runtime.kernel import inline, kernel

# Enough low bits to name any variable that hBOA can hold.
_VARIABLE_BITS = 2**16 - 1
# Gains drift with rounding, so that a cycle could seem to gain for ever.
_MOST_FLIPS_A_VARIABLE = 16


@kernel
def climb_steepest(
    landscape: Landscape,
    position: Position,
    columns: np.ndarray,
    first: int,
    end: int,
) -> int:
    """Climb solutions `first` up to `end` in place, and return the number of flips."""
    gain_bits = position.gains.view(np.int64)
    steps = 0
    for solution in range(first, end):
        word, lane = solution >> 6, np.uint64(solution & 63)
        for variable in range(len(gain_bits)):
            position.solution[variable] = columns[variable, word] >> lane & ONE
        place(landscape, position)
        best = _best_flip(gain_bits)
        for _ in range(_MOST_FLIPS_A_VARIABLE * len(gain_bits)):
            if not position.gains[best] > landscape.tolerance:
                break
            flip(landscape, position, best)
            columns[best, word] ^= ONE << lane
            steps += 1
            best = _best_flip(gain_bits)
    return steps


@inline
def _best_flip(gain_bits: np.ndarray) -> int:
    """Positive floats order like their bits, so one vectorised maximum finds gain and variable."""
    best = 0
    for variable in range(len(gain_bits)):
        best = max(best, gain_bits[variable] & ~_VARIABLE_BITS | variable)
    return best & _VARIABLE_BITS
