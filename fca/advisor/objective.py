"""A user's continuous function, and loading one from a Python file."""

import inspect
import math
import runpy
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from solver.runtime.errors import InputError

MAX_DIMENSION = 1000
Bound = float | Sequence[float] | np.ndarray


@dataclass(frozen=True, eq=False)
class Objective:
    """A function of a float array, to be minimised between `lower` and `upper`."""

    function: Callable[[np.ndarray], float]
    lower: np.ndarray
    upper: np.ndarray
    name: str = ""

    def __post_init__(self) -> None:
        if not (np.isfinite(self.upper - self.lower).all() and (self.lower < self.upper).all()):
            raise InputError("each lower bound must be below its upper bound, and both finite")

    @classmethod
    def within(
        cls,
        function: Callable[[np.ndarray], float],
        dimension: int,
        lower: Bound = -5,
        upper: Bound = 5,
    ) -> "Objective":
        """A bound is one number for all variables, or one for each."""
        if not 1 <= dimension <= MAX_DIMENSION:
            raise InputError(f"the dimension must be from 1 to {MAX_DIMENSION:,}")
        if {np.size(lower), np.size(upper)} - {1, dimension}:
            raise InputError(f"give one bound for all variables, or {dimension}")
        name = getattr(function, "__name__", "")
        return cls(
            function, np.full(dimension, lower, float), np.full(dimension, upper, float), name
        )

    @property
    def dimension(self) -> int:
        return len(self.lower)

    def __call__(self, point: np.ndarray) -> float:
        """The value at a point; infinite where the function is undefined."""
        try:
            answer: Any = self.function(point)
        except Exception as error:
            raise InputError(f"{self._title} raised {described(error)} at {point}") from error
        try:
            value = float(answer.item() if isinstance(answer, np.ndarray) else answer)
        except (TypeError, ValueError) as error:
            raise InputError(f"{self._title} must return one number, not {answer!r:.60}") from error
        return value if math.isfinite(value) else math.inf

    @property
    def _title(self) -> str:
        return f"the function {self.name}".strip()


def split_reference(reference: str) -> tuple[str, str]:
    """The file and the name, perhaps empty, in `file.py:name`."""
    file, colon, name = reference.rpartition(":")
    return (file, name) if colon and name.isidentifier() else (reference, "")


def load_function(reference: str) -> Callable[..., Any]:
    """Run `file.py` and take the function that `file.py:name` names, or else its only one."""
    file, name = split_reference(reference)
    if not Path(file).is_file():
        raise InputError("no such file; name a function as file.py:name", file)
    names = _run(Path(file))
    own = [
        key
        for key, value in names.items()
        if inspect.isfunction(value) and value.__module__ == names["__name__"] and key[0] != "_"
    ]
    if not name and len(own) == 1:
        name = own[0]
    if not callable(names.get(name)):
        cause = f"has no function {name!r}" if name else "name a function as file.py:name"
        raise InputError(f"{cause}; it defines {', '.join(own) or 'none'}", file)
    function: Callable[..., Any] = names[name]
    return function


def _run(file: Path) -> dict[str, Any]:
    # As under `python file.py`, the file may import its neighbours.
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        return runpy.run_path(str(file))
    except (Exception, SystemExit) as error:
        raise InputError(f"failed with {described(error)}", file) from error


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
