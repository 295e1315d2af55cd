"""The LP over odd cycles. It is solved in floating point, and trusted for nothing."""

import math
from collections.abc import Generator

import highspy
import numpy as np

from solver.problems.rows import starts_of
from solver.proofs.simplex import new_simplex, pivots_to_the_end
from solver.proofs.steps import Step
from solver.search import costs

# A row is dropped once it has been slack in this many solves in a row, which keeps the LP small.
_IDLE_ROUNDS = 5
_EPSILON = np.finfo(float).eps


class CycleLP:
    """Maximises `costs · crossing`, keeping its basis from one solve to the next.

    A row is a cycle, listed as 2 * edge + (1 if the edge is in its odd set F). It says that
    Σ_F crossing − Σ_others crossing ≤ |F| − 1.
    """

    def __init__(self, edges: int) -> None:
        self.columns = np.arange(edges, dtype=np.int32)
        self.costs, self.lower, self.upper = np.zeros(edges), np.zeros(edges), np.ones(edges)
        self.entries = np.zeros(0, np.int32)
        self.lengths, self.idle = np.zeros((2, 0), np.int64)
        self.limits, self.duals = np.zeros((2, 0))
        self.highs = new_simplex(edges)

    def set_costs(self, weights: np.ndarray) -> None:
        self.costs = weights
        self.highs.changeColsCost(len(weights), self.columns, -weights)

    def fix(self, fixed: dict[int, int]) -> None:
        self.lower[:], self.upper[:] = 0, 1
        self.lower[list(fixed)] = self.upper[list(fixed)] = list(fixed.values())
        self.highs.changeColsBounds(len(self.columns), self.columns, self.lower, self.upper)

    def solve(self) -> Generator[Step, None, np.ndarray]:
        """Yield between batches of pivots, and return the optimal crossings."""
        for pivots in pivots_to_the_end(self.highs):
            yield Step(costs.PIVOT_ROW * pivots * len(self.limits))
        if self.highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise FloatingPointError("the LP lost precision")
        solution = self.highs.getSolution()
        self.duals = np.maximum(0, -np.array(solution.row_dual))
        self.idle = np.where(self.limits - solution.row_value > 1e-3, self.idle + 1, 0)
        return np.array(solution.col_value)

    def gain_bound(self, crossed: np.ndarray) -> float:
        """The most that any cut within the fixings gains over the cut `crossed`.

        Weak duality holds for any duals, and all rounding is allowed for: a safe bound, after
        Neumaier and Shcherbina.
        """
        edges, signs = self.entries >> 1, 2.0 * (self.entries & 1) - 1
        rows = np.repeat(np.arange(len(self.limits)), self.lengths)
        size = len(self.columns)
        slacks = self.limits - np.bincount(rows, signs * crossed[edges], len(self.limits))
        reduced = self.costs - np.bincount(edges, signs * self.duals[rows], size)
        moves = np.maximum(reduced * (self.lower - crossed), reduced * (self.upper - crossed))
        terms = np.append(self.duals * slacks, moves)
        magnitudes = np.abs(self.costs) + np.bincount(edges, self.duals[rows], size)
        roundings = (np.bincount(edges, minlength=size) + 4) @ magnitudes + np.abs(terms).sum()
        return math.fsum(terms.tolist()) + 2 * float(_EPSILON * roundings)

    def drop_idle_rows(self) -> None:
        kept = self.idle < _IDLE_ROUNDS
        self.highs.deleteRows(int((~kept).sum()), np.flatnonzero(~kept).astype(np.int32))
        self.entries = self.entries[np.repeat(kept, self.lengths)]
        self.lengths, self.limits, self.idle = (
            self.lengths[kept],
            self.limits[kept],
            self.idle[kept],
        )

    def add(self, cycles: list[np.ndarray]) -> None:
        lengths, entries = [len(cycle) for cycle in cycles], np.concatenate(cycles)
        starts = starts_of(lengths)[:-1]
        limits = np.add.reduceat(entries & 1, starts) - 1.0
        signs = 2.0 * (entries & 1) - 1
        lower = np.full(len(cycles), -np.inf)
        self.highs.addRows(len(cycles), lower, limits, len(signs), starts, entries >> 1, signs)
        self.entries = np.append(self.entries, entries)
        self.lengths = np.append(self.lengths, lengths)
        self.limits = np.append(self.limits, limits)
        self.idle = np.append(self.idle, np.zeros(len(cycles), np.int64))
