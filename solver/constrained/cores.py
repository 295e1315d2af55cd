"""Core-guided search: OLL with stratification, weight-aware core extraction and hardening.

A core is a set of wanted literals that cannot all hold. It raises the lower bound by its least
weight, and a totalizer over it then charges for each further literal that fails.
"""

from collections.abc import Generator
from itertools import pairwise

from solver.constrained.bounds import Bounds
from solver.constrained.cliques import exclusive_groups
from solver.constrained.literals import signed
from solver.constrained.sat import SatSolver, Totalizer
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "core-guided"
# The conflicts that an optional question may take; most that have a quick answer need far fewer.
_TRIAL_CONFLICTS = 50
# Minimising a core may take the work of finding it, and this much more.
_MINIMISING_NANOSECONDS = 1e6


def relax_cores(bounds: Bounds) -> Steps:
    return _CoreSearch(bounds).steps()


class _Habit:
    """An optional effort, which is made ever more rarely while it does not pay."""

    def __init__(self) -> None:
        self._failures = self._rest = 0

    def is_due(self) -> bool:
        self._rest -= 1
        return self._rest < 0

    def note(self, has_paid: bool) -> None:
        self._failures = self._failures // 2 if has_paid else self._failures + 1
        self._rest = 0 if has_paid else self._failures // 2


class _CoreSearch:
    def __init__(self, bounds: Bounds) -> None:
        self.bounds = bounds
        self.sat = SatSolver(bounds.formula)
        # A solution costs `lower`, plus the weight of each of these literals that fails.
        self.lower = 0
        self.weights: dict[int, int] = {}
        # For the literal "at most k of a core fail": the core's totalizer, k and its weight.
        self.sums: dict[int, tuple[Totalizer, int, int]] = {}
        self.unrelaxed: list[tuple[list[int], int]] = []
        self.minimising, self.exhausting = _Habit(), _Habit()

    def steps(self) -> Steps:
        sat, bounds = self.sat, self.bounds
        yield from sat.load()
        if bounds.violations:
            sat.prefer(bounds.formula.prices[::2] > 0)
            if not (yield from self._solve([])):
                bounds.close()
                return
        self.weights = yield from sat.load_objective()
        self._merge_exclusive()
        yield costs.CORE_LITERAL * bounds.formula.length
        level = self._level_below(None)
        while not bounds.is_closed:
            self._harden()
            assumed = [literal for literal, weight in self.weights.items() if weight >= level]
            yield 2 * costs.CORE_LITERAL * len(self.weights)
            before = sat.work
            if (yield from self._solve(assumed)):
                if self.unrelaxed:
                    yield from self._relax()
                else:
                    level = self._level_below(level)
            elif core := (yield from self._minimised(sat.core, sat.work - before)):
                self._charge(core)
            else:
                bounds.close()

    def _solve(self, assumed: list[int]) -> Generator[float, None, bool | None]:
        answer = yield from self.sat.solve(assumed)
        if answer:
            self.bounds.offer(self.sat.bits, METHOD)
        return answer

    def _level_below(self, level: int | None) -> int:
        """The least weight of the next stratum."""
        lighter = (weight for weight in self.weights.values() if level is None or weight < level)
        return max(lighter, default=0) // 2 + 1

    def _raise(self, amount: int) -> None:
        self.lower += amount
        self.bounds.lower = max(self.bounds.lower, self.lower)

    def _merge_exclusive(self) -> None:
        """Of literals that exclude each other, charge only for not having one of the k heaviest."""
        formula = self.bounds.formula
        wanted = (formula.prices > 0).reshape(-1, 2)[:, ::-1].ravel()
        groups = exclusive_groups(formula, wanted)
        literals = signed(groups.literals).tolist()
        for start, end in pairwise(groups.starts.tolist()):
            group = sorted(literals[start:end], key=self.weights.__getitem__, reverse=True)
            weights = [self.weights.pop(literal) for literal in group]
            self._raise(sum(weights[1:]))
            options = []
            for literal, weight, lighter in zip(group, weights, [*weights[1:], 0], strict=True):
                options.append(literal)
                if weight > lighter:
                    any_holds = self.sat.new_variable()
                    self.sat.add([-any_holds, *options])
                    self.weights[any_holds], options = weight - lighter, [any_holds]

    def _harden(self) -> None:
        """A literal must hold if failing it would cost as much as the best solution."""
        gap = self.bounds.upper - self.lower
        for literal in [literal for literal, weight in self.weights.items() if weight >= gap]:
            self.sat.add([literal])
            del self.weights[literal]

    def _minimised(self, core: list[int], finding: float) -> Generator[float, None, list[int]]:
        """Deletion-based minimisation within a budget of work, lightest literals first."""
        if len(core) < 2 or not self.minimising.is_due():
            return core
        doubtful = sorted(core, key=self.weights.__getitem__, reverse=True)
        needed: list[int] = []
        end = self.sat.work + finding + _MINIMISING_NANOSECONDS
        while doubtful and len(doubtful) + len(needed) > 1 and self.sat.work < end:
            literal = doubtful.pop()
            if (yield from self.sat.solve(needed + doubtful, _TRIAL_CONFLICTS)) is False:
                smaller = set(self.sat.core)
                doubtful = [other for other in doubtful if other in smaller]
                needed = [other for other in needed if other in smaller]
            else:
                needed.append(literal)
        self.minimising.note(len(needed) + len(doubtful) < len(core))
        return needed + doubtful

    def _charge(self, core: list[int]) -> None:
        least = min(self.weights[literal] for literal in core)
        self._raise(least)
        for literal in core:
            self.weights[literal] -= least
            if not self.weights[literal]:
                del self.weights[literal]
            if literal in self.sums:
                totalizer, failures, weight = self.sums.pop(literal)
                self._allow(totalizer, failures + 1, weight)
        self.sat.add([-literal for literal in core])
        if len(core) > 1:
            self.unrelaxed.append((core, least))

    def _relax(self) -> Steps:
        """Give each waiting core its totalizer."""
        sat = self.sat
        while self.unrelaxed:
            core, weight = self.unrelaxed.pop()
            totalizer = Totalizer([-literal for literal in core], 1, sat.variables)
            sat.variables = totalizer.top_id
            sat.minisat.append_formula(totalizer.cnf.clauses)
            yield costs.TOTALIZER_LITERAL * len(core)
            literal = self._allow(totalizer, 1, weight)
            if len(core) > 2 and self.exhausting.is_due():
                self.exhausting.note((yield from self._exhaust(literal)))

    def _exhaust(self, literal: int) -> Generator[float, None, bool]:
        """Charge at once for as many of a core's literals as must fail; say if that was more."""
        first = literal
        while literal and (yield from self.sat.solve([literal], _TRIAL_CONFLICTS)) is False:
            totalizer, failures, _ = self.sums[literal]
            self._charge([literal])
            literal = -totalizer.rhs[failures + 1] if failures + 1 < len(totalizer.lits) else 0
        return literal != first

    def _allow(self, totalizer: Totalizer, failures: int, weight: int) -> int:
        """Start charging for more than so many failures, and return that literal, or 0."""
        if failures >= len(totalizer.lits):
            return 0
        if failures > totalizer.ubound:
            totalizer.increase(failures, self.sat.variables)
            self.sat.variables = max(self.sat.variables, totalizer.top_id)
            if totalizer.nof_new:
                self.sat.minisat.append_formula(totalizer.cnf.clauses[-totalizer.nof_new :])
        literal = -int(totalizer.rhs[failures])
        self.weights[literal], self.sums[literal] = weight, (totalizer, failures, weight)
        return literal
