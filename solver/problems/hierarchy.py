"""Groups of variables that belong together, and groups of those groups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from solver.problems.problem import starts_of
from solver.problems.walsh import Scope


class Group(NamedTuple):
    variables: Scope
    # The variables to flip between one of its good settings and another. Unlike the settings
    # themselves, these outlast a move of the optimum.
    moves: tuple[Scope, ...] = ()
    # The run's calls when it was formed, and the bits by which it beat chance; 0 if recalled.
    calls: int = 0
    evidence: float = 0.0


@dataclass(frozen=True, eq=False)
class GroupTree:
    """Any two groups are nested or apart, and a group comes after those that it holds."""

    size: int
    groups: tuple[Group, ...]

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def levels(self) -> np.ndarray:
        """Of each group: one more than that of the highest group in it, and at least 1."""
        reached, levels = np.zeros(self.size, np.int64), np.zeros(len(self), np.int64)
        for number, group in enumerate(self.groups):
            inside = list(group.variables)
            reached[inside] = levels[number] = reached[inside].max() + 1
        return levels

    @property
    def coverage(self) -> float:
        """The share of the variables that are in a group."""
        return len({one for group in self.groups for one in group.variables}) / self.size

    def distances(self) -> np.ndarray:
        """(size, size): the level at which two variables first share a group, or the top's + 1."""
        distances = np.full((self.size, self.size), self.levels.max(initial=0) + 1.0)
        for group, level in zip(self.groups[::-1], self.levels[::-1], strict=True):
            distances[np.ix_(group.variables, group.variables)] = level
        np.fill_diagonal(distances, 0)
        return distances

    def arrays(self) -> dict[str, np.ndarray]:
        """As a run's findings hold them."""
        starts, variables = _packed(group.variables for group in self.groups)
        move_starts, move_variables = _packed(chain(*(group.moves for group in self.groups)))
        return {
            "starts": starts,
            "variables": variables,
            "levels": self.levels,
            "calls": np.array([group.calls for group in self.groups], np.int64),
            "evidence": np.array([group.evidence for group in self.groups]),
            "first_moves": starts_of([len(group.moves) for group in self.groups]),
            "move_starts": move_starts,
            "move_variables": move_variables,
        }

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray], size: int) -> "GroupTree":
        scopes = _unpacked(arrays["starts"], arrays["variables"].tolist())
        moves = _unpacked(arrays["move_starts"], arrays["move_variables"].tolist())
        facts = arrays["calls"].tolist(), arrays["evidence"].tolist()
        return cls(size, tuple(map(Group, scopes, _unpacked(arrays["first_moves"], moves), *facts)))


def _packed(scopes: Iterable[Scope]) -> tuple[np.ndarray, np.ndarray]:
    scopes = list(scopes)
    return starts_of([len(scope) for scope in scopes]), np.fromiter(chain(*scopes), np.int32)


def _unpacked(starts: np.ndarray, entries: list[Any]) -> list[tuple[Any, ...]]:
    return [tuple(entries[start:end]) for start, end in pairwise(starts.tolist())]
