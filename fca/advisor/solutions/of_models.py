"""Rules among a stated problem's good solutions: pairs of values that never go together."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np
from scipy.special import gammaln

from fca.advisor.solutions.attributes import Condition, SolutionRule
from solver.alternatives.mirroring import connected_parts
from solver.alternatives.proving import any_as_good, one_row_forbids
from solver.problems.problem import Problem
from solver.runtime.clock import work_time
from solver.runtime.progress import Cancelled, Progress

# The chance of claiming any unproved rule among variables that have nothing to do with each other.
_FALSE_ALARM = 0.01
# A rule rests on at least so many solutions, read either way round.
_LEAST_SUPPORT = 2
# Of conditions that hold in the same solutions, so many are tried: those in the most constraints.
_MOST_ALIKE = 4
_MOST_KINDS = 600
_MOST_CANDIDATES = 2000
# Two changes should go together if their costs add up to this share of what the worst loses.
_AFFORDABLE = 0.8
# The share of the time that one proof may take.
_PROOF_SHARE = 0.15


class ModelRules:
    """`conditions` come as pairs of opposites, and `table` is (solutions, conditions)."""

    def __init__(
        self,
        problem: Problem,
        conditions: Sequence[Condition],
        table: np.ndarray,
        points: np.ndarray,
        values: np.ndarray,
    ) -> None:
        self._problem, self._conditions, self._table = problem, conditions, table
        self._points, self._fitness = points, problem.sign * values
        self._rows = problem.constraints.with_clauses(problem.clauses, problem.clauses.hard)
        self._parts = connected_parts(problem)
        degrees = np.bincount(self._rows.variables, minlength=problem.size)
        self._weights = np.log(2 + degrees[[one.variable for one in conditions]])

    def rules(self, is_all: bool, seconds: float, progress: Progress) -> Iterator[SolutionRule]:
        """The most telling first. `is_all` says that no other solution is as good as these.

        Otherwise a solver looks for a solution that breaks each rule, while the time lasts.
        """
        end, table, conditions = work_time() + seconds, self._table, self._conditions
        said: set[bytes] = set()
        exceptions: list[np.ndarray] = []
        for first, second, beats_chance in self._candidates():
            pair = conditions[first], conditions[second]
            # Opposites part the solutions in the same way.
            partings = {(table[:, at] ^ table[0, at]).tobytes() for at in (first, second)}
            if said & partings or any(
                all(one.holds(point) for one in pair) for point in exceptions
            ):
                continue
            ranges = {one.variable: (one.low, one.high) for one in pair}
            if one_row_forbids(self._problem, self._rows, ranges):
                continue
            is_proved, left = is_all, min(end - work_time(), _PROOF_SHARE * seconds)
            if not is_all and left > 0 and not progress.should_stop():
                progress.report("Proving rules", seconds - (end - work_time()), seconds)
                is_proved, example = self._tried(ranges, first, left, progress)
                if example is not None:
                    exceptions.append(example)
                    continue
            if is_proved or beats_chance:
                said |= partings
                premise, conclusion = conditions[first].words, conditions[second ^ 1].words
                words, cases = f"whenever {premise}, {conclusion}", int(table[:, first].sum())
                yield SolutionRule([premise], conclusion, words, cases, cases, is_proved)

    def _tried(
        self,
        ranges: dict[int, tuple[float, float]],
        premise: int,
        seconds: float,
        progress: Progress,
    ) -> tuple[bool, np.ndarray | None]:
        problem, start = self._problem, self._points[self._table[:, premise].argmax()]
        worst = problem.sign * self._fitness.min()
        try:
            return any_as_good(problem, ranges, worst, start, seconds, progress)
        except Cancelled:
            return False, None

    def _candidates(self) -> Iterator[tuple[int, int, bool]]:
        """A premise, what never goes with it, and whether chance would not explain that."""
        table, fitness, count = self._table, self._fitness, len(self._table)
        alike: dict[bytes, list[int]] = {}
        for at in np.argsort(-self._weights, kind="stable").tolist():
            if _LEAST_SUPPORT <= table[:, at].sum() <= count - _LEAST_SUPPORT:
                alike.setdefault(table[:, at].tobytes(), []).append(at)
        kinds = [members[:_MOST_ALIKE] for members in islice(alike.values(), _MOST_KINDS)]
        leaders = [members[0] for members in kinds]
        columns = table[:, leaders]
        sizes, together = columns.sum(axis=0), columns.T.astype(float) @ columns
        losses = fitness.max() - np.where(columns, fitness[:, None], -np.inf).max(axis=0)
        # Two changes that cost too much together never meet, however unrelated they are.
        is_affordable = losses[:, None] + losses <= _AFFORDABLE * np.ptp(fitness)
        is_affordable |= np.minimum(losses[:, None], losses) == 0
        a, b = np.nonzero(np.triu((together == 0) & is_affordable))
        rest = count - sizes + 1
        chances = (
            gammaln(rest[a]) + gammaln(rest[b]) - gammaln(rest[a] - sizes[b]) - gammaln(count + 1)
        )
        enough = math.log(_FALSE_ALARM / max(1, math.comb(table.shape[1], 2)))
        weights, in_best = self._weights[leaders], columns[fitness.argmax()]
        for at in np.argsort(chances * weights[a] * weights[b], kind="stable")[:_MOST_CANDIDATES]:
            # The premise is a departure from the best solution.
            one, other = sorted((a[at], b[at]), key=lambda kind: (in_best[kind], -weights[kind]))
            for first, second in product(kinds[one], kinds[other]):
                variables = [self._conditions[each].variable for each in (first, second)]
                if variables[0] != variables[1] and np.ptp(self._parts[variables]) == 0:
                    yield first, second, bool(chances[at] <= enough)
