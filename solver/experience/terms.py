"""The terms that earlier functions were found to have, with what is known of their weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple, Self, cast

import numpy as np

from solver.experience.kind import ExperienceKind, Findings
from solver.experience.variables import Variables
from solver.problems.problem import AnyProblem, BlackBox
from solver.problems.walsh import MAX_ORDER, Expected, Scope, Terms, reaches_most

# A term is forgotten once this many runs in a row have not found it.
_MOST_ABSENCES = 3
# The latest run's part in a running mean.
_RECENCY = 0.5
# Two runs that share less of their interactions than this were on unrelated functions.
_RELATED = 0.25


class Memory(NamedTuple):
    weight: float
    # The mean square of its change from run to run; negative until it has been seen twice.
    change: float = -1.0
    absences: int = 0


def found_terms(findings: Findings) -> Terms | None:
    return Terms.of_arrays(findings["terms"]) if "terms" in findings else None


def with_found_subsets(problem: AnyProblem, findings: Findings) -> AnyProblem:
    """A function with no `subsets` takes those that a run found, which give it distances."""
    terms = found_terms(findings)
    if terms is None or len(problem.scopes()[1]):
        return problem
    # With no terms, one variable alone says that none interact.
    return replace(cast(BlackBox, problem), subsets=list(terms.subsets()) or [[0]])


@dataclass(frozen=True, eq=False)
class KnownTerms(ExperienceKind):
    """Walsh terms of the fitness, on the latest function's variables."""

    variables: Variables
    memories: Mapping[Scope, Memory]
    # As in `Terms`. Exactness is the latest run's, and is only shown: the next run checks anew.
    is_measured: bool
    is_exact: bool = False

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        own = [
            cls(
                Variables.of(run.problem),
                dict(zip(terms.scopes, map(Memory, terms.weights.tolist()), strict=True)),
                terms.is_measured,
                terms.is_exact,
            )
            for run in runs
            if (terms := found_terms(run.findings)) and np.isfinite(terms.weights).all()
        ]
        return reduce(cls.merged, own) if own else None

    def merged(self, later: Self) -> Self:
        if not self.variables.resembles(later.variables) or later.is_measured > self.is_measured:
            return later
        earlier = self._on(later.variables)
        if self.is_measured > later.is_measured:
            # A run that ended early has seen only a trend, and does not disprove the terms.
            kept = _aged(earlier)
            return type(self)(later.variables, kept, True) if kept else later
        pairs = [{scope for scope in part if len(scope) > 1} for part in (earlier, later.memories)]
        if self.is_measured and len(pairs[0] & pairs[1]) < _RELATED * min(map(len, pairs)):
            return later
        memories = _aged(earlier) if self.is_measured else {}
        for scope, new in later.memories.items():
            old = earlier.get(scope)
            memories[scope] = _followed(old, new, self.is_measured) if old else new
        return type(self)(later.variables, memories, self.is_measured, later.is_exact)

    def _on(self, variables: Variables) -> dict[Scope, Memory]:
        """Under other variables' numbers, without the terms of those that have gone."""
        places = variables.places_of(self.variables).tolist()
        moved = (
            (sorted(places[one] for one in scope), memory)
            for scope, memory in self.memories.items()
        )
        return {tuple(scope): memory for scope, memory in moved if scope[0] >= 0}

    def expected(self, problem: AnyProblem) -> Expected | None:
        if not (memories := self._on(Variables.of(problem))):
            return None
        table = np.array(list(memories.values()), float)
        weights, changes = table[:, 0], table[:, 1]
        orders = np.array([len(scope) for scope in memories])
        changes[changes < 0] = np.square(weights[changes < 0])
        # A few runs say little about one term, so it borrows from others of its order.
        pooled = (np.bincount(orders, changes) / np.bincount(orders).clip(min=1))[orders]
        floor = 1e-3 * np.square(weights).mean() + 1e-300
        spreads = np.sqrt(0.15 * changes + 0.35 * pooled + floor)
        terms = Terms(problem.size, list(memories), weights, is_measured=self.is_measured)
        return Expected(terms, spreads)

    def refusal(self, problem: AnyProblem) -> str | None:
        if not problem.counts_calls:
            return "its terms are for a Python function"
        fits = self.variables.resembles(Variables.of(problem))
        return None if fits else "its terms are for other variables"

    def describe(self) -> str:
        count, kind = len(self.memories), "exact" if self.is_exact else "approximate"
        return f"{count:,} term{'s' * (count != 1)} of an {kind} model"

    def to_dict(self) -> dict[str, Any]:
        return {
            "variables": self.variables.to_json(),
            "exact": self.is_exact,
            "measured": self.is_measured,
            "terms": [[list(scope), *memory] for scope, memory in self.memories.items()],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        variables = Variables.from_json(data["variables"])
        memories = {
            tuple(sorted({int(one) for one in scope})): Memory(
                float(weight), float(change), int(absences)
            )
            for scope, weight, change, absences in data["terms"]
        }
        for scope, memory in memories.items():
            if not (0 < len(scope) <= MAX_ORDER and scope[0] >= 0 and scope[-1] < variables.size):
                raise ValueError("a term does not fit its variables")
            if not math.isfinite(memory.weight + memory.change):
                raise ValueError("a term's weight is not finite")
        if "measured" not in data:
            # Version 0.1 called any probed terms exact.
            is_measured = bool(data["exact"]) and reaches_most(memories, variables.size)
            return cls(variables, memories, is_measured)
        return cls(variables, memories, bool(data["measured"]), bool(data["exact"]))


def _aged(memories: Mapping[Scope, Memory]) -> dict[Scope, Memory]:
    return {
        scope: memory._replace(absences=memory.absences + 1)
        for scope, memory in memories.items()
        if memory.absences + 1 < _MOST_ABSENCES
    }


def _followed(old: Memory, new: Memory, is_measured: bool) -> Memory:
    """A measured weight replaces the one before; a trend's is noisy, and is averaged with it."""
    step = new.weight - old.weight
    change = min(step * step, 1e300)
    if old.change >= 0:
        change = old.change + _RECENCY * (change - old.change)
    return Memory(new.weight if is_measured else old.weight + _RECENCY * step, change, new.absences)
