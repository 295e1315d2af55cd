"""The distinct valid solutions that are known of a stated problem, and a bound on all others."""

import math
from typing import NamedTuple

import numpy as np

from solver.alternatives.listing import Alternatives
from solver.alternatives.mirroring import aligned, anchors_of, mirrored_parts
from solver.experience.kind import Findings
from solver.problems.exact import EXACT_BELOW
from solver.problems.problem import Problem
from solver.search.result import Result

KIND = "alternatives"
# HiGHS's values of mixed models are right to about this share.
_MIXED_PRECISION = 1e-7
# Two corners of a linear program differ by at least this share in some variable.
_CORNER_DISTANCE = 1e-5


class Entry(NamedTuple):
    fitness: float
    solution: np.ndarray


class Pool:
    """Solutions are distinct if they differ in the user's discrete variables, mirroring aside."""

    def __init__(self, problem: Problem, result: Result, count: int) -> None:
        self.problem, self.count, self.own = problem, count, result.solution
        self.is_discrete = ~problem.space.of_type("real")
        self.parts = mirrored_parts(problem)
        self._votes = np.ones(problem.size)
        if self.parts is not None:
            self._votes[anchors_of(self.parts)] += 0.5
        self._own_key = self.key(self.own) if self.is_discrete.any() else b""
        self._entries = {self._own_key: Entry(self.fitness(self.own), self.own)}
        # The keys of solutions whose reals stay as they are.
        self.settled = {self._own_key}
        self._ranks: dict[bytes, tuple[float, int]] = {}
        # No solution outside the pool is fitter. That may rest on HiGHS's floating point.
        self.ceiling, self.rests_on_highs = math.inf, False
        if result.bound is not None:
            self.lower_ceiling(problem.sign * result.bound, result.ending != "proved")
        self.closing_seconds = result.cpu_seconds * (result.ending in ("proved", "tolerance"))
        self._listed: list[Entry] | None = None
        self._kept = result.findings.get(KIND, {})
        self.take_elites(result.findings)
        for solution in self._kept.get("solutions", ()):
            self.add(solution)
        if self._kept:
            self.lower_ceiling(*self._kept["ceiling"].tolist())

    def fitness(self, solution: np.ndarray) -> float:
        return self.problem.sign * self.problem.evaluate(solution)

    def lower_ceiling(self, ceiling: float, rests_on_highs: bool = False) -> None:
        if ceiling < self.ceiling:
            self.ceiling, self.rests_on_highs = ceiling, bool(rests_on_highs)

    def take_elites(self, findings: Findings) -> None:
        """They are ranked, and half may be mirror images."""
        elites, size = findings.get("elites", {}), self.problem.size
        if not self.problem.space.is_binary:
            for point in elites.get("points", ()) if self.is_discrete.any() else ():
                self.add(point)
            return
        for packed in elites.get("solutions", [])[: 2 * self.count]:
            self.add(np.unpackbits(packed, count=size))

    def turned(self, solution: np.ndarray) -> np.ndarray:
        """With the held values, and mirrored to be as like the run's own as it can."""
        problem = self.problem
        solution = problem.with_held_values(problem.completed(solution[: problem.size]))
        if self.parts is not None:
            solution = aligned(solution, self.own, self.parts, self._votes)
        return solution

    def add(self, solution: np.ndarray, settles: bool = False) -> Entry | None:
        """Its entry, if it is valid and new. A mixed solution also replaces a worse twin.

        One that `settles` replaces any, since a twin gains only by using up the rows' tolerance.
        """
        problem = self.problem
        solution = self.turned(solution)
        known = self._entries.get(key := self.key(solution))
        is_fixed = problem.space.is_binary or key in self.settled
        if (known and is_fixed) or problem.violations(solution):
            return None
        entry = Entry(self.fitness(solution), solution)
        if known and not (settles or self.exceeds(entry.fitness, known.fitness)):
            return None
        self._entries[key], self._listed = entry, None
        self._ranks[key] = -entry.fitness, int(np.count_nonzero(solution != self.own))
        return entry

    def key(self, solution: np.ndarray) -> bytes:
        own = solution[: self.problem.shown]
        if self.problem.space.is_binary:
            return np.packbits(own).tobytes()
        if self.is_discrete.any():
            return own[self.is_discrete].tobytes()
        near = (
            key
            for key, (_, other) in self._entries.items()
            if np.allclose(own, other, _CORNER_DISTANCE, _CORNER_DISTANCE)
        )
        return next(near, own.tobytes())

    def _others(self) -> list[Entry]:
        """The fittest first, and among equals those that change the least."""
        return [self._entries[key] for key in sorted(self._ranks, key=self._ranks.__getitem__)]

    @property
    def listed(self) -> list[Entry]:
        if self._listed is None:
            self._listed = [self._entries[self._own_key], *self._others()[: self.count - 1]]
        return self._listed

    @property
    def threshold(self) -> float:
        """What a solution has to beat to be listed."""
        return self.listed[-1].fitness if len(self.listed) == self.count else -math.inf

    def exceeds(self, fitness: float, other: float) -> bool:
        """By more than rounding."""
        problem = self.problem
        if problem.is_whole or not math.isfinite(other):
            return bool(fitness > other)
        size = max(1, abs(other - problem.sign * problem.constant))
        mixed = 0 if problem.space.is_binary else _MIXED_PRECISION * size
        return bool(fitness > other + problem.scale.rounding + mixed)

    @property
    def is_complete(self) -> bool:
        return not self.exceeds(self.ceiling, self.threshold)

    def findings(self) -> Findings:
        """To be stored with the run, so that no search is made twice."""
        others = self._others()
        room = max(self.count - 1, len(self._kept.get("solutions", ())))
        ceiling = max([self.ceiling, *(one.fitness for one in others[room : room + 1])])
        ceiling = math.inf if EXACT_BELOW < abs(ceiling) < math.inf else ceiling
        solutions = np.array([one.solution for one in others[:room]], self.own.dtype)
        facts = np.array([ceiling, self.rests_on_highs], float)
        return {KIND: {"solutions": solutions, "ceiling": facts}}

    def alternatives(self) -> Alternatives:
        problem, listed = self.problem, self.listed
        points = np.array([one.solution[: problem.shown] for one in listed])
        bests = [problem.sign * one.fitness + 0 for one in listed]
        unlisted = [one.fitness for one in self._others()[self.count - 1 : self.count]]
        ceiling = max([self.ceiling, *unlisted])
        is_sure = [self.exceeds(one.fitness, ceiling) for one in listed]
        notes = self._notes(may_tie=not is_sure[-1])
        return Alternatives(problem, points, bests, self.is_complete, notes, is_sure)

    def _notes(self, may_tie: bool) -> list[str]:
        proved = "Proved" + " within HiGHS's tolerances" * self.rests_on_highs
        is_all = self.ceiling == -math.inf and len(self._entries) <= self.count
        if not self.is_discrete.any():
            kind = (
                "Worse solutions of a linear program run into each other, so only optimal corners"
            )
            return [f"{kind} are listed.", *[f"{proved}: the optimum is unique."] * is_all]
        if self.is_complete:
            notes = [f"{proved}: {'there is no other' if is_all else 'no other beats the last'}."]
            notes += ["Others may tie with it."] * may_tie
        else:
            notes = ["Others as good may exist."]
        if self.parts is not None and (self.parts >= 0).any():
            notes.append("Swapping 0 and 1 throughout a connected part counts as no change.")
        return notes
