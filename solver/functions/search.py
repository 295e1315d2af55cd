"""The default search on a function of any variables, as ask and tell: who gets the next call."""

import math

import numpy as np

from solver.experience.hierarchy import KnownHierarchy
from solver.experience.kind import Findings
from solver.experience.models import PastModels
from solver.experience.terms import KnownTerms
from solver.functions.archive import bits_of, point_of
from solver.functions.planner import Planner
from solver.functions.surrogate import findings_of, leader_of, planner_for
from solver.gaussian.past import carried_over
from solver.gaussian.search import GaussianSearch
from solver.problems.walsh import Terms
from solver.search.optimiser import Task
from solver.search.scheduler import Contribution, Scheduler, merged

GAUSSIAN, LOCAL, START = "Gaussian process", "local search", "start"
# Beyond this many variables, the process has too few calls for its scales.
_MOST_MODELLED_VARIABLES = 200
# On bits the process joins only up to these budgets. Above them there is time to find exact terms.
_FEW_CALLS = 300
_FEW_CALLS_A_BIT = 10
# The process's share of the calls beside local search's 1, when it foresees all, and nothing.
_SHARE_IF_ACCURATE = 60
_SHARE_IF_BLIND = 0.1
# The share grows with this power of its accuracy, and so is level at about a half.
_ACCURACY_POWER = 6
# Against plain mutation, which is all that typed variables have, it never gets less than this.
_LEAST_SHARE_ALONE = 2
# Its accuracy is judged only after this many calls.
_CALLS_ON_TRUST = 24
# Once this share of the calls, and so many, have tied with the best, the function has plateaus.
# The planner crosses those by flipping groups, and the process learns next to nothing there.
_PLATEAU_SHARE = 0.08
_FEWEST_TIES = 3
# A call for which the process takes some milliseconds is worth less, the more calls there are.
_CALLS_TO_HALVE_SHARE = 300


class CallSearch:
    """Fitness is maximised, and is -inf for a call without a value.

    Plain bits have the planner, which finds exact terms; other variables have local search.
    """

    def __init__(self, task: Task, may_model: bool = True) -> None:
        self._problem = problem = task.function
        self._type = np.uint8 if problem.space.is_binary else np.float64
        is_plain = problem.space.is_binary and not (problem.region or problem.space.conditions)
        self.planner: Planner | None = None
        self._gaussian: GaussianSearch | None = None
        self._models = may_model and problem.size <= _MOST_MODELLED_VARIABLES
        if is_plain:
            self.planner = planner_for(task)
            known = task.experience(KnownTerms)
            expected = known.expected(problem) if known else None
            knows_terms = len(problem.subsets) or (expected and expected.terms.is_measured)
            knows_parts = knows_terms or task.experience(KnownHierarchy)
            few_calls = min(_FEW_CALLS, _FEW_CALLS_A_BIT * problem.size)
            has_few_calls = (task.settings.max_calls or math.inf) <= few_calls
            self._models = self._models and has_few_calls and not (knows_parts or problem.noisy)
        self._starts: list[np.ndarray] = []
        if self._models or not is_plain:
            past = task.experience(PastModels) if self._models else None
            carried = carried_over(past.models if past else (), problem.space)
            self._gaussian = GaussianSearch(problem, task.settings.seed, *carried)
            self._starts = [start.solution.astype(float) for start in task.starts]
        self._scheduler = Scheduler[str](task.paid.favours)
        self._askers: dict[bytes, str] = {}
        self._best: tuple[np.ndarray, float] | None = None
        self.calls = self._gained_at = self._ties = 0
        self.found_by, self._has_run_out = "", False

    @property
    def is_exhausted(self) -> bool:
        return self.planner.is_exhausted if self.planner else self._has_run_out

    @property
    def has_converged(self) -> bool:
        return bool(self.planner and self.planner.strategy.has_converged)

    def ask(self, count: int) -> list[np.ndarray]:
        """Points that are neither known nor awaited; fewer only when no more can be found."""
        if self.planner and not self._gaussian:
            return [bits_of(point, self._problem.size) for point in self.planner.ask(count)]
        points: list[np.ndarray] = []
        while len(points) < count and (found := self._next()):
            self._askers[found[0].tobytes()] = found[1]
            self._scheduler.charge(found[1], 1)
            points.append(found[0].astype(self._type))
        self._has_run_out = len(points) < count and not self._problem.noisy
        return points

    def tell(self, point: np.ndarray, fitness: float) -> None:
        """Any point will do, asked for or not."""
        self.calls += 1
        before = self._best[1] if self._best else -math.inf
        asker = self._askers.pop(point.astype(float).tobytes(), LOCAL if self.planner else "given")
        if self.planner:
            self.planner.tell(point_of(point), fitness)
        if self._gaussian:
            self._gaussian.tell(point.astype(float), fitness, is_own=asker == GAUSSIAN)
        self._ties += fitness == before
        if fitness > before:
            self._best, self._gained_at = (point, fitness), self.calls
            self._scheduler.credit(asker, fitness - before)
            self.found_by = self.planner.found_by if self.planner and asker == LOCAL else asker

    def leader(self) -> tuple[np.ndarray, float] | None:
        """The best point and its fitness; under noise, the one that the search believes in."""
        if self.planner:
            return leader_of(self.planner)
        is_doubtful = self._problem.noisy and self._gaussian and self._best
        if not (is_doubtful and self._gaussian):
            return self._best
        point, fitness = self._gaussian.leader()
        return point.astype(self._type), fitness

    def terms(self) -> Terms | None:
        return self.planner.strategy.terms() if self.planner else None

    def contributions(self) -> list[Contribution]:
        own = self._scheduler.contributions()
        if not self.planner:
            return own
        planned = [one for one in self.planner.contributions() if one.method != "given"]
        return merged([*planned, *(one for one in own if one.method != LOCAL)])

    def findings(self) -> Findings:
        found = dict(findings_of(self.planner)) if self.planner else {}
        if self._gaussian and self._models and (summary := self._gaussian.summary()):
            found["models"] = summary
        return found

    def _next(self) -> tuple[np.ndarray, str] | None:
        gaussian = self._gaussian
        assert gaussian
        while self._starts:
            if (start := gaussian.allowed_start(self._starts.pop(0))) is not None:
                return start, START
        method = self._scheduler.choose(self._shares(gaussian)) if self._models else LOCAL
        if method == GAUSSIAN:
            point = gaussian.ask()
        elif self.planner:
            point = self._planned(self.planner, gaussian)
        else:
            point = gaussian.mutation()
        return None if point is None else (point, method)

    def _planned(self, planner: Planner, gaussian: GaussianSearch) -> np.ndarray | None:
        while asked := planner.ask(1):
            point = bits_of(asked[0], self._problem.size).astype(float)
            # One that the process has asked for will answer the planner too.
            if point.tobytes() not in self._askers:
                return gaussian.expect(point)
        return None

    def _shares(self, gaussian: GaussianSearch) -> dict[str, float]:
        if self.planner and self._ties >= max(_FEWEST_TIES, _PLATEAU_SHARE * self.calls):
            return {LOCAL: 1.0}
        if self.calls < _CALLS_ON_TRUST:
            return {GAUSSIAN: 1.0}
        share = _SHARE_IF_BLIND if self.planner else _LEAST_SHARE_ALONE
        share += _SHARE_IF_ACCURATE * gaussian.model.accuracy**_ACCURACY_POWER
        share /= 1 + (self.calls / _CALLS_TO_HALVE_SHARE) ** 2
        if self.planner:
            # It may foresee much and gain nothing, where the planner would find the exact terms.
            share /= 1 + ((self.calls - self._gained_at) / self._problem.size) ** 4
        merit = self._scheduler.merit
        return {GAUSSIAN: share * merit(GAUSSIAN), LOCAL: merit(LOCAL)}
