"""Which methods run on a formula, and how they share its work. Nothing here reads a clock."""

import bisect
import math
import pkgutil
from dataclasses import dataclass, field

from solver.constrained.bounds import Bounds, Steps
from solver.constrained.covers.graph import ConflictGraph
from solver.runtime.clock import start_up

# A proof is promising if, at its recent pace, it ends within this many times its work so far.
_HORIZON = 2
# All work here then counts for this little, which keeps the run's other members waiting.
_PROMISING_DISCOUNT = 0.03
# The work, for each entry of the formula, in which the SAT solver need show no progress.
_GRACE_NANOSECONDS, _LEAST_GRACE, _MOST_GRACE = 1500, 8e7, 3e8
_STEP_NANOSECONDS, _LEAST_TURN = 5000, 2e6
# From this much work on, a prover that shows no progress has its least share several times over.
_LONG_RUN = 1.5e9
# Entries of a formula that HiGHS is given, and its soft clauses where they outnumber variables.
_MOST_LEADING_MIP, _MOST_JOINING_MIP, _MOST_PRODUCTS = 3_000_000, 100_000, 2000
_MOST_SWAPPED_VERTICES = 8192
# For each entry of the formula, the work that goes before a method with a costly set-up.
_WAIT_NANOSECONDS, _QUICKLY_LOADED = 500, 500_000


@dataclass(eq=False)
class _Turn:
    steps: Steps
    # Its share while it does well, and otherwise.
    most: float
    least: float
    proves: bool = False
    grace: float = 0.0
    # Its work over its share; the one that is furthest behind goes next.
    clock: float = 0.0
    work: float = 0.0
    # After each step that narrowed the gap: its work so far, and all that it has narrowed.
    progress: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 0)])

    def does_well(self, bounds: Bounds) -> bool:
        """Judged by what it has narrowed in the later half of its work."""
        earlier = self.progress[bisect.bisect(self.progress, (self.work / 2, math.inf)) - 1]
        narrowed = self.progress[-1][1] - earlier[1]
        if not self.proves:
            return narrowed > 0
        is_near = not bounds.violations and bounds.upper - bounds.lower <= 2 * _HORIZON * narrowed
        return is_near or self.work < self.grace


def take_turns(bounds: Bounds, graph: ConflictGraph | None, for_proof: bool) -> Steps:
    """Stride scheduling, which goes on for as long as the bounds are open."""
    turns = _on_graph(bounds, graph) if graph else _on_formula(bounds)
    turns += _by_mip(bounds, for_proof)
    total = 0.0
    while True:
        turn = min(turns, key=lambda one: one.clock)
        lower, upper = bounds.lower, bounds.upper
        work, has_ended = _advance(turn, bounds)
        if has_ended:
            turns.remove(turn)
            yield work
            continue
        turn.work, total = turn.work + work, total + work
        if narrowed := bounds.lower - lower + (0 if upper == math.inf else upper - bounds.upper):
            turn.progress.append((turn.work, turn.progress[-1][1] + narrowed))
        does_well = turn.does_well(bounds)
        share = turn.most if does_well else turn.least
        if turn.proves and (for_proof or bounds.violations):
            share = max(share, 2)
        elif turn.proves and total > _LONG_RUN:
            share = max(share, 3 * turn.least)
        turn.clock += work / share
        is_promising = any(one.proves and one.work and one.does_well(bounds) for one in turns)
        yield work * (_PROMISING_DISCOUNT if is_promising else 1)


def _advance(turn: _Turn, bounds: Bounds) -> tuple[float, bool]:
    """Take steps until they are worth passing on; give their work, and whether that was all."""
    work, has_ended = 0.0, False
    while work < _LEAST_TURN and not has_ended:
        counted = next(turn.steps, None)
        work, bounds.work = work + (counted or 0) + bounds.work + _STEP_NANOSECONDS, 0
        has_ended = counted is None or bounds.is_closed
    return work, has_ended


def _on_graph(bounds: Bounds, graph: ConflictGraph) -> list[_Turn]:
    wait = _WAIT_NANOSECONDS * bounds.formula.length
    turns = [
        _Turn(_started("covers.insertion:anneal_cover", bounds, graph), 0.6, 0.3),
        _Turn(_started("cores:relax_cores", bounds), 0.15, 0.03, proves=True, clock=wait),
        _Turn(
            _started("covers.branching:branch_on_components", bounds, graph), 0.1, 0.1, proves=True
        ),
    ]
    if graph.size <= _MOST_SWAPPED_VERTICES:
        turns.append(_Turn(_started("covers.edge_weighting:swap_vertices", bounds, graph), 1, 0.7))
    return turns


def _on_formula(bounds: Bounds) -> list[_Turn]:
    formula = bounds.formula
    cores = _Turn(_started("cores:relax_cores", bounds), 8, 0.12, proves=True)
    cores.clock = _WAIT_NANOSECONDS * max(0, formula.length - _QUICKLY_LOADED)
    if len(formula.rows.limits):
        cores.clock += 1e7 * bool(formula.prices.any())
        return [_Turn(_started("constraint_weighting:weigh_constraints", bounds), 1, 0.6), cores]
    least_grace = _LEAST_GRACE if formula.hard.total else _LEAST_GRACE / 8
    cores.grace = min(least_grace + _GRACE_NANOSECONDS * formula.length, _MOST_GRACE)
    first, second = (
        _Turn(_started("clause_weighting:weigh_clauses", bounds, roams), 0.8, 0.25)
        for roams in (False, True)
    )
    second.clock = _WAIT_NANOSECONDS * formula.length
    return [cores, first, second]


def _by_mip(bounds: Bounds, for_proof: bool) -> list[_Turn]:
    """HiGHS leads on a linear model. On clauses or a few products, it joins a run that lasts."""
    formula = bounds.formula
    is_linear = formula.soft.total <= formula.size
    steps = _started("mip:solve_mip", bounds)
    if is_linear and len(formula.rows.limits) and formula.prices.any():
        first = _Turn(steps, 5, 2, proves=True, clock=300 * formula.length)
        return [first] if formula.length <= _MOST_LEADING_MIP else []
    if formula.length > _MOST_JOINING_MIP or not (
        is_linear or formula.soft.total <= _MOST_PRODUCTS
    ):
        return []
    wait = (1e9 + 2e4 * formula.length) / (10 if for_proof else 1)
    return [_Turn(steps, 2, 0.12, proves=True, clock=wait)]


def _started(name: str, *arguments: object) -> Steps:
    """A method is imported, and so compiled, only once its turn comes."""
    with start_up():
        method = pkgutil.resolve_name(f"solver.constrained.{name}")
    yield from method(*arguments)
