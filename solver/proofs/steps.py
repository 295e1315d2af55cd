"""How an exact method reports its progress."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np


class Step(NamedTuple):
    # Estimated from counts, so that a run repeats.
    nanoseconds: int
    # Better than all before it, if one was found.
    solution: np.ndarray | None = None
    # The last solution given is optimal.
    is_proved: bool = False


Proof = Iterator[Step]
