"""An import in two steps, between which the user looks at its tables and corrects the guesses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fca.advisor.performance.guessing import guess_layout
from fca.advisor.performance.importing import holds_results, import_results
from fca.advisor.performance.layout import TableHints, TableLayout
from fca.advisor.performance.results import Imported, Results
from fca.advisor.performance.runtimes import read_runtimes
from fca.advisor.performance.sheet import tidied
from fca.advisor.performance.statuses import solved_statuses
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.tables.reading import Table


@dataclass(frozen=True, eq=False)
class Preview:
    """A table of runtimes or qualities, with what was guessed of it."""

    table: Table
    layout: TableLayout
    solved: list[str]

    @classmethod
    def of(cls, table: Table, features: Iterable[str] = ()) -> "Preview":
        table = tidied(table)
        layout = guess_layout(table, TableHints(features=[*features]))
        return cls(table, layout, solved_statuses(table, layout))

    def read(self, hints: TableHints) -> Results:
        path = Path(self.table.file or "").resolve()
        results = Results(path.name, str(path))
        results.add(*read_runtimes(self.table, hints))
        return results


class SortedFiles(NamedTuple):
    """`imported` needed no preview. `descriptions` hold no results, so perhaps features."""

    imported: Imported
    previews: list[Preview]
    descriptions: list[Table]


def sort_files(
    paths: Iterable[Path], sheets: Mapping[Path, str], progress: Progress | None = None
) -> SortedFiles:
    held: list[Table] = []
    files = SortedFiles(import_results(paths, progress, sheets=sheets, held=held), [], [])
    files.descriptions.extend(table for table in held if not holds_results(table, TableHints()))
    known = [heading for table in files.descriptions for heading in table.rows[0]]
    for table in (table for table in held if table not in files.descriptions):
        try:
            files.previews.append(Preview.of(table, known))
        except InputError as error:
            files.imported.failures.append(error)
    return files
