"""Importing any mix of COCO, IOHprofiler, ASlib and tabled results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

from fca.advisor.performance.aslib import RUNS_FILE, parse_scenario
from fca.advisor.performance.experiments import find_indexes, read_runs
from fca.advisor.performance.guessing import guess_layout
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.notes import Note
from fca.advisor.performance.results import Imported, Results, distinct_runs
from fca.advisor.performance.runtimes import read_runtimes
from fca.advisor.performance.sheet import NotResults, holds_erts, parse_sheet, tidied
from fca.advisor.performance.sources import ARCHIVES, FileSet, open_archive, open_folder
from fca.advisor.performance.vocabulary import function_label
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_bytes
from solver.runtime.progress import Progress
from solver.tables.reading import TABLE_SUFFIXES, Table, load_table
from solver.tables.workbooks import AmbiguousSheet


def import_results(
    paths: AnyPath | Iterable[AnyPath],
    progress: Progress | None = None,
    hints: TableHints | None = None,
    *,
    sheets: Mapping[Path, str] | None = None,
    held: list[Table] | None = None,
) -> Imported:
    """Read all that can be read; a bad file is listed in `failures` and stops no other.

    A table that holds no results, but describes the problems of the others, gives features.
    `sheets` are those chosen in workbooks. With `held`, the tables among `paths` that hold no
    ERTs are added to it unread, so that the user can look at them first.
    """
    imported, hints = Imported(), hints or TableHints()
    others: list[tuple[Table, InputError]] = []
    for path in dict.fromkeys(map(Path, [paths] if isinstance(paths, str | PathLike) else paths)):
        part = Results(path.resolve().name, str(path.resolve()))
        own = replace(hints, sheet=(sheets or {}).get(path, hints.sheet))
        reader = _Reader(part, imported, others, progress or Progress(), own)
        reader.attempt(partial(reader.read_path, path, held))
        if not part.is_empty:
            imported.parts.append(part)
    for table, refusal in others:
        try:
            if not imported.describe(table):
                raise refusal
        except InputError as error:
            file = Path(table.file or "").resolve()
            inside = (part for part in imported.parts if file.is_relative_to(part.origin))
            if isinstance(error, NotResults) and (whole := next(inside, None)):
                whole.notes.append(Note.of(error))
            else:
                imported.failures.append(error)
    return imported


def import_whole(
    paths: AnyPath | Iterable[AnyPath],
    progress: Progress | None = None,
    hints: TableHints | None = None,
) -> Imported:
    """As `import_results`, but the first failure is raised."""
    imported = import_results(paths, progress, hints)
    if imported.failures or not imported.parts:
        raise imported.failures[0] if imported.failures else InputError("name some results")
    return imported


def _tables_in(content: bytes, file: AnyPath, hints: TableHints) -> list[Table]:
    """A file's table. Of a workbook's several, only one may hold results, unless one is named."""
    try:
        return [load_table(content, file, sheet=hints.sheet)]
    except AmbiguousSheet as several:
        sheets = []
        for name in several.options:
            with suppress(InputError):
                sheets.append(replace(load_table(content, file, sheet=name), title=name))
        if sum(holds_results(sheet, hints) for sheet in sheets) != 1:
            raise
        return sheets


def holds_results(table: Table, hints: TableHints) -> bool:
    with suppress(InputError):
        table = tidied(table)
        return holds_erts(table) or guess_layout(table, hints).holds_results(table)
    # Reading it will report the fault.
    return True


@dataclass
class _Reader:
    results: Results
    imported: Imported
    # Tables of something else, each with the message for it if it holds no features either.
    others: list[tuple[Table, InputError]]
    progress: Progress
    hints: TableHints

    def attempt(self, read: Callable[[], None]) -> None:
        try:
            read()
        except InputError as error:
            self.imported.failures.append(error)

    def read_path(self, path: Path, held: list[Table] | None) -> None:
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
            self._read_tables(read_bytes(path), path, held)

    def _read_source(self, source: FileSet) -> None:
        indexes, scenarios = find_indexes(source), source.named(RUNS_FILE)
        tables, archives = source.named(*TABLE_SUFFIXES), source.named(*ARCHIVES)
        self.imported.files += map(source.label, source.files)
        if indexes:
            self.attempt(partial(self._read_experiments, source, indexes))
        for name in scenarios:
            self.attempt(partial(self._read_scenario, source, name))
        for name in tables:
            # Among logs, a table is taken for results only if it has the columns of ERTs.
            read = self._read_erts if indexes or scenarios else self._read_tables
            self.attempt(partial(read, source.files[name](), source.label(name)))
        for name in archives:
            self.attempt(partial(self._read_inner, source, name))
        if not (indexes or scenarios or archives or tables):
            cause = "holds no COCO or IOHprofiler index, ASlib scenario or table of results"
            raise InputError(cause, source.location)

    def _read_inner(self, source: FileSet, name: str) -> None:
        self._read_source(source.open_inner(name, self.progress))

    def _read_scenario(self, source: FileSet, name: str) -> None:
        self.results.add(*parse_scenario(source, name, self.results.notes))

    def _read_tables(self, content: bytes, file: AnyPath, held: list[Table] | None = None) -> None:
        for table in _tables_in(content, file, self.hints):
            try:
                if holds_erts(table) and not self.hints.roles:
                    self.results.tables.append(parse_sheet(table, self.results.notes))
                elif held is None:
                    self.results.add(*read_runtimes(table, self.hints))
                else:
                    held.append(table)
            except NotResults as error:
                self.others.append((table, error))

    def _read_erts(self, content: bytes, file: AnyPath) -> None:
        try:
            table = load_table(content, file)
            self.results.tables.append(parse_sheet(table, self.results.notes))
        except (NotResults, AmbiguousSheet) as error:
            self.results.notes.append(Note.of(error))

    def _read_experiments(self, source: FileSet, indexes: Sequence[str]) -> None:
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
        self.results.runs = distinct_runs(together)
        self.results.notes += notes
