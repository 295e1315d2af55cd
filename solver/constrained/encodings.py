"""Linear inequalities as clauses, in signed literals."""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from solver.constrained.literals import Inequalities, holding, signed

# In place of a node's variable.
_ALWAYS, _NEVER = -1, -2
# The limits from the first to the second all give one node.
_Node = tuple[float, float, int]


class Encoding(NamedTuple):
    clauses: list[list[int]]
    # The last variable used.
    top: int


def decision_diagram(
    terms: list[tuple[int, int]], limit: int, top: int, most_nodes: int
) -> Encoding | None:
    """Σ coefficient · literal ≤ limit by its reduced BDD, built with intervals (Abío et al.).

    New variables follow `top`. The result is None if it needs more than `most_nodes` of them.
    """
    rests = [*accumulate((coefficient for coefficient, _ in reversed(terms)), initial=0)][::-1]
    levels: list[list[_Node]] = [
        [(-math.inf, -1, _NEVER), (rest, math.inf, _ALWAYS)] for rest in rests
    ]

    def known(level: int, room: int) -> _Node | None:
        node = levels[level][bisect_right(levels[level], (room, math.inf, math.inf)) - 1]
        return node if room <= node[1] else None

    clauses, pending, last = [], [(0, limit)], top + most_nodes
    while pending:
        level, room = pending[-1]
        coefficient, literal = terms[level]
        if (without := known(level + 1, room)) is None:
            pending.append((level + 1, room))
        elif (taken := known(level + 1, room - coefficient)) is None:
            pending.append((level + 1, room - coefficient))
        elif top >= last:
            return None
        else:
            pending.pop()
            top += 1
            low, high = (
                max(without[0], taken[0] + coefficient),
                min(without[1], taken[1] + coefficient),
            )
            levels[level].insert(bisect_right(levels[level], (low,)), (low, high, top))
            if without[2] != _ALWAYS:
                clauses.append([-top, without[2]])
            clauses.append([-top, -literal] + ([] if taken[2] == _NEVER else [taken[2]]))
    return Encoding([*clauses, [top]], top)


def violated_cover(rows: Inequalities, row: int, bits: np.ndarray) -> list[int]:
    """A clause against the fewest literals that are enough to break a row, as `bits` does."""
    span = slice(*rows.terms.starts[row : row + 2])
    literals = rows.terms.literals[span]
    holds = holding(literals, bits)
    fitting = np.searchsorted(np.cumsum(rows.coefficients[span][holds]), rows.limits[row], "right")
    return list(signed(literals[holds][: fitting + 1] ^ 1).tolist())
