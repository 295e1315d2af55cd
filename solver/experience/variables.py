"""Matching one problem's variables with another's: by name, so that a few may come and go."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver.problems.problem import AnyProblem

# Two problems are on the same variables if each has this share of the other's.
_SHARED = 0.5


class Variables(NamedTuple):
    size: int
    # Variables without names match by their place, and only in a problem of the same size.
    names: tuple[str, ...] | None = None

    @classmethod
    def of(cls, problem: AnyProblem) -> "Variables":
        names = problem.variable_names
        return cls(int(problem.shown), tuple(names)[: problem.shown] if names.given else None)

    def places_of(self, wanted: "Variables") -> np.ndarray:
        """Where each wanted variable stands among these, or -1."""
        if self.names is None or wanted.names is None or self == wanted:
            return np.arange(wanted.size) if self.size == wanted.size else np.full(wanted.size, -1)
        places = {name: place for place, name in enumerate(self.names)}
        return np.array([places.get(name, -1) for name in wanted.names])

    def resembles(self, other: "Variables") -> bool:
        if self.names is None or other.names is None or self == other:
            return self.size == other.size
        shared = len(set(self.names).intersection(other.names))
        return shared >= _SHARED * max(self.size, other.size)

    def to_json(self) -> int | Sequence[str]:
        return self.names or self.size

    @classmethod
    def from_json(cls, data: int | Sequence[str]) -> "Variables":
        variables = cls(data) if isinstance(data, int) else cls(len(data), tuple(map(str, data)))
        if variables.size < 1:
            raise ValueError("it lists no variables")
        return variables
