"""Expected running times (ERT) of algorithms on functions, by dimension and target."""

import math
import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from solver.runtime.errors import InputError

# BBOB's number, or a name for a function from anywhere else.
Function = int | str

UNKNOWN = -1
MAX_CELLS = 20_000_000
MAX_DIMENSION = 10_000_000
_NUMBERED = re.compile(r"f?\s*([0-9]{1,9}(?:[.,][0-9]+)?(?:e\+0[0-8])?)", re.IGNORECASE)


class Case(NamedTuple):
    function: Function
    dimension: int


class Cell(NamedTuple):
    algorithm: str
    function: Function
    dimension: int
    target: float
    ert: float
    successes: int | None = None
    runs: int | None = None

    @property
    def text(self) -> str:
        """The ERT, with its successes where some runs failed."""
        ert = ert_text(self.ert)
        partly = self.successes and self.runs and self.successes < self.runs
        return f"{ert} ({self.successes}/{self.runs})" if partly and self.ert < np.inf else ert


def ert_text(ert: float) -> str:
    return "failed" if ert == np.inf else f"{ert:,.{int(ert < 100)}f}"


def parse_function(cell: str) -> Function:
    """BBOB's number however it is written, as in 3, f03, 3,0 or 3.0e+00; else the name."""
    numbered = _NUMBERED.fullmatch(normalize("NFKC", cell))
    number = float(numbered[1].replace(",", ".")) if numbered else math.nan
    return int(number) if number.is_integer() else cell


def function_label(function: Function) -> str:
    return f"f{function}" if isinstance(function, int) else function


def compact(number: float) -> str:
    """A target or a penalty as people write it: 1e-8, 0.5, 1e6."""
    power = f"{number:.0e}"
    text = power if power[0] == "1" and float(power) == number else f"{number:.15g}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def case_order(case: Case) -> tuple[bool, Function, int]:
    return isinstance(case.function, str), case.function, case.dimension


@dataclass(frozen=True, eq=False)
class PerformanceTable:
    """The arrays have the shape (algorithms, cases, targets), loosest target first.

    An ERT is infinite where every run failed, and NaN where the algorithm was not run.
    `successes` and `runs` are `UNKNOWN` where the source does not give them.
    """

    algorithms: tuple[str, ...]
    cases: tuple[Case, ...]
    targets: tuple[float, ...]
    ert: np.ndarray
    successes: np.ndarray
    runs: np.ndarray

    @classmethod
    def blank(
        cls, algorithms: Iterable[str], cases: Iterable[Case], targets: Iterable[float]
    ) -> "PerformanceTable":
        """A table in which nothing was run. Algorithms keep their order; the rest is sorted."""
        axes = (
            tuple(dict.fromkeys(algorithms)),
            tuple(sorted(set(cases), key=case_order)),
            tuple(sorted(set(targets), reverse=True)),
        )
        shape = tuple(map(len, axes))
        if shape[0] * shape[1] * shape[2] > MAX_CELLS:
            raise InputError(
                "{:,} algorithms × {:,} cases × {:,} targets".format(*shape)
                + f" is past the limit of {MAX_CELLS:,} cells"
            )
        counts = np.full(shape, UNKNOWN, np.int32)
        return cls(*axes, np.full(shape, np.nan), counts, counts.copy())

    @classmethod
    def from_cells(cls, cells: Iterable[Cell]) -> "PerformanceTable":
        cells = list(cells)
        algorithms = [cell.algorithm for cell in cells]
        cases = [Case(cell.function, cell.dimension) for cell in cells]
        targets = [cell.target for cell in cells]
        table = cls.blank(algorithms, cases, targets)
        where = table.positions(algorithms, cases, targets)
        table.ert[where] = [cell.ert for cell in cells]
        table.successes[where] = [_stored(cell.successes) for cell in cells]
        table.runs[where] = [_stored(cell.runs) for cell in cells]
        return table

    @property
    def functions(self) -> tuple[Function, ...]:
        return tuple(dict.fromkeys(case.function for case in self.cases))

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(sorted({case.dimension for case in self.cases}))

    @property
    def was_run(self) -> np.ndarray:
        """Booleans (algorithms, cases)."""
        return np.asarray((~np.isnan(self.ert)).any(axis=2))

    def positions(
        self, algorithms: Iterable[str], cases: Iterable[Case], targets: Iterable[float]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return (
            positions_in(algorithms, self.algorithms),
            positions_in(cases, self.cases),
            positions_in(targets, self.targets),
        )

    def cells(self) -> Iterator[Cell]:
        """Every cell that was run."""
        ran = ~np.isnan(self.ert)
        columns = (*np.nonzero(ran), self.ert[ran], self.successes[ran], self.runs[ran])
        for row, case, target, ert, successes, runs in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            function, dimension = self.cases[case]
            name, level = self.algorithms[row], self.targets[target]
            yield Cell(name, function, dimension, level, ert, _known(successes), _known(runs))

    def select(
        self,
        algorithms: Sequence[str] | None = None,
        functions: Collection[Function] | None = None,
        dimensions: Collection[int] | None = None,
        targets: Collection[float] | None = None,
    ) -> "PerformanceTable":
        """A part of the table, without the cases that none of its algorithms ran."""
        require("algorithm", algorithms, self.algorithms)
        require("function", functions, self.functions)
        require("dimension", dimensions, self.dimensions)
        require("target", targets, self.targets)
        levels = tuple(each for each in self.targets if targets is None or each in targets)
        names = self.algorithms if algorithms is None else tuple(dict.fromkeys(algorithms))
        rows = positions_in(names, self.algorithms)
        columns = [
            column
            for column in np.flatnonzero(self.was_run[rows].any(axis=0))
            if (functions is None or self.cases[column].function in functions)
            and (dimensions is None or self.cases[column].dimension in dimensions)
        ]
        part = np.ix_(rows, np.array(columns, np.intp), positions_in(levels, self.targets))
        cases = tuple(self.cases[column] for column in columns)
        arrays = self.ert[part], self.successes[part], self.runs[part]
        return PerformanceTable(names, cases, levels, *arrays)


def merge(tables: Sequence[PerformanceTable]) -> PerformanceTable:
    """All the tables in one. Where several ran an algorithm on a case, the last one counts."""
    if len(tables) == 1:
        return tables[0]
    merged = PerformanceTable.blank(
        (name for table in tables for name in table.algorithms),
        (case for table in tables for case in table.cases),
        (target for table in tables for target in table.targets),
    )
    for table in tables:
        rows, columns, targets = merged.positions(table.algorithms, table.cases, table.targets)
        ran = np.nonzero(table.was_run)
        row, column = rows[ran[0]], columns[ran[1]]
        for whole, part, blank in (
            (merged.ert, table.ert, np.nan),
            (merged.successes, table.successes, UNKNOWN),
            (merged.runs, table.runs, UNKNOWN),
        ):
            # Targets of two experiments are never mixed in one case.
            whole[row, column] = blank
            whole[row[:, None], column[:, None], targets] = part[ran]
    return merged


def positions_in(values: Iterable[Hashable], axis: Sequence[Hashable]) -> np.ndarray:
    position = {value: index for index, value in enumerate(axis)}
    return np.fromiter(map(position.__getitem__, values), np.intp)


def require(kind: str, wanted: Iterable[Any] | None, present: Sequence[Any]) -> None:
    for value in wanted or ():
        if value not in present:
            from difflib import get_close_matches

            spelled = {str(each).lower(): str(each) for each in present}
            close = [spelled[each] for each in get_close_matches(str(value).lower(), spelled)]
            hint = f"; did you mean {' or '.join(close)}?" if close and kind == "algorithm" else ""
            raise InputError(f"there are no results for the {kind} {value}{hint}")


def _stored(count: int | None) -> int:
    return UNKNOWN if count is None else count


def _known(count: int) -> int | None:
    return None if count == UNKNOWN else count
