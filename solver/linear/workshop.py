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
from solver.portfolio.arena import START, Arena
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
# A start that breaks no more rows than these is always worth repairing.
_FEW_BROKEN = 20
# A rival may be this many times as far from the LP's value as the best solution is.
_RIVAL_DISTANCE = 2
# It gets every other neighbourhood; after this many in a row without a gain, ever fewer.
_RIVAL_PATIENCE = 6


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
    """While a start leads, the methods that build solutions ignore it, as a cold run would.

    Their best is the start's *rival*, which the neighbourhoods improve too, until it takes the
    lead. `best` and `cutoff` are the rival's for a method that is working on it.
    """

    def __init__(self, arena: Arena) -> None:
        self.arena, self.problem = arena, arena.problem
        self.program = LinearProgram.of(arena.problem)
        self.random = np.random.default_rng(arena.seed)
        self.seeding = {"random_seed": arena.seed % 2**31}
        self.relaxation: Relaxation | None = None
        # The LP, for dives to go on from.
        self.simplex = highspy.Highs()
        self.pool: deque[np.ndarray] = deque(maxlen=_POOL)
        self.lp_work = self._work_on_parts = 0.0
        self._told: object = None
        self._start_leads = arena.has_valid and arena.best.method == START
        self._rival: np.ndarray | None = None
        self._on_rival: dict[str, bool] = {}
        self._rival_misses, self._has_built = 0, False

    def runners(self, form: Form) -> list[Runner]:
        return joiners(form, self, self.arena)

    def choose_centre(self, builds: bool) -> None:
        """For the method whose turn it is, and until it chooses again."""
        is_rivals = builds
        if not builds and self._start_leads and self._rival is not None:
            chance = min(1, _RIVAL_PATIENCE / (1 + self._rival_misses)) ** 2 / 2
            is_near = self.program.cost(self._rival) < self._rival_limit
            is_rivals = is_near and self.random.random() < chance
            self._rival_misses += is_rivals
        self._on_rival[self.arena.method] = is_rivals

    def follow_start(self, earlier: np.ndarray | None) -> None:
        """A start has been completed, and has overtaken the `earlier` best solution."""
        if not self._start_leads:
            self._start_leads, self._rival = True, earlier
            self._has_built = earlier is not None

    @property
    def _is_on_rival(self) -> bool:
        return self._start_leads and self._on_rival.get(self.arena.method, False)

    @property
    def _rival_limit(self) -> float:
        least = self.relaxation.cost if self.relaxation else -math.inf
        cost = -self.arena.best_fitness
        return cost + (_RIVAL_DISTANCE - 1) * (cost - least)

    @property
    def _leader(self) -> np.ndarray | None:
        return self.program.lifted(self.arena.best_solution) if self.arena.has_valid else None

    @property
    def best(self) -> np.ndarray | None:
        return self._rival if self._is_on_rival else self._leader

    @cached_property
    def past(self) -> list[np.ndarray]:
        """The user's start and a bias's solutions, which need not be valid now."""
        answers = (self.program.lifted(start.solution) for start in self.arena.task.starts)
        return [answer for answer in answers if self._is_near(answer)]

    def _is_near(self, answer: np.ndarray) -> bool:
        """One that breaks about as many rows as it makes decisions says nothing of today."""
        decisions = np.count_nonzero(answer[~self.program.is_amount])
        return bool(self.program.beyond_reach(answer).sum() <= max(_FEW_BROKEN, decisions / 2))

    @cached_property
    def links(self) -> sparse.csr_array:
        """The constraint graph: 1 where a row has a variable."""
        return (self.program.matrix != 0).astype(float)

    def news(self) -> np.ndarray | None:
        """For HiGHS on the whole model: the best solution, once, if another method found it."""
        is_known, self._told = self._told is self.arena.best, self.arena.best
        return None if is_known or self.arena.best.method == self.arena.method else self._leader

    @property
    def cutoff(self) -> float:
        """What a solution must cost less than, to be clearly better than the best."""
        if not self._is_on_rival:
            return self._leader_cutoff
        own = math.inf if self._rival is None else self._below(self.program.cost(self._rival))
        return min(own, self._rival_limit)

    @property
    def _leader_cutoff(self) -> float:
        return self._below(-self.arena.best_fitness) if self.arena.has_valid else math.inf

    def _below(self, cost: float) -> float:
        return cost - (0.5 if self.problem.is_whole else self.margin(cost))

    @property
    def is_settled(self) -> bool:
        """HiGHS holds that nothing better is left to find, so only a proof is worth more work."""
        if is_closed := self._leader_cutoff < -self.arena.relaxed_bound:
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
        was_valid, cutoff = arena.has_valid, self._leader_cutoff
        solution = self._solution(values)
        arena.count(1)
        if self.problem.violations(solution):
            solution = self._solution(self._with_best_reals(program.lifted(solution)))
            if self.problem.violations(solution):
                return False
        self.remember(values := program.lifted(solution))
        self._has_built |= self._is_on_rival
        # A poor start gains easily, and would take the time that a first rival needs.
        is_progress = self._has_built or not self._start_leads or arena.is_near_bound
        if self._is_on_rival and program.cost(values) < self.cutoff:
            self._rival, self._rival_misses = values, 0
            arena.narrowed += _SAME
        if arena.offer(solution, method=method) and -arena.best_fitness < cutoff:
            arena.narrowed += is_progress * (arena.best_fitness - before if was_valid else _SAME)
            self._start_leads &= not self._is_on_rival
        return True

    def _solution(self, values: np.ndarray) -> np.ndarray:
        """A real that HiGHS left at 13.999999 becomes 14, if that breaks and costs nothing."""
        program = self.program
        rounded = program.domains.nearest(values)
        whole = np.rint(rounded)
        tidy = np.where(np.abs(rounded - whole) < 2 * _SAME, whole, rounded)
        if (tidy != rounded).any():
            tidy, cost = program.domains.nearest(tidy), program.cost(rounded)
            if program.cost(tidy) < cost + self.margin(cost) / 2 and not program.broken(tidy).any():
                rounded = tidy
        return self.problem.completed(rounded) if program.ties else rounded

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
        return values

    def solve_part(
        self,
        free: np.ndarray,
        values: np.ndarray,
        method: str | None = None,
        thorough: bool = False,
    ) -> Generator[float, None, Outcome]:
        """Hold the integers that are not free at their values, and let HiGHS search the rest."""
        arena, best, cutoff = self.arena, self.best, self.cutoff
        free = free | self.program.is_amount
        arena.work += costs.PART + costs.PART_ENTRY * self.program.entries
        if not free.any():
            self.offer(values, method)
            return Outcome(self.cutoff < cutoff, 0.0)
        part, values = self.program.part(free, values), values.copy()
        is_inside = best is not None and np.array_equal(best[~free], values[~free])
        start = best[free] if best is not None and is_inside else None
        options = _FOR_A_PART | ({} if is_inside else {"objective_bound": cutoff})
        options |= {f"mip_heuristic_run_{name}": thorough for name in ("rens", "rins")}
        options |= self.seeding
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
        return Outcome(self.cutoff < cutoff, effort)
