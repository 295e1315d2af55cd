"""Importing any mix of COCO, IOHprofiler, ASlib and CSV results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from fca.advisor.performance.aslib import RUNS_FILE, parse_scenario
from fca.advisor.performance.experiments import find_indexes, read_runs
from fca.advisor.performance.notes import Note
from fca.advisor.performance.runs import LoggedRun, tabulate
from fca.advisor.performance.scenario import Scenario
from fca.advisor.performance.scores import TARGETS
from fca.advisor.performance.sheet import NotResults, parse_sheet
from fca.advisor.performance.sources import ARCHIVES, TABLES, Source, open_archive, open_folder
from fca.advisor.performance.table import PerformanceTable, function_label, merge
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_text
from solver.runtime.progress import Progress


@dataclass
class Results:
    """What one folder, archive or file gave. `origin` is its full path, if it has one."""

    name: str
    origin: str = ""
    runs: list[LoggedRun] = field(default_factory=list)
    tables: list[PerformanceTable] = field(default_factory=list)
    scenarios: list[Scenario] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def algorithms(self) -> tuple[str, ...]:
        tabled = (name for table in self.tables for name in table.algorithms)
        return tuple(dict.fromkeys([*tabled, *(run.algorithm for run in self.runs)]))

    @property
    def summary(self) -> str:
        cells = sum(int((~np.isnan(table.ert)).sum()) for table in self.tables)
        counts = {
            "algorithm": len(self.algorithms),
            "run": len(self.runs),
            "ERT": cells,
            "scenario": len(self.scenarios),
        }
        return ", ".join(f"{n:,} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)

    @property
    def is_empty(self) -> bool:
        return not (self.runs or self.tables or self.scenarios)


@dataclass
class Imported:
    """`failures` are the files of which nothing could be read."""

    parts: list[Results] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)

    @property
    def notes(self) -> list[Note]:
        return [note for part in self.parts for note in part.notes]

    @property
    def scenarios(self) -> list[Scenario]:
        return [scenario for part in self.parts for scenario in part.scenarios]

    def table(self, targets: Iterable[float] = TARGETS) -> PerformanceTable:
        """Runs are tabulated at `targets`; a CSV table keeps its own."""
        tables = [table for part in self.parts for table in part.tables]
        runs = _distinct_runs(self.parts)
        return merge([*tables, tabulate(runs, targets)] if runs or not tables else tables)


def import_results(
    paths: AnyPath | Iterable[AnyPath], progress: Progress | None = None
) -> Imported:
    """Read all that can be read; a bad file is listed in `failures` and stops no other."""
    imported = Imported()
    for path in dict.fromkeys(map(Path, [paths] if isinstance(paths, str | PathLike) else paths)):
        part = Results(path.resolve().name, str(path.resolve()))
        reader = _Reader(part, imported.failures, progress or Progress())
        reader.attempt(partial(reader.read_path, path))
        if not part.is_empty:
            imported.parts.append(part)
    return imported


def read_performance(
    paths: AnyPath | Iterable[AnyPath], targets: Iterable[float] = TARGETS
) -> PerformanceTable:
    imported = _without_failures(paths)
    table = imported.table(targets)
    if not table.algorithms:
        raise InputError("holds runtimes of an ASlib scenario, not ERTs", imported.parts[0].origin)
    return table


def read_scenario(path: AnyPath) -> Scenario:
    scenarios = _without_failures(path).scenarios
    if len(scenarios) != 1:
        raise InputError(f"holds {len(scenarios)} ASlib scenarios, not one", path)
    return scenarios[0]


def _without_failures(paths: AnyPath | Iterable[AnyPath]) -> Imported:
    imported = import_results(paths)
    if imported.failures or not imported.parts:
        raise imported.failures[0] if imported.failures else InputError("name some results")
    return imported


@dataclass
class _Reader:
    results: Results
    failures: list[InputError]
    progress: Progress

    def attempt(self, read: Callable[[], None]) -> None:
        try:
            read()
        except InputError as error:
            self.failures.append(error)

    def read_path(self, path: Path) -> None:
        self.progress.check()
        self.progress.report(f"Reading {path.name}")
        name = path.name.lower()
        if not path.exists():
            raise InputError("there is no such file or folder", path)
        if path.is_dir():
            self._read_source(open_folder(path, self.progress))
        elif name.endswith(ARCHIVES):
            self._read_source(open_archive(path, self.progress))
        elif name.endswith((".info", ".json")):
            self._read_experiments(open_folder(path.parent, self.progress), [path.name])
        elif name.endswith((".arff", "description.txt")):
            source = open_folder(path.parent, self.progress)
            if not (runs_file := source.beside(path.name, RUNS_FILE)):
                raise InputError(f"the scenario has no {RUNS_FILE} beside it", path)
            self._read_scenario(source, runs_file)
        elif name.endswith((".dat", ".tdat", ".rdat", ".mdat")):
            raise InputError("a data file needs its index; import the experiment's folder", path)
        else:
            self.results.tables.append(parse_sheet(read_text(path), path, self.results.notes))

    def _read_source(self, source: Source) -> None:
        indexes, scenarios = find_indexes(source), source.named(RUNS_FILE)
        tables, archives = source.named(*TABLES), source.named(*ARCHIVES)
        if indexes:
            self.attempt(partial(self._read_experiments, source, indexes))
        for name in scenarios:
            self.attempt(partial(self._read_scenario, source, name))
        usable = [self._read_table(source, name) for name in tables]
        for name in archives:
            self.attempt(partial(self._read_inner, source, name))
        if not (indexes or scenarios or archives or any(usable)):
            cause = "holds no COCO or IOHprofiler index, ASlib scenario or table of ERTs"
            raise InputError(cause, source.location)

    def _read_inner(self, source: Source, name: str) -> None:
        self._read_source(source.open_inner(name, self.progress))

    def _read_scenario(self, source: Source, name: str) -> None:
        self.results.scenarios.append(parse_scenario(source, name, self.results.notes))

    def _read_table(self, source: Source, name: str) -> bool:
        """Whether the file is meant as results, even if it is faulty."""
        try:
            table = parse_sheet(source.text(name), source.label(name), self.results.notes)
            self.results.tables.append(table)
        except NotResults as error:
            self.results.notes.append(Note.of(error))
            return False
        except InputError as error:
            self.failures.append(error)
        return True

    def _read_experiments(self, source: Source, indexes: Sequence[str]) -> None:
        notes: list[Note] = []
        runs = read_runs(source, indexes, notes, self.progress)
        if not runs:
            skipped = (note for note in notes if note.skipped)
            first = next(skipped, Note(source.label(indexes[0]), "", "lists no runs"))
            raise InputError(first.cause, first.file, first.place)
        for function in dict.fromkeys(run.function for run in runs if not run.optimum_known):
            cause = "the optimum is not logged, so its ERTs are relative to the best run imported"
            notes.append(Note(source.location, function_label(function), cause, False))
        name = Path(source.location).resolve().name
        together = [Results("", runs=self.results.runs), Results(name, runs=runs)]
        self.results.runs = _distinct_runs(together)
        self.results.notes += notes


def _distinct_runs(parts: Sequence[Results]) -> list[LoggedRun]:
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
