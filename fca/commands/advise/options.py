"""What the `advise` commands share: which study or results to use."""

import functools
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import click

from fca.advisor.features import NO_FEATURES
from fca.advisor.knowledge import Knowledge, knowledge_of
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.library import BBOB
from fca.advisor.studies import Studies, import_described, with_features
from fca.commands.table_options import reads_tables, report_reading
from solver.commands.console import db_option, run_job
from solver.commands.options import PATH, Several
from solver.commands.parameters import bundled, combined
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace

study_option = click.option("--study", metavar="NAME", help="The study (default: the current one).")


@dataclass(frozen=True)
class StudyOptions:
    study: str | None
    performance: tuple[Path, ...]
    algorithms: tuple[str, ...] | None
    dimensions: tuple[int, ...] | None
    features: Path | None
    hints: TableHints
    db: Path | None

    @property
    def files(self) -> list[Path | None]:
        return [*self.performance, self.features]

    def load(self, saved: bool = True, stated: Collection[str] = ()) -> Knowledge:
        """Without `saved`, named results go with their own features and the usual scoring alone.

        `stated` are features that the study should have.
        """
        if self.performance:
            knowledge = self._from_files(saved)
        else:
            with Workspace(self.db) as workspace:
                given = click.get_current_context().params
                studies = Studies(workspace, titled=not (given.get("as_json") or given.get("out")))
                wanted = stated, self.algorithms or ()
                study = studies.load(self.study) if self.study else studies.having(*wanted)
            if not self.study and study.name != BBOB:
                click.echo(f"Study: {study.name}", err=True)
            knowledge = with_features(study.knowledge, self.features)
        try:
            return knowledge.select(self.algorithms, self.dimensions)
        except InputError as error:
            raise InputError(error.cause, ", ".join(map(str, self.performance))) from error

    def _from_files(self, saved: bool) -> Knowledge:
        imported, features = run_job(
            functools.partial(import_described, self.performance, self.features, self.hints)
        )
        report_reading(imported)
        if not saved:
            return with_features(knowledge_of(imported), features)
        with Workspace(self.db) as workspace:
            library = Studies(workspace).library(self.study or BBOB)
            own = NO_FEATURES if imported.tables_of_runs and not self.study else library.features
            knowledge = knowledge_of(imported, own, library.kinds, library.scoring)
        return with_features(knowledge, features)


# Passes the command `StudyOptions` as `source`.
reads_study = combined(
    study_option,
    click.option(
        "--performance",
        type=PATH,
        multiple=True,
        help="Or results in files: a long or wide table, or any other form that `ert` reads.",
    ),
    click.option("--features", type=PATH, help="A table of the problems' features."),
    click.option("--algorithms", type=Several(str), help="Only these algorithms: A,B,..."),
    click.option("--dimensions", type=Several(int), help="Only these dimensions: 2,3,..."),
    db_option,
    reads_tables,
    bundled("source", StudyOptions),
)
