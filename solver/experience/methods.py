"""Which methods, and which sizes of neighbourhood, have paid on a series."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from solver.experience.kind import ExperienceKind, Findings
from solver.problems.problem import AnyProblem

MOST_LESSONS = 6
# A method's share of the work is multiplied, or divided, by at most this.
MOST_FAVOUR = 3.0
# A run of fewer nanoseconds says more about set-up than about its methods.
_LEAST_WORK = 3e8
# They pay only through others, or are no method at all.
_NOT_RIVALS = ("relaxation", "reductions", "start", "given", "probes", "sampling", "switching", "")
# On a function, probing pays through the model that it measures.
_CREDITED_TO = {"model": "probing"}
# Gains count by how many times nearer they come to the run's last value, down to this share of
# the first distance. So the last small gains weigh as much as the first easy ones.
_NEAREST = 1e-3
# Methods for reals gain digit after digit, and differ most in the last.
_NEAREST_OF_REALS = 1e-8
# Added to both of a method's shares, so that chance in small ones decides nothing.
_SMALL_SHARE = 0.05
# A lead counts once it is this many standard errors; a wrong favour costs little.
_STANDARD_ERRORS = 1.5
# A favour is worth a mention from this factor on.
NOTABLE = 1.2


def payoffs(problem: AnyProblem, trace: np.ndarray, spent: Mapping[str, float]) -> Findings:
    """What a run leaves for this kind: each method's shares of the gains and of the work."""
    credited = _CREDITED_TO if problem.counts_calls else {}
    work: dict[str, float] = defaultdict(float)
    for name, amount in spent.items():
        if name not in _NOT_RIVALS:
            work[credited.get(name, name)] += amount
    valid, total = trace[np.isfinite(trace["best"])], sum(work.values())
    if len(work) < 2 or len(valid) < 2 or total < (1 if problem.counts_calls else _LEAST_WORK):
        return {}
    # In quarters, so that a function's vast penalty does not overflow.
    behind = np.abs(valid["best"] / 4 - valid["best"][-1] / 4)
    nearest = _NEAREST_OF_REALS if problem.needs == {"functions", "real"} else _NEAREST
    nearness = -np.log(behind + nearest * (behind[0] or 1))
    # The first valid solution counts as coming e times nearer.
    gains = np.diff(nearness, prepend=nearness[0] - (not problem.counts_calls))
    finders = np.array([credited.get(name, name) for name in valid["method"].tolist()])
    paid = np.array([gains[finders == name].sum() for name in work]).clip(min=0)
    if not paid.any():
        return {}
    shares = np.array([paid / paid.sum(), np.array([*work.values()]) / total])
    return {"methods": {"names": np.array([*work]), "values": shares.T}}


def _by_name(arrays: Mapping[str, np.ndarray] | None) -> dict[str, Any]:
    return (
        dict(zip(arrays["names"].tolist(), arrays["values"].tolist(), strict=True))
        if arrays
        else {}
    )


class Lesson(NamedTuple):
    """Of one run."""

    family: str
    size: int
    is_function: bool
    # By method: its share of the gains, and of the work.
    shares: Mapping[str, Sequence[float]]
    # By kind of neighbourhood: how many variables were free where it gained.
    sizes: Mapping[str, float]

    def fits(self, problem: AnyProblem) -> bool:
        is_alike = (self.family, self.is_function) == (problem.family, problem.counts_calls)
        return is_alike and self.size / 2 <= problem.size <= 2 * self.size


@dataclass(frozen=True, eq=False)
class PaidMethods(ExperienceKind):
    """The latest runs' lessons, latest first."""

    stands_alone = False

    lessons: tuple[Lesson, ...]

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        lessons = []
        for run in reversed(runs):
            if "methods" in run.findings:
                shares, sizes = (_by_name(run.findings.get(key)) for key in ("methods", "sizes"))
                facts = run.problem.family, int(run.problem.size), run.problem.counts_calls
                lessons.append(Lesson(*facts, shares, sizes))
        return cls(tuple(lessons[:MOST_LESSONS])) if lessons else None

    def merged(self, later: Self) -> Self:
        return type(self)((later.lessons + self.lessons)[:MOST_LESSONS])

    def refusal(self, problem: AnyProblem) -> str | None:
        fits = all(lesson.fits(problem) for lesson in self.lessons)
        return None if fits else "its methods paid on other problems"

    @cached_property
    def favours(self) -> dict[str, float]:
        """A factor for each method whose gains outran its work, or fell behind, run after run."""
        leads = defaultdict(list)
        for lesson in self.lessons:
            for name, (paid, work) in lesson.shares.items():
                leads[name].append(math.log((paid + _SMALL_SHARE) / (work + _SMALL_SHARE)))
        favours = {}
        for name, own in leads.items():
            lead = statistics.fmean(own)
            if len(own) > 1 and abs(lead) > _STANDARD_ERRORS * statistics.stdev(own) / math.sqrt(
                len(own)
            ):
                favours[name] = min(max(math.exp(lead), 1 / MOST_FAVOUR), MOST_FAVOUR)
        return favours

    @cached_property
    def sizes(self) -> dict[str, float]:
        known = [lesson.sizes for lesson in self.lessons]
        names = dict.fromkeys(name for own in known for name in own)
        return {n: statistics.median(own[n] for own in known if n in own) for n in names}

    def describe(self) -> str:
        def named(name: str) -> str:
            size = self.sizes.get(name)
            return name + (f" with about {size:,.0f} variables free" if size else "")

        ranked = sorted(self.favours, key=self.favours.__getitem__, reverse=True)
        more = [named(name) for name in ranked if self.favours[name] >= NOTABLE]
        less = [name for name in ranked if self.favours[name] <= 1 / NOTABLE]
        is_function = any(lesson.is_function for lesson in self.lessons)
        hows = ("more calls", "fewer calls") if is_function else ("more time", "less time")
        turns = [
            f"{how} for {', '.join(who)}"
            for how, who in zip(hows, (more, less), strict=True)
            if who
        ]
        runs = f"{len(self.lessons)} run{'s' * (len(self.lessons) > 1)}"
        return f"what paid in {runs} ({'; '.join(turns) or 'no method stands out yet'})"

    def to_dict(self) -> dict[str, Any]:
        return {"lessons": [list(lesson) for lesson in self.lessons]}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        lessons = []
        for family, size, is_function, shares, sizes in data["lessons"]:
            shares = {name: (float(paid), float(work)) for name, (paid, work) in shares.items()}
            sizes = {name: float(free) for name, free in sizes.items()}
            numbers = [share for pair in shares.values() for share in pair]
            if not all(0 <= share <= 1 for share in numbers) or not all(
                1 <= free < math.inf for free in sizes.values()
            ):
                raise ValueError("a method's share or size is out of range")
            lessons.append(Lesson(str(family), int(size), bool(is_function), shares, sizes))
        return cls(tuple(lessons))
