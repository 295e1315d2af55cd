"""Confirming what HiGHS claims, by a branch and bound whose every step is checked in whole numbers.

The LP only suggests multipliers for the rows. Any that are not negative give a true bound, by weak
duality, so a wrong LP can cost time but never a proof's truth.
"""

import math
from collections.abc import Generator
from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse

from solver.constrained.bounds import Bounds
from solver.constrained.mip import Program
from solver.proofs.simplex import new_simplex, pivots_to_the_end
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "checked branching"
# Multipliers are scaled so that all the sums of a bound together stay below this, within int64.
_ROOM = 2.0**61
# A value that is this near to 0 or 1 counts as whole.
_WHOLE = 1e-6


class _Bound(NamedTuple):
    """A valid solution within a node's fixings costs at least `least / scale`.

    It costs `|slopes[j]| / scale` more where bit j is not as the sign of its slope prefers.
    """

    least: int
    slopes: np.ndarray
    scale: int


class _Node(NamedTuple):
    # Each column's range, in which 0 to 1 is open.
    low: np.ndarray
    high: np.ndarray
    # How it came from its parent: the column, how far that moved, and the parent's bound.
    column: int = -1
    move: float = 0.0
    before: float = 0.0


def branch_with_checks(bounds: Bounds) -> Steps:
    """Depth first. For a program that is well scaled."""
    program = Program.of(bounds.formula)
    relaxation, size = _Relaxation(program), len(program.prices)
    history = _History(size)
    nodes = [_Node(np.zeros(size, np.int8), np.ones(size, np.int8))]
    while nodes:
        node = nodes.pop()
        values, bound = yield from relaxation.solve(node.low, node.high)
        if not bound:
            continue
        history.note(node, bound.least / bound.scale)
        if node.column < 0:
            bounds.lower = max(bounds.lower, -(-bound.least // bound.scale))
        if np.minimum(values, 1 - values).max(initial=0) < _WHOLE:
            bounds.offer(np.rint(values[: bounds.formula.size]), METHOD)
        nodes += _children(node, values, bound, bounds, history)
    bounds.close()


def _children(
    node: _Node, values: np.ndarray, bound: _Bound, bounds: Bounds, history: "_History"
) -> list[_Node]:
    """They hold each of the node's solutions that may beat the best; the likelier comes last."""
    low, high = node.low.copy(), node.high.copy()
    if not bounds.violations:
        room = (int(bounds.upper) - 1) * bound.scale - bound.least
        if room < 0:
            return []
        is_decided = (low < high) & (np.abs(bound.slopes) > min(room, 2**62))
        low[is_decided] = high[is_decided] = bound.slopes[is_decided] < 0
    if (low == high).all():
        bounds.offer(low[: bounds.formula.size], METHOD)
        return []
    column = int(np.where(low < high, history.promise(values), -1).argmax())
    children = []
    for bit in (0, 1) if values[column] > 0.5 else (1, 0):
        low[column] = high[column] = bit
        move, before = bit - values[column], bound.least / bound.scale
        children.append(_Node(low.copy(), high.copy(), column, move, before))
    return children


class _History:
    """Pseudo-costs: by how much moving each column down, or up, has raised the bound."""

    def __init__(self, size: int) -> None:
        self._rises, self._counts = np.zeros((2, 2, size))

    def note(self, node: _Node, bound: float) -> None:
        if abs(node.move) > _WHOLE:
            place = int(node.move > 0), node.column
            self._rises[place] += max(0.0, bound - node.before) / abs(node.move)
            self._counts[place] += 1

    def promise(self, values: np.ndarray) -> np.ndarray:
        usual = (self._rises.sum() + _WHOLE) / (self._counts.sum() + 1)
        down, up = (self._rises + usual) / (self._counts + 1)
        promise: np.ndarray = down * values * up * (1 - values)
        return promise


class _Relaxation:
    def __init__(self, program: Program) -> None:
        self._program = program
        size, rows = len(program.prices), len(program.limits)
        entries = program.coefficients, program.columns, program.starts
        self._by_column = sparse.csr_array(entries, (rows, size)).T.tocsr()
        self._magnitudes = np.abs(program.limits * 1.0) + abs(self._by_column * 1.0).sum(axis=0)
        self._every = np.arange(size, dtype=np.int32)
        self._highs = highs = new_simplex(size)
        highs.changeColsCost(size, self._every, program.prices.astype(float))
        lowest, count = np.full(rows, -np.inf), len(program.columns)
        highs.addRows(rows, lowest, program.limits, count, *entries[::-1])

    def solve(
        self, low: np.ndarray, high: np.ndarray
    ) -> Generator[float, None, tuple[np.ndarray, _Bound | None]]:
        """The LP's values, and a true bound; None if surely no solution is valid."""
        highs, program = self._highs, self._program
        highs.changeColsBounds(len(low), self._every, low, high)
        for pivots in pivots_to_the_end(highs):
            yield costs.checked_node(pivots, len(low) + len(program.columns))
        values, multipliers = (low + high) / 2, np.zeros(len(program.limits))
        status = highs.getModelStatus()
        if status == highspy.HighsModelStatus.kOptimal:
            solution = highs.getSolution()
            values, multipliers = np.clip(solution.col_value, low, high), np.abs(solution.row_dual)
        elif status == highspy.HighsModelStatus.kInfeasible:
            # Farkas's lemma: with no objective, a bound above 0 is a contradiction.
            _, has_ray, ray = highs.getDualRay()
            if has_ray and self._bound(np.abs(ray), 0 * program.prices, 0, low, high).least > 0:
                return values, None
        return values, self._bound(multipliers, program.prices, program.offset, low, high)

    def _bound(
        self,
        multipliers: np.ndarray,
        prices: np.ndarray,
        offset: int,
        low: np.ndarray,
        high: np.ndarray,
    ) -> _Bound:
        total = 1 + float(multipliers @ self._magnitudes) + float(np.abs(prices).sum())
        scale, whole = 1, np.zeros(len(multipliers), np.int64)
        if total < _ROOM:
            scale = 1 << math.floor(math.log2(_ROOM / total))
            whole = (multipliers * scale).astype(np.int64)
        slopes = prices * scale + self._by_column @ whole
        cheapest = int(slopes @ np.where(slopes < 0, high, low))
        return _Bound(offset * scale + cheapest - int(whole @ self._program.limits), slopes, scale)
