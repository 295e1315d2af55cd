"""What the LP and MPS readers collect, a line at a time, until it is a whole model."""

import math
from array import array

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.formats.parsing import quoted
from solver.problems.linear import ONE, LinearModel, Terms
from solver.problems.problem import Sense
from solver.runtime.errors import InputError

# Solvers write an open bound as a number from this size up.
_INFINITE_FROM = 1e20


class Columns(dict[str, int]):
    """Each name's position. Looking up a new name adds a column."""

    def __missing__(self, name: str) -> int:
        position = self[name] = len(self)
        return position


class Draft:
    def __init__(self) -> None:
        self.sense: Sense = "min"
        self.columns = Columns()
        # Where none is stated, a column runs from 0 up.
        self.lower: dict[int, float] = {}
        self.upper: dict[int, float] = {}
        self.integers: set[int] = set()
        self.bits: set[int] = set()
        self.row_names: list[str] = []
        self.row_lower, self.row_upper = array("d"), array("d")
        # The terms, as in `Terms`. Few have a second column, so that is kept by the term's place.
        self.rows, self.first, self.values = array("i"), array("i"), array("d")
        self.second: dict[int, int] = {}

    def add_term(self, row: int, value: float, first: int = ONE, second: int = ONE) -> None:
        if second != ONE:
            self.second[len(self.values)] = second
        self.rows.append(row)
        self.first.append(first)
        self.values.append(value)

    def add_row(self, name: str, lower: float, upper: float) -> None:
        self.row_names.append(name)
        self.row_lower.append(lower)
        self.row_upper.append(upper)

    def model(self) -> LinearModel:
        size, bits = len(self.columns), list(self.bits)
        lower = _opened(_filled(size, 0.0, self.lower))
        upper = _opened(_filled(size, math.inf, self.upper))
        lower[bits], upper[bits] = lower[bits].clip(min=0), upper[bits].clip(max=1)
        second = _filled(len(self.values), ONE, self.second).astype(np.int32)
        rows, first, values = map(np.asarray, (self.rows, self.first, self.values))
        return LinearModel(
            sense=self.sense,
            names=list(self.columns),
            lower=lower,
            upper=upper,
            is_integer=np.isin(np.arange(size), [*self.integers, *bits]),
            terms=Terms(rows, first, second, values),
            row_names=self.row_names,
            row_lower=_opened(np.array(self.row_lower)),
            row_upper=_opened(np.array(self.row_upper)),
        )


def _filled(size: int, default: float, stated: dict[int, float] | dict[int, int]) -> np.ndarray:
    values = np.full(size, default)
    values[list(stated)] = list(stated.values())
    return values


def _opened(bounds: np.ndarray) -> np.ndarray:
    return np.where(np.abs(bounds) >= _INFINITE_FROM, np.copysign(np.inf, bounds), bounds)


def model_number(word: str) -> float:
    try:
        # Fortran marks an exponent with D.
        number = float(word.lower().replace("d", "e"))
    except ValueError:
        number = math.nan
    if math.isnan(number) or "_" in word:
        raise InputError(f"expected a number, found {quoted(word)}")
    is_long = abs(number) >= EXACT_BELOW and word.lstrip("+-").isdecimal()
    if is_long and (math.isinf(number) or int(word) != number):
        raise InputError(f"{word[:40]} would be rounded in this format; OPB and WCNF keep it exact")
    return number


def unsupported(things: str) -> InputError:
    return InputError(f"has {things}, which are not supported")
