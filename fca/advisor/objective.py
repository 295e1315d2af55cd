"""A function of an array of reals, to be minimised between bounds."""

from collections.abc import Sequence
from os import PathLike

import numpy as np

from solver.calling.callers import FileFunction, UserFunction
from solver.problems.problem import BlackBox
from solver.problems.space import Space
from solver.runtime.errors import InputError

MAX_DIMENSION = 1000
Bound = float | Sequence[float] | np.ndarray


class Objective(BlackBox):
    """A `BlackBox` of reals that is minimised.

    `Objective.within(function, dimension, lower, upper, start, names)` makes one from a Python
    callable, or from "file.py:name", which then runs in a process of its own:

        Objective.within(lambda x: (x[0] - 3) ** 2 + abs(x[1]), 2, lower=[0, -1], upper=[10, 1])
    """

    @classmethod
    def within(
        cls,
        function: UserFunction | str | PathLike[str],
        dimension: int,
        lower: Bound = -5,
        upper: Bound = 5,
        start: Bound | None = None,
        names: Sequence[str] = (),
        name: str = "",
    ) -> "Objective":
        """A bound or a start is one number for all variables, or one for each."""
        if not 1 <= dimension <= MAX_DIMENSION:
            raise InputError(f"the dimension must be from 1 to {MAX_DIMENSION:,}")

        def spread(numbers: Bound, what: str) -> list[float]:
            if np.size(numbers) not in (1, dimension):
                raise InputError(f"give one {what} for all variables, or {dimension}")
            return list(np.full(dimension, np.ravel(numbers), float).tolist())

        if isinstance(function, str | PathLike):
            function = FileFunction.named(function)
        name = name or str(getattr(function, "title", None) or getattr(function, "__name__", ""))
        first = None if start is None else spread(start, "start")
        space = Space.box(spread(lower, "bound"), spread(upper, "bound"), first, tuple(names))
        return cls(function=function, variables=space, sense="min", name=name)
