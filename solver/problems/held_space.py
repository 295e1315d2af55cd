"""The variables of a function that are left to search, once some are held."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from solver.problems.names import Names
from solver.problems.space import Space, Value, Values, Variable


class HeldSpace(Space):
    """Its points have only the free variables; what the user and the function see has all."""

    def __init__(self, whole: Space, held: Mapping[str, Value], **structure: Any) -> None:
        """`structure` is what else the problem knew of all its variables, for when it is unheld."""
        self._whole, self._held, self.structure = whole, held, structure
        self._fixed = whole.point({}).astype(float)
        self._is_held = np.zeros(len(whole), np.bool_)
        for name, value in held.items():
            at = whole.names.positions[name]
            self._fixed[at], self._is_held[at] = whole[at].number(value), True
        left = self._left() if whole.variables else {}
        self.free = np.array([*left], int) if whole.variables else np.flatnonzero(~self._is_held)
        if not len(self.free):
            # A search needs a variable, and this one leaves it a single call to make.
            name, value = next(iter(held.items()))
            left = {0: Variable(name, "choice", choices=[value])}
        super().__init__(left.values(), whole.by_name)
        if not left:
            self.names = Names(whole.names.labels[at] for at in self.free.tolist())

    def _left(self) -> dict[int, Variable]:
        """The free variables that can still apply. A held parent passes on its own condition."""
        whole, parents = self._whole, {one[0]: one[1:] for one in self._whole.conditions}
        possible: dict[int, Variable] = {}
        for at, variable in enumerate(whole.variables):
            if at in parents:
                parent, numbers = parents[at]
                if parent not in possible:
                    continue
                if self._is_held[parent]:
                    if self._fixed[parent] not in numbers:
                        continue
                    variable = replace(variable, when=possible[parent].when)
            possible[at] = variable
        return {at: variable for at, variable in possible.items() if not self._is_held[at]}

    @property
    def whole(self) -> Space:
        return self._whole

    def whole_point(self, point: np.ndarray) -> np.ndarray:
        whole = self._fixed.copy()
        whole[self.free] = point[: len(self.free)]
        return whole.astype(np.uint8) if self._whole.is_binary else whole

    def values(self, point: np.ndarray) -> dict[Hashable, Any]:
        return self._whole.values(self.whole_point(point))

    def argument(self, point: np.ndarray) -> Any:
        return self._whole.argument(self.whole_point(point))

    def plain(self, point: np.ndarray) -> str | dict[Hashable, Any]:
        return self._whole.plain(self.whole_point(point))

    def point(self, values: Values) -> np.ndarray:
        """From values for all the variables; those of the held ones are passed over."""
        if isinstance(values, Mapping):
            values = {**values, **self._held}
        point = np.zeros(len(self), np.uint8 if self.is_binary else float)
        point[: len(self.free)] = self._whole.point(values)[self.free]
        return np.where(self.applies(point), point, self._unnamed()).astype(point.dtype)
