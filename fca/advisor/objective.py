"""A user's continuous function, with its named variables, their bounds and perhaps a start."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np

from solver.calling.callers import FileFunction, UserFunction
from solver.runtime.errors import InputError

MAX_DIMENSION = 1000
Bound = float | Sequence[float] | np.ndarray


@dataclass(frozen=True, eq=False)
class Objective:
    """A function of a float array, to be minimised between `lower` and `upper`.

    `Objective.within(function, dimension, lower, upper, start, names)` makes one from a Python
    callable, or from "file.py:name", which then runs in a process of its own:

        Objective.within(lambda x: (x[0] - 3) ** 2 + abs(x[1]), 2, lower=[0, -1], upper=[10, 1])
    """

    function: UserFunction
    lower: np.ndarray
    upper: np.ndarray
    name: str = ""
    names: tuple[str, ...] = ()
    # NaN for a variable that may start anywhere.
    start: np.ndarray | None = None

    def __post_init__(self) -> None:
        if len(self.variables) != self.dimension:
            raise InputError(f"give a name for each of the {self.dimension} variables")
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(f"two variables are called {repeated[0]!r}")
        with np.errstate(all="ignore"):
            is_box = np.isfinite(self.upper - self.lower) & (self.lower < self.upper)
        for at in np.flatnonzero(~is_box):
            cause = "the lower bound must be below the upper bound, and both finite"
            raise InputError(f"{self.variables[at]}: {cause}")
        if self.start is not None:
            for at in np.flatnonzero((self.start < self.lower) | (self.start > self.upper)):
                raise InputError(f"{self.variables[at]}: the start is outside the bounds")

    @classmethod
    def within(
        cls,
        function: UserFunction | str | PathLike[str],
        dimension: int,
        lower: Bound = -5,
        upper: Bound = 5,
        start: Bound | None = None,
        names: Sequence[str] = (),
    ) -> "Objective":
        """A bound or a start is one number for all variables, or one for each."""
        if not 1 <= dimension <= MAX_DIMENSION:
            raise InputError(f"the dimension must be from 1 to {MAX_DIMENSION:,}")

        def spread(numbers: Bound, what: str) -> np.ndarray:
            if np.size(numbers) not in (1, dimension):
                raise InputError(f"give one {what} for all variables, or {dimension}")
            return np.full(dimension, np.ravel(numbers), float)

        if isinstance(function, str | PathLike):
            function = FileFunction.named(function)
        name = getattr(function, "title", None) or getattr(function, "__name__", "")
        first = None if start is None else spread(start, "start")
        box = spread(lower, "bound"), spread(upper, "bound")
        return cls(function, *box, str(name), tuple(names), first)

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.names or tuple(f"x{index}" for index in range(self.dimension))
