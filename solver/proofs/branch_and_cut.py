"""Proving a maximum cut by the LP over odd cycles, branching where it stays fractional."""

from collections.abc import Generator

import numpy as np

from solver.proofs.cuts import Cut
from solver.proofs.cycle_lp import CycleLP
from solver.proofs.odd_cycles import climb, rounded_cut, violated_cycles
from solver.proofs.steps import Proof, Step
from solver.proofs.whole import approximated
from solver.search import costs

# The largest graphs, and their widest breadth-first layer, on which the LP ends within seconds.
MAX_EDGES = 6_000
MAX_MEAN_DEGREE = 8
MAX_LAYER = 128
# So few edges are worth trying whatever their shape.
FEW_EDGES = 600
# Weights are scaled to this, well within what HiGHS takes.
_LARGEST_COST = 1e4
# The least difference of cost that the LP can be relied on to see.
_RESOLUTION = 1e-5
_TOLERANCE = 1e-6
# The nodes from which violated cycles are sought at once; more would only swell the LP.
_SOURCES_A_ROUND = 300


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


class BranchAndCut:
    def __init__(self, cut: Cut) -> None:
        self.cut = cut
        weights, divisor = approximated(cut.weights)
        scale = _LARGEST_COST / np.abs(weights).max()
        self.weights = weights * scale
        self.relaxation = CycleLP(len(weights))
        step = cut.granularity / divisor * scale
        # Where cuts may differ by less than the LP can see, each edge earns a bonus for departing
        # from the best cut. A better cut departs somewhere, so it gains at least that.
        self.bonus = _RESOLUTION if step < _RESOLUTION else 0.0
        self.least_gain = 0.99 * max(step, self.bonus)
        self.best = np.zeros(cut.nodes, np.uint8)
        self._centre()
        self.random = np.random.default_rng(0)

    def solutions(self) -> Proof:
        yield Step(0, self.best[:-1])
        branches: list[dict[int, int]] = [{}]
        while branches:
            fixed = branches.pop()
            if not (yield from self._is_open(fixed)):
                continue
            self.relaxation.fix(fixed)
            try:
                crossing = yield from self._tighten()
            except FloatingPointError:
                return
            if crossing is not None:
                doubt = np.minimum(crossing, 1 - crossing) * np.abs(self.weights)
                doubt += _TOLERANCE * np.abs(crossing - self.cut.crossed(self.best))
                doubt[list(fixed)] = -np.inf
                edge = int(doubt.argmax())
                likely = int(crossing[edge] > 0.5)
                branches += [fixed | {edge: 1 - likely}, fixed | {edge: likely}]
        yield Step(0, is_proved=True)

    def _centre(self) -> None:
        bonuses = self.bonus * (1 - 2.0 * self.cut.crossed(self.best))
        self.relaxation.set_costs(self.weights + bonuses)

    def _is_open(self, fixed: dict[int, int]) -> Generator[Step, None, bool]:
        """Whether the fixed edges fit a cut, and leave a choice; if just one fits, it is tried."""
        crossing = np.full(len(self.weights), 0.5)
        crossing[list(fixed)] = list(fixed.values())
        sides = self._rounded(crossing)
        if (self.cut.crossed(sides) != crossing)[list(fixed)].any():
            return False
        if len(fixed) == len(crossing):
            yield self._offer(sides)
        return len(fixed) < len(crossing)

    def _tighten(self) -> Generator[Step, None, np.ndarray | None]:
        """Add cycles while they help; return the crossings if a better cut may still exist."""
        gaps: list[float] = []
        while True:
            crossing = yield from self.relaxation.solve()
            sides = self._rounded(crossing)
            climbed = sides.copy()
            climb(*self.cut.adjacency, self.weights, climbed)
            step = self._offer(max(climbed, sides, key=self.cut.weight))
            yield step
            gap = self.relaxation.gain_bound(self.cut.crossed(self.best)) - self.least_gain
            if gap < 0:
                return None
            gaps = [*gaps, gap] if step.solution is None else [gap]
            fractional = np.abs(crossing - np.rint(crossing)).max() > 0.01
            if fractional and len(gaps) > 4 and gaps[-5] - gap < 0.02 * gap:
                return crossing
            self.relaxation.drop_idle_rows()
            if cycles := self._cycles(crossing, sides):
                self.relaxation.add(cycles)
            elif step.solution is None:
                return crossing

    def _rounded(self, crossing: np.ndarray) -> np.ndarray:
        sides = np.zeros(self.cut.nodes, np.uint8)
        rounded_cut(self.cut.edges, crossing, np.argsort(-np.abs(crossing - 0.5)), sides)
        return sides

    def _offer(self, sides: np.ndarray) -> Step:
        work = costs.CUT_ROUND + costs.CUT_ROUND_EDGE * len(self.weights)
        if self.cut.weight(sides) <= self.cut.weight(self.best):
            return Step(work)
        self.best = sides
        if self.bonus:
            self._centre()
        return Step(work, sides[:-1] ^ sides[-1])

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
