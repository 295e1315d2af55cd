"""The one table of benchmark results: what algorithms needed, or reached, on problems."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from solver.runtime.errors import InputError

# BBOB's number, or a name for a problem from anywhere else.
Function = int | str
Sense = Literal["calls", "runtime", "min", "max"]

RUN_SENSES: dict[Sense, str] = {
    "runtime": "runtimes",
    "min": "qualities, lower is better",
    "max": "qualities, higher is better",
}
# A failed run counts as this many times the time limit (PAR10).
MISS_FACTOR = 10
UNKNOWN = -1
MAX_CELLS = 20_000_000
MAX_DIMENSION = 10_000_000

_AXES = ("algorithm", "case", "target")
# Positions on the axes, and the result of one run or the ERT of several. Algorithms that share a
# `place` above 0 on a case are tied there.
ENTRY = np.dtype(
    [(axis, np.int32) for axis in _AXES]
    + [("value", float), ("successes", np.int32), ("runs", np.int32), ("place", np.int32)]
)


class Case(NamedTuple):
    """A problem. Only ERTs come by dimension; for other results it is 0."""

    function: Function
    dimension: int = 0


class Cell(NamedTuple):
    algorithm: str
    function: Function
    dimension: int
    target: float
    ert: float
    successes: int | None = None
    runs: int | None = None


def entries_of(*columns: ArrayLike) -> np.ndarray:
    """Entries from the first fields of `ENTRY`, each given for all at once or one by one."""
    entries = np.zeros(np.size(columns[0]), ENTRY)
    for name, column in zip(ENTRY.names or (), columns, strict=False):
        entries[name] = column
    return entries


@dataclass(frozen=True, eq=False)
class PerformanceTable:
    """Entries on three axes: algorithms, cases, and targets from the loosest to the tightest.

    With the sense "calls", an entry is an expected running time (ERT), infinite if every run
    failed. With any other it is one run's result, in `unit`; a cell may have several, and there
    is one target. `cutoff` is the time limit of runtimes, or else the longest of them.
    `folds`, which count from 1, and `feature_costs` are by problem, where a benchmark has them.
    """

    algorithms: tuple[str, ...]
    cases: tuple[Case, ...]
    targets: tuple[float, ...]
    entries: np.ndarray
    sense: Sense = "calls"
    unit: str = "calls"
    cutoff: float = 0.0
    name: str = ""
    folds: Mapping[Function, int] = field(default_factory=dict)
    feature_costs: Mapping[Function, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        shape = self.shape
        if shape[0] * shape[1] * shape[2] > MAX_CELLS:
            raise InputError(
                "{:,} algorithms × {:,} cases × {:,} targets".format(*shape)
                + f" is past the limit of {MAX_CELLS:,} cells"
            )

    @classmethod
    def from_cells(cls, cells: Iterable[Cell]) -> "PerformanceTable":
        cells = list(cells)
        names, cases = [c.algorithm for c in cells], [Case(c.function, c.dimension) for c in cells]
        given = names, cases, [cell.target for cell in cells]
        axes, places = erts_axes(*given), [range(len(cells))] * len(given)
        results = np.array([cell[4:] for cell in cells], float).reshape(-1, 3).T
        entries = entries_of(*places, results[0], *np.nan_to_num(results[1:], nan=UNKNOWN))
        return cls(*axes, moved(entries[~np.isnan(results[0])], given, axes))

    @classmethod
    def of_runs(
        cls,
        algorithms: Iterable[str],
        problems: Iterable[str],
        runs: Sequence[ArrayLike],
        **facts: Any,
    ) -> "PerformanceTable":
        """`runs` are columns: algorithms' and problems' positions, values, successes, places."""
        entries = entries_of(*runs[:2], 0, *runs[2:4], 1, *runs[4:])
        return cls(tuple(algorithms), tuple(map(Case, problems)), (0.0,), entries, **facts)

    @property
    def holds_erts(self) -> bool:
        return self.sense == "calls"

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.algorithms), len(self.cases), len(self.targets)

    @property
    def functions(self) -> tuple[Function, ...]:
        return tuple(dict.fromkeys(case.function for case in self.cases))

    @property
    def dimensions(self) -> tuple[int, ...]:
        return tuple(sorted({case.dimension for case in self.cases} - {0}))

    @cached_property
    def was_run(self) -> np.ndarray:
        """Booleans (algorithms, cases)."""
        return np.asarray(self.grid("case", UNKNOWN).max(axis=2, initial=UNKNOWN) != UNKNOWN)

    @cached_property
    def ert(self) -> np.ndarray:
        return self.grid("value", np.nan)

    @property
    def successes(self) -> np.ndarray:
        return self.grid("successes", UNKNOWN)

    def grid(self, name: str, blank: float) -> np.ndarray:
        """A field of the entries (algorithms, cases, targets), with `blank` where there is none."""
        grid = np.full(self.shape, blank, ENTRY[name])
        grid[tuple(self.entries[axis] for axis in _AXES)] = self.entries[name]
        return grid

    def means(self, values: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """Of a value for each entry, over those `among` them: (algorithms, cases), or NaN."""
        rows, columns, _ = self.shape
        flat = self.entries["algorithm"].astype(np.int64) * columns + self.entries["case"]
        sums, counts = (
            np.bincount(flat, np.where(among, weights, 0), rows * columns)
            for weights in (values, np.ones(len(flat)))
        )
        return (sums / np.where(counts > 0, counts, np.nan)).reshape(rows, columns)

    def cells(self) -> Iterator[Cell]:
        """Every cell that was run, in the order of the axes."""
        ran = self.grid("case", UNKNOWN) != UNKNOWN
        counts = (self.grid(name, UNKNOWN)[ran] for name in ("successes", "runs"))
        known = (np.where(each == UNKNOWN, np.array(None), each) for each in counts)
        columns = (column.tolist() for column in (*np.nonzero(ran), self.ert[ran], *known))
        for row, case, target, *results in zip(*columns, strict=True):
            function, dimension = self.cases[case]
            yield Cell(self.algorithms[row], function, dimension, self.targets[target], *results)

    def select(
        self,
        algorithms: Sequence[str] | None = None,
        functions: Collection[Function] | None = None,
        dimensions: Collection[int] | None = None,
        targets: Collection[float] | None = None,
    ) -> "PerformanceTable":
        """A part of the table, without the cases that none of its algorithms ran."""
        _require("algorithm", algorithms, self.algorithms)
        _require("function", functions, self.functions)
        _require("dimension", dimensions, self.dimensions)
        _require("target", targets, self.targets)
        names = self.algorithms if algorithms is None else tuple(dict.fromkeys(algorithms))
        ran = self.was_run[positions_in(names, self.algorithms)].any(axis=0)
        cases = tuple(
            case
            for case, is_run in zip(self.cases, ran, strict=True)
            if is_run
            and (functions is None or case.function in functions)
            and (dimensions is None or case.dimension in dimensions)
        )
        levels = tuple(each for each in self.targets if targets is None or each in targets)
        entries = moved(self.entries, self.axes, (names, cases, levels))
        return replace(self, algorithms=names, cases=cases, targets=levels, entries=entries)

    @property
    def axes(self) -> "Axes":
        return self.algorithms, self.cases, self.targets


Axes = tuple[tuple[str, ...], tuple[Case, ...], tuple[float, ...]]


def erts_axes(algorithms: Iterable[str], cases: Iterable[Case], targets: Iterable[float]) -> Axes:
    """Algorithms keep their order; the rest is sorted, with BBOB's functions first."""
    return (
        tuple(dict.fromkeys(algorithms)),
        tuple(sorted(set(cases), key=lambda case: (isinstance(case.function, str), *case))),
        tuple(sorted(set(targets), reverse=True)),
    )


def moved(entries: np.ndarray, old: Iterable[Iterable[Hashable]], new: Axes) -> np.ndarray:
    """The entries on other axes, less those that have no place there."""
    places = [positions_in(*axes)[entries[n]] for n, *axes in zip(_AXES, old, new, strict=True)]
    kept = (np.array(places) != UNKNOWN).all(axis=0)
    entries = entries[kept]
    for name, own in zip(_AXES, places, strict=True):
        entries[name] = own[kept]
    return entries


def merge(tables: Sequence[PerformanceTable]) -> PerformanceTable:
    """All in one. Runs are pooled; of the ERTs of one algorithm on a case, the last count."""
    check_alike(tables)
    if len(tables) == 1:
        return tables[0]
    names = [name for table in tables for name in table.algorithms]
    cases = [case for table in tables for case in table.cases]
    axes = erts_axes(names, cases, (target for table in tables for target in table.targets))
    if not tables[0].holds_erts:
        axes = axes[0], tuple(dict.fromkeys(cases)), axes[2]
    # Built before the entries are, so that a table past the limit is refused at once.
    merged = PerformanceTable(*axes, entries_of([]), tables[0].sense, name=tables[0].name)
    parts: list[np.ndarray] = []
    covered = np.zeros(merged.shape[:2], bool)
    for table in reversed(tables):
        own = moved(table.entries, table.axes, axes)
        # Targets of two experiments are never mixed in one case.
        parts.insert(0, own[~covered[own["algorithm"], own["case"]]])
        covered[own["algorithm"], own["case"]] = table.holds_erts
    folds = {name: fold for table in tables for name, fold in table.folds.items()}
    return replace(
        merged,
        entries=np.concatenate(parts),
        unit=max(table.unit for table in tables),
        cutoff=max(table.cutoff for table in tables),
        folds=folds if folds.keys() >= {*merged.functions} else {},
        feature_costs={name: cost for t in tables for name, cost in t.feature_costs.items()},
    )


def check_alike(tables: Sequence[PerformanceTable]) -> None:
    """Results can be compared only if they are of one sense, and runtimes only in one unit."""

    def holding(table: PerformanceTable) -> str:
        unit = f" ({table.unit})" * (bool(table.unit) and not table.holds_erts)
        return f"{table.name} holds {RUN_SENSES.get(table.sense, 'calls to targets')}{unit}"

    for one, other in pairwise(sorted(tables, key=lambda table: not table.unit)):
        in_other_unit = other.sense == "runtime" and other.unit not in ("", one.unit)
        if other.sense != one.sense or in_other_unit:
            raise InputError(f"{holding(one)} and {holding(other)}; keep them in separate studies")


def positions_in(values: Iterable[Hashable], axis: Iterable[Hashable]) -> np.ndarray:
    """`UNKNOWN` for a value that is not on the axis."""
    position = {value: index for index, value in enumerate(axis)}
    return np.array([position.get(value, UNKNOWN) for value in values], np.intp)


def _require(kind: str, wanted: Iterable[Any] | None, present: Sequence[Any]) -> None:
    for value in wanted or ():
        if value not in present:
            from difflib import get_close_matches

            spelled = {str(each).lower(): str(each) for each in present}
            close = [spelled[each] for each in get_close_matches(str(value).lower(), spelled)]
            hint = f"; did you mean {' or '.join(close)}?" if close and kind == "algorithm" else ""
            raise InputError(f"there are no results for the {kind} {value}{hint}")
