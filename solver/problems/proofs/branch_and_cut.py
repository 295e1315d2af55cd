"""Proving a maximum cut by the LP over odd cycles, branching where it stays fractional."""

from collections.abc import Generator, Iterator

import highspy
import numpy as np

from solver.problems.problem import starts_of
from solver.problems.proofs.forms import Cut
from solver.problems.proofs.odd_cycles import climb, rounded_cut, violated_cycles
from solver.runtime.errors import InputError

MAX_EDGES = 6_000
MAX_MEAN_DEGREE = 8
MAX_LAYER = 128
# So few edges are worth trying whatever their shape.
FEW_EDGES = 600
# Smaller weights than this share of the largest would drown in the LP's tolerances.
_LEAST_WEIGHT = 1e-9
_LARGEST_COST = 1e4
_TOLERANCE = 1e-6
_PIVOTS_A_STEP = 500
_SOURCES_A_ROUND = 300
_IDLE_ROUNDS = 5

Status = highspy.HighsModelStatus


def fits_lp(cut: Cut) -> bool:
    sizes = np.abs(cut.weights)
    return bool(0 < len(sizes) <= 2 * MAX_EDGES and sizes.min() >= _LEAST_WEIGHT * sizes.max())


def is_grid_like(cut: Cut) -> bool:
    """Sparse, with narrow breadth-first layers: the graphs on which the LP is nearly tight."""
    couplings = cut.edges[cut.edges[:, 1] < cut.nodes - 1]
    if len(couplings) > min(MAX_EDGES, cut.nodes * MAX_MEAN_DEGREE // 2):
        return False
    starts, neighbours, _ = cut.adjacency
    unseen = set(couplings.ravel().tolist())
    layer: set[int] = set()
    while unseen and len(layer) <= MAX_LAYER:
        beside = {int(v) for node in layer for v in neighbours[starts[node] : starts[node + 1]]}
        layer = (beside & unseen) or {unseen.pop()}
        unseen -= layer
    return len(layer) <= MAX_LAYER


def _granularity(cut: Cut) -> float:
    """A step that divides the weight of every cut, or 0."""
    halves = 2 * cut.weights
    if (halves != np.rint(halves)).any() or np.abs(halves).max() > 2**40:
        return 0.0
    unit = np.gcd.reduce(halves.astype(np.int64))
    # Moving one node across changes a cut by its weighted degree, less an even amount.
    degrees = np.bincount(cut.edges.ravel(), np.repeat(halves / unit, 2))
    return float(unit / 2 if (degrees % 2).any() else unit)


class _Relaxation:
    """The LP, which keeps its basis from one solve to the next and drops rows that stay slack."""

    def __init__(self, costs: np.ndarray) -> None:
        self.columns = np.arange(len(costs), dtype=np.int32)
        self.limits = np.zeros(0)
        self.idle = np.zeros(0, np.int64)
        self.highs = highspy.Highs()
        options = {"output_flag": False, "presolve": "off", "solver": "simplex"}
        for name, value in options.items():
            self.highs.setOptionValue(name, value)
        self.highs.setOptionValue("simplex_iteration_limit", _PIVOTS_A_STEP)
        self.highs.addVars(len(costs), np.zeros(len(costs)), np.ones(len(costs)))
        self.highs.changeColsCost(len(costs), self.columns, -costs)

    def fix(self, fixed: dict[int, int]) -> None:
        lower, upper = np.zeros(len(self.columns)), np.ones(len(self.columns))
        lower[list(fixed)] = upper[list(fixed)] = list(fixed.values())
        self.highs.changeColsBounds(len(self.columns), self.columns, lower, upper)

    def solve(self) -> Generator[None, None, np.ndarray | None]:
        """Yield between batches of pivots; return the optimal crossings, or None if infeasible."""
        self.highs.run()
        while self.highs.getModelStatus() == Status.kIterationLimit:
            yield None
            self.highs.run()
        if self.highs.getModelStatus() == Status.kInfeasible:
            return None
        if self.highs.getModelStatus() != Status.kOptimal:
            raise InputError("the exact method lost precision on this instance's weights")
        solution = self.highs.getSolution()
        self.idle = np.where(self.limits - solution.row_value > 1e-3, self.idle + 1, 0)
        dropped = self.idle >= _IDLE_ROUNDS
        self.highs.deleteRows(int(dropped.sum()), np.flatnonzero(dropped).astype(np.int32))
        self.limits, self.idle = self.limits[~dropped], self.idle[~dropped]
        return np.array(solution.col_value)

    def add(self, cycles: list[np.ndarray]) -> None:
        """For each cycle: Σ_F crossing − Σ_others crossing ≤ |F| − 1."""
        starts, entries = starts_of([len(cycle) for cycle in cycles]), np.concatenate(cycles)
        limits = np.add.reduceat(entries & 1, starts[:-1]) - 1.0
        signs = 2.0 * (entries & 1) - 1
        lower = np.full(len(cycles), -np.inf)
        self.highs.addRows(len(cycles), lower, limits, len(signs), starts[:-1], entries >> 1, signs)
        self.limits = np.append(self.limits, limits)
        self.idle = np.append(self.idle, np.zeros(len(cycles), np.int64))


class BranchAndCut:
    def __init__(self, cut: Cut) -> None:
        self.cut = cut
        scale = _LARGEST_COST / np.abs(cut.weights).max()
        self.relaxation = _Relaxation(cut.weights * scale)
        self.tolerance = _TOLERANCE / scale
        # What a better cut must gain, less a margin for rounding in the bound.
        self.least_gain = max(0.99 * _granularity(cut), self.tolerance)
        self.best = -np.inf
        self.random = np.random.default_rng(0)

    def solutions(self) -> Iterator[np.ndarray | None]:
        """Yield each better solution, and None after other work; the last one is optimal."""
        branches: list[dict[int, int]] = [{}]
        while branches:
            fixed = branches.pop()
            self.relaxation.fix(fixed)
            crossing = yield from self._tighten()
            if crossing is not None and len(fixed) < len(crossing):
                doubt = np.minimum(crossing, 1 - crossing) * np.abs(self.cut.weights)
                doubt[list(fixed)] = -np.inf
                edge = int(doubt.argmax())
                likely = int(crossing[edge] > 0.5)
                branches += [fixed | {edge: 1 - likely}, fixed | {edge: likely}]

    def _tighten(self) -> Generator[np.ndarray | None, None, np.ndarray | None]:
        """Add cycles while they help; return the crossings if a better cut may still exist."""
        bounds: list[float] = []
        while (crossing := (yield from self.relaxation.solve())) is not None:
            sides = self._rounded(crossing)
            yield self._if_better(sides)
            bounds.append(float((crossing * self.cut.weights).sum()))
            gap = bounds[-1] - self.best - self.least_gain
            if gap < 0:
                break
            fractional = np.abs(crossing - np.rint(crossing)).max() > 0.01
            if fractional and len(bounds) > 4 and bounds[-5] - bounds[-1] < 0.02 * gap:
                return crossing
            cycles = self._cycles(crossing, sides)
            if not cycles:
                return crossing
            self.relaxation.add(cycles)
        return None

    def _rounded(self, crossing: np.ndarray) -> np.ndarray:
        sides = np.zeros(self.cut.nodes, np.uint8)
        rounded_cut(self.cut.edges, crossing, np.argsort(-np.abs(crossing - 0.5)), sides)
        return sides

    def _if_better(self, sides: np.ndarray) -> np.ndarray | None:
        sides = sides.copy()
        climb(*self.cut.adjacency, self.cut.weights, sides)
        weight = self.cut.weight(sides)
        if weight <= self.best:
            return None
        self.best = weight
        return sides[:-1] ^ sides[-1]

    def _cycles(self, crossing: np.ndarray, sides: np.ndarray) -> list[np.ndarray]:
        starts, neighbours, edge_of = self.cut.adjacency
        first, second = self.cut.edges.T
        # A true cut violates nothing, so a violated cycle has an edge that departs from it.
        departs = np.abs(crossing - (sides[first] ^ sides[second])) > _TOLERANCE
        nodes = self.random.permutation(np.unique(self.cut.edges[departs, 0]))
        for at in range(0, len(nodes), _SOURCES_A_ROUND):
            sources = nodes[at : at + _SOURCES_A_ROUND]
            rows = np.empty((len(sources), 4 * min(self.cut.nodes, 2 * len(first))), np.int32)
            lengths = np.zeros(len(sources), np.int64)
            violated_cycles(starts, neighbours, edge_of, crossing, sources, rows, lengths)
            found = {tuple(sorted(rows[i, : lengths[i]].tolist())) for i in np.flatnonzero(lengths)}
            # A walk that uses an edge twice holds a true cycle, which another source finds.
            simple = [
                cycle for cycle in sorted(found) if len({e >> 1 for e in cycle}) == len(cycle)
            ]
            if simple:
                return [np.array(cycle, np.int32) for cycle in simple]
        return []
