"""What an import gives, and which of it belongs in one study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

import numpy as np

from fca.advisor.features import NO_FEATURES, FeatureTable
from fca.advisor.performance.feature_sheet import parse_features, problem_column
from fca.advisor.performance.notes import Note
from fca.advisor.performance.runs import LoggedRun, tabulate
from fca.advisor.performance.scores import TARGETS
from solver.experiments.performance import Function, PerformanceTable, check_alike, merge
from solver.runtime.errors import InputError
from solver.tables.reading import Table

# COCO's numbers for its noiseless and noisy functions.
_BBOB_NUMBERS = frozenset([*range(1, 25), *range(101, 131)])


def on_bbob(functions: Iterable[Function]) -> bool:
    """Whether numbers stand for BBOB's functions here. They do unless one is none of those."""
    numbers = {function for function in functions if isinstance(function, int)}
    return bool(numbers) and numbers <= _BBOB_NUMBERS


@dataclass
class Results:
    """What one folder, archive or file gave. `origin` is its full path, if it has one."""

    name: str
    origin: str = ""
    runs: list[LoggedRun] = field(default_factory=list)
    tables: list[PerformanceTable] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    features: FeatureTable = NO_FEATURES

    @property
    def algorithms(self) -> tuple[str, ...]:
        tabled = [name for table in self.tables for name in table.algorithms]
        return tuple(dict.fromkeys([*tabled, *(run.algorithm for run in self.runs)]))

    @property
    def functions(self) -> set[Function]:
        return {run.case.function for run in self.runs}.union(*(t.functions for t in self.tables))

    @property
    def problems(self) -> set[str]:
        return {*map(str, self.functions)}

    @property
    def coverage(self) -> set[tuple[object, ...]]:
        """Which algorithm ran on what."""
        return {*map(_trial, self.runs), *(cell[:4] for t in self.tables for cell in t.cells())}

    @property
    def summary(self) -> str:
        of_runs = [table for table in self.tables if not table.holds_erts]
        counts = {
            "algorithm": len(self.algorithms),
            "problem": sum(len(table.cases) for table in of_runs),
            "run": len(self.runs) + sum(len(table.entries) for table in of_runs),
            "failure": sum(int((table.entries["successes"] == 0).sum()) for table in of_runs),
            "result": sum(len(table.entries) for table in self.tables if table.holds_erts),
        }
        return ", ".join(f"{n:,} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)

    @property
    def is_empty(self) -> bool:
        return not (self.runs or self.tables)

    def add(self, table: PerformanceTable, features: FeatureTable) -> None:
        self.tables.append(table)
        self.features = self.features.joined(features)

    def split(self) -> Iterator["Results"]:
        """The results on BBOB, the other ERTs, and each table of runs; the first has the notes."""
        bbob = _BBOB_NUMBERS if on_bbob(self.functions) else frozenset()
        pieces = [
            replace(
                self,
                runs=[run for run in self.runs if (run.function in bbob) == inside],
                tables=[
                    _without_idle_algorithms(table.select(functions=own))
                    for table in self.tables
                    if table.holds_erts
                    and (own := [f for f in table.functions if (f in bbob) == inside])
                ],
            )
            for inside in (True, False)
        ]
        pieces += [replace(self, runs=[], tables=[t]) for t in self.tables if not t.holds_erts]
        for at, piece in enumerate(piece for piece in pieces if not piece.is_empty):
            features = self.features.of_problems(piece.problems)
            yield replace(piece, notes=[] if at else self.notes, features=features)


def _without_idle_algorithms(table: PerformanceTable) -> PerformanceTable:
    ran = table.was_run.any(axis=1)
    return table if ran.all() else table.select(np.array(table.algorithms)[ran].tolist())


@dataclass
class Imported:
    """`failures` are the files of which nothing could be read; `files` all that were tried."""

    parts: list[Results] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[Note]:
        return [note for part in self.parts for note in part.notes]

    @property
    def tables_of_runs(self) -> list[PerformanceTable]:
        """Those of runtimes or qualities."""
        return [table for part in self.parts for table in part.tables if not table.holds_erts]

    @property
    def features(self) -> FeatureTable:
        return reduce(FeatureTable.joined, (part.features for part in self.parts), NO_FEATURES)

    def table(self, targets: Iterable[float] = TARGETS) -> PerformanceTable:
        """All the ERTs, with logged runs tabulated at `targets`; without any, all the rest."""
        tables = [table for part in self.parts for table in part.tables if table.holds_erts]
        if runs := distinct_runs(self.parts):
            tables.append(tabulate(runs, targets))
        return merge(tables or self.tables_of_runs or [tabulate([])])

    def check_alike(self) -> None:
        """Refuse results that cannot be one study."""
        own = ((p.name, p.tables + [tabulate([])] * bool(p.runs)) for p in self.parts)
        check_alike([replace(t, name=t.name or name) for name, tables in own for t in tables])

    def describe(self, table: Table) -> bool:
        """Take a table's columns for features, if it names any of these problems."""
        problems = {problem for part in self.parts for problem in part.problems}
        if problem_column(table, problems) is None or not problems:
            return False
        features = parse_features(table, problems)
        described = [part for part in self.parts if not part.problems.isdisjoint(features.values)]
        for part in described:
            # A column of results is never a feature.
            own = features.without(*part.algorithms).of_problems(part.problems)
            part.features = part.features.joined(own)
        return bool(described)

    def by_study(self) -> list[tuple[str | None, "Imported"]]:
        """Results that share problems, with a name for each group; None for those on BBOB."""
        groups: list[tuple[str | None, set[object], list[Results]]] = []
        for piece in (piece for part in self.parts for piece in part.split()):
            name: str | None = Path(piece.name).name.partition(".")[0] or piece.name
            keys: set[object] = {*piece.functions}
            if on_bbob(piece.functions):
                name, keys = None, {None}
            for table in Imported([piece]).tables_of_runs:
                # Tables with folds of their own are benchmarks, each of which stands alone.
                kind = (table.sense, table.name if table.folds else "")
                name, keys = table.name, {(kind, problem) for problem in table.functions}
            if group := next((group for group in groups if group[1] & keys), None):
                group[1].update(keys)
                group[2].append(piece)
            else:
                groups.append((name, keys, [piece]))
        return [(name, Imported(parts)) for name, _, parts in groups]


def distinct_runs(parts: Sequence[Results]) -> list[LoggedRun]:
    """The runs of all parts, where one algorithm's name never joins two experiments.

    Parts that ran different functions or instances are batches of one experiment. A part
    that repeats another's is a copy, or else gets the part's name added to the algorithm's.
    """
    runs: list[LoggedRun] = []
    earlier: dict[tuple[object, ...], set[bytes]] = {}
    for part in parts:
        fresh = [run for run in part.runs if _trace(run) not in earlier.get(_trial(run), ())]
        taken = {run.algorithm for run in fresh if _trial(run) in earlier}
        for run in fresh:
            earlier.setdefault(_trial(run), set()).add(_trace(run))
            if run.algorithm in taken:
                run = run._replace(algorithm=f"{run.algorithm} ({part.name})")
            runs.append(run)
    return runs


def _trial(run: LoggedRun) -> tuple[object, ...]:
    return run.algorithm, run.function, run.dimension, run.instance


def _trace(run: LoggedRun) -> bytes:
    return run.evaluations.tobytes() + run.errors.tobytes() + str(float(run.length)).encode()
