"""What the methods on a linear model share, and how each has HiGHS solve a part of it."""

import math
from collections import deque
from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

import highspy
import numpy as np
from scipy import sparse

from solver.constrained.highs_server import loaded
from solver.constrained.lockstep import pauses
from solver.linear.program import LinearProgram
from solver.portfolio.arena import Arena
from solver.portfolio.members import Form, joiners
from solver.portfolio.turns import Runner
from solver.search import costs
from solver.search.scheduler import Steps

# The latest valid solutions that are kept, for hBOA to learn from.
_POOL = 48
# Values that differ by less than this share are equal, as far as HiGHS can tell.
_SAME = 1e-6
# A part is solved for its solutions, so it should branch soon: with few cuts, and no probing.
_FOR_A_PART = {
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_find_analytic_centre": False,
    "mip_detect_symmetry": False,
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pool_soft_limit": 1,
    "mip_pool_age_limit": 0,
    "mip_lp_age_limit": 0,
    "mip_pscost_minreliable": 0,
    "mip_rel_gap": _SAME,
}
# The nanoseconds that a part may take: at least these, or twice that where the LP took longer;
# and this share of all parts' work so far.
_LEAST_BUDGET = 3e7
_BUDGET_SHARE = 0.04
# A thorough search takes this many budgets, and tries HiGHS's own neighbourhoods within the part.
_THOROUGH = 4


class Relaxation(NamedTuple):
    """The LP's optimum."""

    cost: float
    values: np.ndarray
    # The least that it costs to move each variable from there by 1.
    reduced_costs: np.ndarray


class Outcome(NamedTuple):
    has_gained: bool
    # The share of its budget that the part took; infinite if that did not suffice.
    effort: float


def search(arena: Arena) -> Steps:
    """Return the methods that work on the model in floating point."""
    workshop = Workshop(arena)
    if arena.best_fitness == -math.inf:
        arena.offer(arena.problem.completed(arena.best_solution))
    yield costs.REDUCTION_READ * workshop.program.entries
    return workshop.runners("program")


class Workshop:
    def __init__(self, arena: Arena) -> None:
        self.arena, self.problem = arena, arena.problem
        self.program = LinearProgram.of(arena.problem)
        self.random = np.random.default_rng(arena.seed)
        self.relaxation: Relaxation | None = None
        # The LP, for dives to go on from.
        self.simplex = highspy.Highs()
        self.pool: deque[np.ndarray] = deque(maxlen=_POOL)
        self.lp_work = self._work_on_parts = 0.0
        self._told: object = None

    def runners(self, form: Form) -> list[Runner]:
        return joiners(form, self, self.arena)

    @property
    def best(self) -> np.ndarray | None:
        return self.arena.best_solution.astype(float) if self.arena.has_valid else None

    @cached_property
    def past(self) -> list[np.ndarray]:
        """The user's start and a bias's solutions, which need not be valid now."""
        return [start.solution.astype(float) for start in self.arena.task.starts]

    @cached_property
    def links(self) -> sparse.csr_array:
        """The constraint graph: 1 where a row has a variable."""
        return (self.program.matrix != 0).astype(float)

    def news(self) -> np.ndarray | None:
        """For HiGHS on the whole model: the best solution, once, if another method found it."""
        is_known, self._told = self._told is self.arena.best, self.arena.best
        return None if is_known or self.arena.best.method == self.arena.method else self.best

    @property
    def cutoff(self) -> float:
        """What a solution must cost less than, to be clearly better than the best."""
        if not self.arena.has_valid:
            return math.inf
        cost = -self.arena.best_fitness
        return cost - (0.5 if self.problem.is_whole else self.margin(cost))

    @property
    def is_settled(self) -> bool:
        """HiGHS holds that nothing better is left to find, so only a proof is worth more work."""
        if is_closed := self.cutoff < -self.arena.relaxed_bound:
            self.arena.highs_due = 0.0
        return is_closed or self.arena.claim is not None

    @staticmethod
    def margin(cost: float) -> float:
        return _SAME * max(1.0, abs(cost))

    def raise_bound(self, cost: float) -> None:
        """HiGHS holds that no solution costs less."""
        arena = self.arena
        if self.problem.is_whole and math.isfinite(cost):
            cost = math.ceil(cost - min(self.margin(cost), 0.5))
        arena.relaxed_bound = min(arena.relaxed_bound, -cost)

    def offer(self, values: np.ndarray, method: str | None = None) -> bool:
        """Whether it is valid once rounded. The arena checks it against the original rows."""
        arena, program, before = self.arena, self.program, self.arena.best_fitness
        was_valid, cutoff, values = arena.has_valid, self.cutoff, program.domains.nearest(values)
        arena.count(1)
        if self.problem.violations(values):
            values = self._with_best_reals(values)
            if self.problem.violations(values):
                return False
        self.remember(values)
        if arena.offer(values, method=method) and -arena.best_fitness < cutoff:
            arena.narrowed += arena.best_fitness - before if was_valid else _SAME
        return True

    def remember(self, values: np.ndarray) -> None:
        if not any(np.array_equal(values, other) for other in self.pool):
            self.pool.append(values)

    def _with_best_reals(self, values: np.ndarray) -> np.ndarray:
        """Rounding an integer can break a row in which it has a large coefficient."""
        domains = self.program.domains
        if (reals := ~domains.is_integer).any():
            part = self.program.part(reals, values)
            highs = loaded(part.job({}))
            highs.run()
            self.arena.work += costs.pivots(highs.getInfo().simplex_iteration_count, part.entries)
            if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                values[reals] = highs.getSolution().col_value
        return domains.nearest(values)

    def solve_part(
        self,
        free: np.ndarray,
        values: np.ndarray,
        method: str | None = None,
        thorough: bool = False,
    ) -> Generator[float, None, Outcome]:
        """Hold the integers that are not free at their values, and let HiGHS search the rest."""
        arena, best, cutoff = self.arena, self.best, self.cutoff
        free = free | ~self.program.domains.is_integer
        arena.work += costs.PART + costs.PART_ENTRY * self.program.entries
        if not free.any():
            self.offer(values, method)
            return Outcome(self.cutoff < cutoff, 0.0)
        part, values = self.program.part(free, values), values.copy()
        is_inside = best is not None and np.array_equal(best[~free], values[~free])
        start = best[free] if best is not None and is_inside else None
        options = _FOR_A_PART | ({} if is_inside else {"objective_bound": cutoff})
        options |= {f"mip_heuristic_run_{name}": thorough for name in ("rens", "rins")}
        budget = max(
            _LEAST_BUDGET * (1 + (self.lp_work > _LEAST_BUDGET)),
            _BUDGET_SHARE * self._work_on_parts,
        )
        budget *= _THOROUGH if thorough else 1
        work, effort = 0.0, math.inf
        with closing(pauses(part.job(options, start, is_part=True), arena.should_stop)) as reports:
            for report in reports:
                if report.solution is not None:
                    values[free] = report.solution
                    self.offer(values, method)
                step = report.work + (not work) * costs.PART_LOADED_ENTRY * part.entries
                work += step
                # One part at a time needs only one process.
                arena.keeps_turn = True
                yield step
                if report.state == "ended":
                    effort = work / budget
                elif work > budget * (1 + (self.cutoff < cutoff)) or self.is_settled:
                    break
        self._work_on_parts += work
        return Outcome(self.cutoff < cutoff and -arena.best_fitness < cutoff, effort)
