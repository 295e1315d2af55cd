"""Sorting chosen files by what they hold, so that tables can be looked at before they are kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fca.advisor.performance.guessing import guess_layout
from fca.advisor.performance.importing import add_table, holds_results, tables_in
from fca.advisor.performance.layout import TableHints, TableLayout
from fca.advisor.performance.results import Results
from fca.advisor.performance.sheet import holds_erts, without_repeated_header
from fca.advisor.performance.statuses import solved_statuses
from solver.runtime.errors import InputError
from solver.runtime.files import read_bytes
from solver.tables.reading import TABLE_SUFFIXES, Table


@dataclass(frozen=True, eq=False)
class Preview:
    """A table of runtimes or qualities, with what was guessed of it."""

    table: Table
    layout: TableLayout
    solved: list[str]

    @classmethod
    def of(cls, table: Table, features: Iterable[str] = ()) -> "Preview":
        table = without_repeated_header(table)
        layout = guess_layout(table, TableHints(features=[*features]))
        return cls(table, layout, solved_statuses(table, layout))

    def read(self, hints: TableHints) -> Results:
        return results_in(self.table, hints)


@dataclass
class SortedFiles:
    """`erts` and `others` need no preview. `descriptions` hold no results, so perhaps features."""

    previews: list[Preview] = field(default_factory=list)
    erts: list[Table] = field(default_factory=list)
    descriptions: list[Table] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)


def results_in(table: Table, hints: TableHints | None = None) -> Results:
    path = Path(table.file or "").resolve()
    results = Results(path.name, str(path))
    add_table(results, table, hints or TableHints())
    return results


def sort_files(paths: Iterable[Path], sheets: Mapping[Path, str]) -> SortedFiles:
    """`sheets` are those that the user has chosen in workbooks."""
    files = SortedFiles()
    runtimes: list[Table] = []
    for path in paths:
        if path.is_dir() or path.suffix.lower() not in TABLE_SUFFIXES:
            files.others.append(path)
            continue
        try:
            for table in tables_in(read_bytes(path), path, TableHints(sheet=sheets.get(path))):
                if holds_erts(table):
                    files.erts.append(table)
                else:
                    (runtimes if holds_results(table, TableHints()) else files.descriptions).append(
                        table
                    )
        except InputError as error:
            files.failures.append(error)
    known = [heading for table in files.descriptions for heading in table.rows[0]]
    for table in runtimes:
        try:
            files.previews.append(Preview.of(table, known))
        except InputError as error:
            files.failures.append(error)
    return files
