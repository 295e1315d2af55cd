"""Good solutions of earlier problems, to start from when the variables are the same."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from solver.experience.fingerprints import fingerprints
from solver.experience.kind import ExperienceKind, Start
from solver.experience.variables import Variables
from solver.problems.problem import AnyProblem
from solver.problems.space import Value

MOST_SOLUTIONS = 6


class Remembered(NamedTuple):
    variables: Variables
    # Bits; or for typed variables their values, since bounds and choices may change.
    solution: np.ndarray
    # Of each variable's terms at the time; empty for a function, whose terms are hidden.
    fingerprints: np.ndarray

    def repeats(self, other: "Remembered") -> bool:
        return self.variables == other.variables and all(map(np.array_equal, self[1:], other[1:]))

    def as_start(self, problem: AnyProblem, variables: Variables, marks: np.ndarray) -> Start:
        """A variable that is new starts at 0, and counts as changed."""
        places = self.variables.places_of(variables)
        if not (problem.space.is_binary or problem.counts_calls):
            numbers = np.array(
                [
                    0 if one is None or isinstance(one, str) else one
                    for one in self.solution.tolist()
                ],
                float,
            )
            return Start(problem.completed(np.nan_to_num(numbers[places]) * (places >= 0)))
        if self.solution.dtype == object or not problem.space.is_binary:
            names = problem.space.names
            values = {names[at]: self.solution[p] for at, p in enumerate(places) if p >= 0}
            return Start(problem.completed(problem.space.nearest(values)))
        solution = self.solution[places] * (places >= 0)
        if problem.counts_calls:
            return Start(solution)
        changed = np.ones(problem.size, np.bool_)
        if len(self.fingerprints):
            changed[: len(places)] = (places < 0) | (self.fingerprints[places] != marks)
        return Start(
            problem.completed(solution) if problem.shown < problem.size else solution, changed
        )


def _changes(start: Start) -> int:
    return 0 if start.changed is None else int(np.count_nonzero(start.changed))


@dataclass(frozen=True, eq=False)
class GoodSolutions(ExperienceKind):
    """The best solution of each of the latest problems, latest first."""

    remembered: tuple[Remembered, ...]

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        problem = runs[0].problem
        valid = [run for run in reversed(runs) if run.solution is not None]
        if not valid:
            return None
        best = max(valid, key=lambda run: problem.sign * run.value).solution
        variables = Variables.of(problem)
        own = best[: problem.shown]
        if not problem.space.is_binary:
            pairs = zip(problem.space.variables, own.tolist(), strict=True)
            own = np.array([variable.value(number) for variable, number in pairs], object)
        return cls((Remembered(variables, own, fingerprints(problem, variables)),))

    def merged(self, later: Self) -> Self:
        kept: list[Remembered] = []
        for one in later.remembered + self.remembered:
            if len(kept) < MOST_SOLUTIONS and not any(map(one.repeats, kept)):
                kept.append(one)
        return type(self)(tuple(kept))

    def refusal(self, problem: AnyProblem) -> str | None:
        variables = Variables.of(problem)
        fits = any(one.variables.resembles(variables) for one in self.remembered)
        return None if fits else "its solutions are for other variables"

    @cached_property
    def is_series(self) -> bool:
        """False if its latest two problems are unlike each other."""
        if len(self.remembered) < 2:
            return True
        latest, earlier = (one.fingerprints for one in self.remembered[:2])
        return (
            len(latest) != len(earlier)
            or Start(self.remembered[0].solution, ~np.isin(latest, earlier)).is_near
        )

    def starts(self, problem: AnyProblem) -> list[Start]:
        """The solution whose problem has changed least comes first, and of equals the latest."""
        variables = Variables.of(problem)
        marks = fingerprints(problem, variables)
        starts = [
            one.as_start(problem, variables, marks)
            for one in self.remembered
            if one.variables.resembles(variables)
        ]
        return sorted(starts, key=_changes)

    def describe(self) -> str:
        return f"{len(self.remembered)} good solution{'s' * (len(self.remembered) != 1)}"

    def to_dict(self) -> dict[str, Any]:
        lists = list(dict.fromkeys(one.variables for one in self.remembered))
        return {
            "variables": [variables.to_json() for variables in lists],
            "solutions": [
                [
                    lists.index(one.variables),
                    one.solution.tolist()
                    if one.solution.dtype == object
                    else base64.b64encode(np.packbits(one.solution).tobytes()).decode(),
                    base64.b64encode(one.fingerprints.astype("<u4").tobytes()).decode(),
                ]
                for one in self.remembered
            ],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        lists = dict(enumerate(map(Variables.from_json, data["variables"])))
        remembered = []
        for number, packed, marks in data["solutions"]:
            size = lists[number].size
            if isinstance(packed, list):
                solution = np.array([one for one in packed if isinstance(one, Value)], object)
            else:
                solution = np.unpackbits(np.frombuffer(base64.b64decode(packed), np.uint8))[:size]
            marks = np.frombuffer(base64.b64decode(marks), "<u4")
            if len(solution) != size or len(marks) not in (0, size):
                raise ValueError("a solution does not fit its variables")
            remembered.append(Remembered(lists[number], solution, marks))
        return cls(tuple(remembered))
