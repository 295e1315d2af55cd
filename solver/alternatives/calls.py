"""A function's alternatives: the best of its calls that differ, and more calls around those."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from solver.alternatives.listing import Alternatives
from solver.alternatives.pool import KIND
from solver.calling.callers import Call, Outcome, caller_for
from solver.calling.ledger import Ledger
from solver.calling.rechecking import have_noise, recheck
from solver.experience.kind import Findings
from solver.problems.problem import BlackBox
from solver.problems.space import Space
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from solver.search.result import Result

# A real counts as changed once it has moved by this share of its range.
_REAL_STEP = 0.1
# Where the discrete variables allow so many points, reals do not count: an idle one would fill
# the list.
_ENOUGH_CHOICES = 10


class CallPool:
    def __init__(self, problem: BlackBox, result: Result) -> None:
        self.problem, self._result = problem, result
        kept = result.findings.get(KIND, {"points": np.zeros(0), "values": np.zeros(0)})
        # The calls that were made after the run, to look for alternatives.
        self._later = [
            Call(point, Outcome(value, "failed" if math.isnan(value) else None))
            for point, value in zip(kept["points"], kept["values"].tolist(), strict=True)
        ]

    @property
    def calls(self) -> list[Call]:
        return [*(self._result.calls.made if self._result.calls else ()), *self._later]

    @property
    def has_all(self) -> bool:
        return len({call.point.tobytes() for call in self.calls}) >= self.problem.space.count

    def means(self) -> tuple[np.ndarray, np.ndarray]:
        """Each point that gave a value, and its mean value; the best first."""
        seen: dict[bytes, tuple[np.ndarray, list[float]]] = {}
        for point, outcome in self.calls:
            if not outcome.failure:
                seen.setdefault(point.tobytes(), (point, []))[1].append(outcome.value)
        values = np.array([v[0] if len(set(v)) == 1 else np.mean(v) for _, v in seen.values()])
        points = np.array([point for point, _ in seen.values()]).reshape(-1, self.problem.size)
        order = np.argsort(-self.problem.sign * values, kind="stable")
        return points[order], values[order]

    def _distinct(self) -> Iterator[tuple[np.ndarray, float]]:
        space, own = self.problem.space, self._result.solution
        real_steps = _real_steps(space) if _reals_count(space) else math.inf
        steps = np.where(space.of_type("real"), real_steps, 1)
        taken = space.scaled(own)[None]
        yield own, self._result.best or 0.0
        for point, value in zip(*self.means(), strict=True):
            here = space.scaled(point)
            if ((np.abs(taken - here) >= steps) & space.applies(point)).any(axis=1).all():
                taken = np.vstack([taken, here])
                yield point, float(value)

    def alternatives(self, count: int) -> Alternatives:
        problem, calls = self.problem, self.calls
        points, bests = zip(*islice(self._distinct(), count), strict=True)
        is_noisy = problem.noisy or have_noise(calls)
        has_all = self.has_all
        among = f"They are the best of {len(calls):,} calls; looking for more costs calls."
        notes = ["Every point has been called." if has_all else among]
        if "real" in problem.space.types and _reals_count(problem.space):
            notes.append(f"A real counts as changed from {_REAL_STEP:.0%} of its range.")
        if is_noisy:
            notes.append("The function is noisy, so their order is partly luck.")
        whole = np.array(list(map(problem.space.whole_point, points)))
        return Alternatives(problem, whole, bests, has_all and not is_noisy, notes)

    def call_more(self, budget: int, progress: Progress) -> None:
        """Change one variable of the best points in turn. A few calls first check the function."""
        problem, settings, stop = self.problem, self._result.settings, progress.should_stop
        known = self.calls
        with suppress(Cancelled), caller_for(problem.function, settings.workers, stop) as caller:
            checks = recheck(caller, problem, known, budget, stop) if budget > 1 else None
            if checks and checks.change:
                raise InputError(
                    checks.change.replace("Its stored calls were not used.", "Solve it again."),
                    problem.name,
                )
            ledger = Ledger(
                caller, problem, len(known) + budget - len(checks.calls if checks else ())
            )
            ledger.noisy = False
            for call in known:
                ledger.add(call)
            ledger.on_call, tried = self._later.append, set[bytes]()
            while not (ledger.is_spent or ledger.has_called_all or caller.keeps_failing or stop()):
                progress.report("Calling the function", ledger.count - len(known), budget)
                untried = (point for point, _ in self._distinct() if point.tobytes() not in tried)
                if (point := next(untried, None)) is None:
                    return
                tried.add(point.tobytes())
                ledger.fitness_of(_neighbours(problem, point), stop)

    def findings(self) -> Findings:
        points = np.array([call.point for call in self._later], self._result.solution.dtype)
        return {
            KIND: {"points": points, "values": np.array([c.outcome.value for c in self._later])}
        }


def _reals_count(space: Space) -> bool:
    sizes = (space.upper - space.lower + 1)[~space.of_type("real")]
    return bool(np.log(sizes).sum() < math.log(_ENOUGH_CHOICES - 0.5))


def _real_steps(space: Space) -> np.ndarray:
    return _REAL_STEP * (space.scaled(space.upper) - space.scaled(space.lower))


def _neighbours(problem: BlackBox, point: np.ndarray) -> Sequence[np.ndarray]:
    """Each is inside the constraints, and none comes twice."""
    space, found = problem.space, {}
    # A little more than a step, so that rounding leaves it one.
    reals = [
        space.unscaled(space.scaled(point) + way * 1.001 * _real_steps(space)) for way in (-1, 1)
    ]
    for at in np.flatnonzero(space.applies(point)).tolist():
        variable, here = space[at], float(point[at])
        numbers = [one[at] for one in reals] if variable.type == "real" else [here - 1, here + 1]
        for number in range(len(variable.choices)) or numbers:
            if variable.lower <= number <= variable.upper and number != here:
                near = point.copy()
                near[at] = number
                near = space.point(space.values(near)) if space.conditions else near
                near = problem.region.mended(near) if problem.region else near
                found[near.tobytes()] = near
    return list(found.values())
