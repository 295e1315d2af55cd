"""Which methods run on a formula, and how they share its work. Nothing here reads a clock."""

import bisect
import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field

from solver.constrained.bounds import Bounds, Steps
from solver.constrained.covers.graph import ConflictGraph
from solver.runtime.clock import start_up

# Beside the local searches, whose shares add up to 1.
_PROMISING, _DOUBTFUL = 5.0, 0.1
# A proof is promising if, at its recent pace, it ends within this many times its work so far.
_HORIZON = 6
# The work, for each entry of the formula, in which a prover need show no progress.
_GRACE_NANOSECONDS = 1500
_MOST_MIP_LENGTH = 3_000_000
_MOST_SWAPPED_VERTICES = 8192
_MOST_BRANCHED_VERTICES = 1024


@dataclass(eq=False)
class _Turn:
    steps: Steps
    share: Callable[["_Turn"], float]
    # Its work over its share; the one that is furthest behind goes next.
    clock: float = 0.0
    work: float = 0.0
    # After each step that narrowed the gap: its work so far, and all that it has narrowed.
    progress: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 0)])

    def narrowed_lately(self) -> float:
        earlier = self.progress[bisect.bisect(self.progress, (self.work / 2, math.inf)) - 1]
        return self.progress[-1][1] - earlier[1]


def take_turns(bounds: Bounds, graph: ConflictGraph | None, for_proof: bool) -> Steps:
    """Stride scheduling, which goes on for as long as the bounds are open."""
    turns = _line_up(bounds, graph, for_proof)
    while True:
        turn = min(turns, key=lambda one: one.clock)
        lower, upper = bounds.lower, bounds.upper
        counted = next(turn.steps, None)
        work, bounds.work = (counted or 0) + bounds.work + 10_000, 0
        if counted is None or bounds.is_closed:
            turns.remove(turn)
        elif narrowed := bounds.lower - lower + (0 if upper == math.inf else upper - bounds.upper):
            turn.progress.append((turn.work + work, turn.progress[-1][1] + narrowed))
        turn.work += work
        turn.clock += work / turn.share(turn)
        yield work


def _line_up(bounds: Bounds, graph: ConflictGraph | None, for_proof: bool) -> list[_Turn]:
    formula = bounds.formula
    has_rows = bool(len(formula.rows.limits))
    is_linear = formula.soft.total <= formula.size
    doubtful = 2.0 if for_proof else _DOUBTFUL

    def prover(name: str, grace: float, least: float, wait: float = 0) -> _Turn:
        def share(turn: _Turn) -> float:
            if bounds.is_closed or bounds.violations:
                return max(1.0, least)
            is_near = bounds.upper - bounds.lower <= 2 * _HORIZON * turn.narrowed_lately()
            return (0.4 if graph else _PROMISING) if is_near or turn.work < grace else least

        return _Turn(_started(name, bounds), share, clock=wait)

    def heuristic(name: str, share: float, *more: object) -> _Turn:
        return _Turn(
            _started(name, bounds, *more),
            lambda turn: share * (1 if turn.narrowed_lately() else 0.6),
        )

    grace = min(1e7 + _GRACE_NANOSECONDS * formula.length, 3e8)
    if graph:
        turns = [heuristic("covers.insertion:anneal_cover", 0.5, graph)]
        if graph.size <= _MOST_SWAPPED_VERTICES:
            turns.append(heuristic("covers.edge_weighting:swap_vertices", 0.7, graph))
        turns.append(prover("cores:relax_cores", 0, doubtful / 2, wait=500 * formula.length))
    elif has_rows:
        turns = [
            heuristic("constraint_weighting:weigh_constraints", 1),
            prover("cores:relax_cores", 0, doubtful, wait=1e7 if formula.prices.any() else 0),
        ]
    else:
        turns = [
            prover("cores:relax_cores", grace, doubtful),
            heuristic("clause_weighting:weigh_clauses", 1),
        ]
    if formula.length <= _MOST_MIP_LENGTH:
        if has_rows and is_linear and formula.prices.any():
            turns.append(prover("mip:solve_mip", math.inf, _PROMISING, wait=300 * formula.length))
        elif is_linear or formula.soft.total <= 2000:
            turns.append(
                prover(
                    "mip:solve_mip",
                    0,
                    doubtful,
                    wait=(1e9 + 2e4 * formula.length) / (1 + 9 * for_proof),
                )
            )
    return turns


def _started(name: str, *arguments: object) -> Steps:
    """A method is imported, and so compiled, only once its turn comes."""
    with start_up():
        method = pkgutil.resolve_name(f"solver.constrained.{name}")
    yield from method(*arguments)
