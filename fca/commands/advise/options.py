"""What the `advise` commands share: which knowledge to use."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from fca.advisor.feature_sheet import read_features
from fca.advisor.knowledge import Knowledge, load_knowledge
from fca.advisor.performance.importing import import_results
from fca.advisor.performance.library import Library
from fca.advisor.performance.scenario import Scenario
from solver.commands.console import db_option, run_job
from solver.commands.options import PATH, Several
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace


@dataclass(frozen=True)
class Source:
    performance: tuple[Path, ...]
    algorithms: tuple[str, ...] | None
    dimensions: tuple[int, ...] | None
    features: Path | None
    db: Path | None

    def load(self, saved: bool = True) -> Knowledge | Scenario:
        """Without `saved`, named results go with the built-in features and scoring alone."""
        imported = run_job(lambda progress: import_results(self.performance, progress))
        for failure in imported.failures:
            raise failure
        for note in imported.notes:
            click.echo(f"{note.verdict}: {note}", err=True)
        if imported.scenarios:
            if len(imported.parts) > 1 or len(imported.scenarios) > 1:
                raise InputError("give an ASlib scenario by itself")
            if self.algorithms or self.dimensions or self.features:
                raise InputError("an ASlib scenario brings its own algorithms and features")
            return imported.scenarios[0]
        if self.performance and not saved:
            return self._narrowed(Knowledge(imported.table()))
        with Workspace(self.db) as workspace:
            targets = Library(workspace).scoring.targets
            table = imported.table(targets) if self.performance else None
            return self._narrowed(load_knowledge(workspace, table))

    def knowledge(self) -> Knowledge:
        loaded = self.load()
        if isinstance(loaded, Scenario):
            raise InputError("this command needs results on functions, not an ASlib scenario")
        return loaded

    def _narrowed(self, knowledge: Knowledge) -> Knowledge:
        try:
            table = knowledge.table.select(self.algorithms, dimensions=self.dimensions)
        except InputError as error:
            raise InputError(error.cause, ", ".join(map(str, self.performance))) from error
        if not self.features:
            return replace(knowledge, table=table)
        functions = read_features(self.features)
        if functions.values.keys().isdisjoint(map(str, table.functions)):
            cause = f'names none of the functions in the results, such as "{table.functions[0]}"'
            raise InputError(cause, self.features)
        return replace(knowledge, table=table, functions=functions)


def reads_knowledge(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose the knowledge, and passes them on as `source`."""

    @click.option(
        "--performance",
        type=PATH,
        multiple=True,
        help="Results in any form that `ert` reads (default: built-in and kept ones).",
    )
    @click.option("--algorithms", type=Several(str), help="Only these algorithms: A,B,...")
    @click.option("--dimensions", type=Several(int), help="Only these dimensions: 2,3,...")
    @click.option("--features", type=PATH, help="A CSV of the functions' features.")
    @db_option
    @functools.wraps(command)
    def wrapped(**options: Any) -> None:
        source = Source(**{name: options.pop(name) for name in Source.__dataclass_fields__})
        command(source=source, **options)

    return wrapped
