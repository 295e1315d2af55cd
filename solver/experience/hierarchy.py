"""The groups of variables that earlier functions were found to have, level upon level."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

from solver.experience.kind import ExperienceKind
from solver.experience.variables import Variables
from solver.problems.hierarchy import Group, GroupTree
from solver.problems.problem import AnyProblem
from solver.problems.walsh import Scope

# Two runs that share less of their groups than this were on unrelated functions.
_RELATED_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class KnownHierarchy(ExperienceKind):
    """On the latest function's variables."""

    variables: Variables
    hierarchy: GroupTree

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        own = [
            cls(Variables.of(run.problem), GroupTree.of_arrays(arrays, run.problem.size))
            for run in runs
            if (arrays := run.findings.get("hierarchy"))
        ]
        return reduce(cls.merged, own) if own else None

    def merged(self, later: Self) -> Self:
        """A run that ended early has not seen every group, so those that fit with its own stay."""
        if not self.variables.resembles(later.variables):
            return later
        earlier, latest = self.on(later.variables).groups, later.hierarchy.groups
        shared = {one.variables for one in earlier} & {one.variables for one in latest}
        if len(shared) < _RELATED_SHARE * min(len(earlier), len(latest)):
            return later
        return type(self)(later.variables, _nested([*latest, *earlier], later.variables.size))

    def on(self, variables: Variables) -> GroupTree:
        """Under other variables' numbers, without those that have gone."""
        places = variables.places_of(self.variables).tolist()

        def moved(scope: Scope) -> Scope:
            return tuple(sorted(places[one] for one in scope if places[one] >= 0))

        groups = self.hierarchy.groups
        return _nested(
            (Group(moved(one.variables), tuple(map(moved, one.moves))) for one in groups),
            variables.size,
        )

    def refusal(self, problem: AnyProblem) -> str | None:
        if not problem.counts_calls:
            return "its groups are for a Python function"
        fits = self.variables.resembles(Variables.of(problem))
        return None if fits else "its groups are for other variables"

    def describe(self) -> str:
        count, levels = len(self.hierarchy), self.hierarchy.levels.max(initial=0)
        return f"{count:,} group{'s' * (count != 1)} on {levels} level{'s' * int(levels != 1)}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "variables": self.variables.to_json(),
            "groups": [
                [list(one.variables), [list(move) for move in one.moves]]
                for one in self.hierarchy.groups
            ],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        variables, groups = Variables.from_json(data["variables"]), []
        for held, moves in data["groups"]:
            scope, *flips = (tuple(sorted(set(map(int, one)))) for one in (held, *moves))
            if not (scope and scope[0] >= 0 and scope[-1] < variables.size):
                raise ValueError("a group does not fit its variables")
            if not all(map(set(scope).issuperset, flips)):
                raise ValueError("a move leaves its group")
            groups.append(Group(scope, tuple(flips)))
        return cls(variables, _nested(groups, variables.size))


def _nested(groups: Iterable[Group], size: int) -> GroupTree:
    """Without the groups that repeat or cross one that comes before them."""
    kept: dict[frozenset[int], Group] = {}
    holding: dict[int, list[frozenset[int]]] = {}
    for group in groups:
        own = frozenset(group.variables)
        met = {other for variable in own for other in holding.get(variable, ())}
        if len(own) > 1 and all(own < other or own > other for other in met):
            kept[own] = group
            for variable in own:
                holding.setdefault(variable, []).append(own)
    return GroupTree(size, tuple(sorted(kept.values(), key=lambda one: len(one.variables))))
