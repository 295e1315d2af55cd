"""What an import gives, and which of it belongs in one study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

import numpy as np

from fca.advisor.features import NO_FEATURES, FeatureTable
from fca.advisor.performance.feature_sheet import parse_features, problem_column
from fca.advisor.performance.notes import Note
from fca.advisor.performance.runs import RELATIVE, LoggedRun, tabulate
from fca.advisor.performance.scenario import Scenario, pool
from fca.advisor.performance.scores import TARGETS
from fca.advisor.performance.table import Function, PerformanceTable, merge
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
    scenarios: list[Scenario] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    features: FeatureTable = NO_FEATURES

    @property
    def algorithms(self) -> tuple[str, ...]:
        tabled = [name for table in self.tables for name in table.algorithms]
        tabled += [name for scenario in self.scenarios for name in scenario.algorithms]
        return tuple(dict.fromkeys([*tabled, *(run.algorithm for run in self.runs)]))

    @property
    def functions(self) -> set[Function]:
        logged = {r.function if r.optimum_known else f"{r.function}{RELATIVE}" for r in self.runs}
        return logged.union(*(table.functions for table in self.tables))

    @property
    def problems(self) -> set[str]:
        return {*map(str, self.functions)}.union(*(each.instances for each in self.scenarios))

    @property
    def coverage(self) -> set[tuple[object, ...]]:
        """Which algorithm ran on what."""
        covered = {_trial(run) for run in self.runs}
        for table in self.tables:
            covered.update(cell[:4] for cell in table.cells())
        for each in self.scenarios:
            covered.update(
                (each.algorithms[a], each.instances[i]) for a, i in each.cells.T.tolist()
            )
        return covered

    @property
    def summary(self) -> str:
        counts = {
            "algorithm": len(self.algorithms),
            "problem": sum(len(scenario.instances) for scenario in self.scenarios),
            "run": len(self.runs) + sum(len(scenario.values) for scenario in self.scenarios),
            "failure": sum(int((~scenario.solved).sum()) for scenario in self.scenarios),
            "result": sum(int((~np.isnan(table.ert)).sum()) for table in self.tables),
        }
        return ", ".join(f"{n:,} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)

    @property
    def is_empty(self) -> bool:
        return not (self.runs or self.tables or self.scenarios)

    def split(self) -> Iterator["Results"]:
        """The results on BBOB, the other ERTs, and each scenario; the first keeps the notes."""
        bbob = _BBOB_NUMBERS if on_bbob(self.functions) else frozenset()
        ours = self.functions & bbob
        pieces = [
            replace(
                self,
                runs=[run for run in self.runs if (run.function in bbob) == inside],
                tables=[
                    table.select(functions=own)
                    for table in self.tables
                    if (own := [f for f in table.functions if (f in ours) == inside])
                ],
                scenarios=[],
            )
            for inside in (True, False)
        ]
        pieces += [replace(self, runs=[], tables=[], scenarios=[each]) for each in self.scenarios]
        for at, piece in enumerate(piece for piece in pieces if not piece.is_empty):
            tables = [_without_idle_algorithms(table) for table in piece.tables]
            features = self.features.of_problems(piece.problems)
            yield replace(piece, tables=tables, notes=[] if at else self.notes, features=features)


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
    def scenarios(self) -> list[Scenario]:
        return [scenario for part in self.parts for scenario in part.scenarios]

    @property
    def features(self) -> FeatureTable:
        return reduce(FeatureTable.joined, (part.features for part in self.parts), NO_FEATURES)

    def table(self, targets: Iterable[float] = TARGETS) -> PerformanceTable:
        """Runs are tabulated at `targets`; a table of ERTs keeps its own."""
        tables = [table for part in self.parts for table in part.tables]
        runs = distinct_runs(self.parts)
        return merge([*tables, tabulate(runs, targets)] if runs or not tables else tables)

    def scenario(self) -> Scenario | None:
        """All the runtimes or qualities together; None if these results are ERTs."""
        if not self.scenarios:
            return None
        if other := next((part for part in self.parts if part.runs or part.tables), None):
            cause = f"{other.name} holds calls to targets and {self.scenarios[0].name} does not"
            raise InputError(f"{cause}; keep them in separate studies")
        return pool(self.scenarios)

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
            for each in piece.scenarios:
                # Scenarios with folds of their own are benchmarks, each of which stands alone.
                kind = (each.sense, each.name if each.folds.any() else "")
                name, keys = each.name, {(kind, instance) for instance in each.instances}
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
