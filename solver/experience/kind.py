"""What a run leaves to learn from, and what every kind of experience must be able to do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from solver.problems.problem import AnyProblem

# Named arrays that an optimiser leaves, under the name of the kind that reads them.
Findings = Mapping[str, Mapping[str, np.ndarray]]

_MOST_CHANGED = 0.6


class Start(NamedTuple):
    """A solution to begin from."""

    solution: np.ndarray
    # For each variable, whether its terms differ from those it was found under; None if unknown.
    changed: np.ndarray | None = None

    @property
    def is_near(self) -> bool:
        """Whether its problem is known to be much like this one."""
        changed = self.changed
        return changed is not None and bool(changed.sum() <= _MOST_CHANGED * len(changed))


class ExperienceKind(ABC):
    """One thing that a bias remembers. Objects never change: merging makes a new one.

    An optimiser applies a kind by asking its task for it, or through `starts`.
    """

    # Whether it is reason enough to apply a bias.
    stands_alone: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def collect(cls, runs: Sequence[Any], scheme: Any) -> Self | None:
        """From the `Experience` of runs on one problem, oldest first; None if they teach none."""

    @abstractmethod
    def merged(self, later: Self) -> Self: ...

    @abstractmethod
    def refusal(self, problem: AnyProblem) -> str | None:
        """Why it cannot apply to a problem, if it cannot."""

    @abstractmethod
    def describe(self) -> str:
        """What it holds, in a few words: "3 good solutions"."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""

    @classmethod
    @abstractmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The data may come from a stranger: raise KeyError, TypeError or ValueError if damaged."""

    def starts(self, problem: AnyProblem) -> list[Start]:
        """Solutions that it suggests, the most promising first."""
        return []
