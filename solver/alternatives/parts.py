"""Taking a change apart. Two tied solutions of a model differ in many things that are unrelated."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from solver.problems.holding import folded
from solver.problems.problem import Problem

# Variables moved in all, after which the rest of a change stays whole; about 0.2 s.
_MOST_MOVES = 10_000
# In variables. A larger part is hard to weigh, and would use up the moves.
_LARGEST_PART = 16


def parts_of_change(problem: Problem, here: np.ndarray, there: np.ndarray) -> Iterator[list[int]]:
    """Sets of variables that can take their values from `there` without the others.

    A row that is tight at both ends stays tight, since leaving it would usually cost something.
    """
    problem, moved = folded(problem), np.flatnonzero(here != there)
    rows = problem.constraints.with_clauses(problem.clauses, problem.clauses.hard)
    matrix = csr_array((rows.coefficients, rows.variables, rows.starts), (len(rows), len(here)))
    ends = np.array([matrix @ here, matrix @ there])
    is_tight = (np.minimum(ends - rows.lower, rows.upper - ends) <= rows.tolerances).all(axis=0)
    least = np.where(is_tight, ends.min(axis=0), -np.inf).clip(rows.lower) - rows.tolerances
    most = np.where(is_tight, ends.max(axis=0), np.inf).clip(None, rows.upper) + rows.tolerances
    low, high = (least - ends[0]).tolist(), (most - ends[0]).tolist()
    steps = (matrix[:, moved] * (there[moved] - here[moved].astype(float))).tocoo()
    of_row, of_variable = defaultdict(list), defaultdict(list)
    entries = steps.row.tolist(), moved[steps.col].tolist(), steps.data.tolist()
    for row, at, step in zip(*entries, strict=True):
        of_row[row].append((at, step))
        of_variable[at].append((row, step))
    sums: dict[int, float] = defaultdict(float)

    def is_off(row: int, step: float = 0) -> bool:
        return not low[row] <= sums[row] + step <= high[row]

    def harm(at: int) -> int:
        return sum(is_off(row, step) - is_off(row) for row, step in of_variable[at])

    seen, moves = set[int](), 0
    for first in moved.tolist():
        if first in seen or moves > _MOST_MOVES:
            continue
        sums.clear()
        part, waiting, menders = set[int](), list[int](), [first]
        while menders and len(part) < _LARGEST_PART:
            part.add(at := min(menders, key=harm))
            for row, step in of_variable[at]:
                sums[row] += step
                waiting.append(row)
            while waiting and not is_off(waiting[-1]):
                waiting.pop()
            if not waiting:
                seen |= part
                yield sorted(part)
                break
            way = 1 if sums[row := waiting[-1]] < low[row] else -1
            menders = [at for at, step in of_row[row] if way * step > 0 and at not in part]
        moves += len(part)
