"""The options that correct how a table of results is read, and the report of how it was."""

import functools
from collections.abc import Callable
from typing import Any

import click

from fca.advisor.performance.layout import Role, TableHints
from fca.advisor.performance.measures import runs_of
from fca.advisor.performance.results import Imported
from solver.commands.options import Several
from solver.experiments.performance import RUN_SENSES
from solver.runtime.errors import InputError
from solver.tables.choices import Ambiguous

_ANSWERS = {
    "roles": "Say so with --column NAME=result or --column NAME=feature",
    "sense": "Say so with --measure runtime, min or max",
    "solved": "List those that do with --solved A,B",
    "cutoff": "Give the time limit with --cutoff, or any larger number if there was none",
    "sheet": "with --sheet",
}


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them on as `hints`."""

    @click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="NAME=ROLE",
        help=f"What a table's column is: {', '.join(Role)}.",
    )
    @click.option(
        "--measure",
        type=click.Choice([*RUN_SENSES]),
        help="Its results are runtimes, or qualities to minimise or maximise.",
    )
    @click.option(
        "--cutoff", type=click.FloatRange(0, 1e300, min_open=True), help="Its time limit."
    )
    @click.option("--solved", type=Several(str), help="Its statuses that mean success: A,B,...")
    @click.option("--sheet", help="The sheet of a workbook that has the results.")
    @functools.wraps(command)
    def wrapped(columns: tuple[str, ...], measure: Any, **options: Any) -> None:
        rest = (options.pop(name) for name in ("cutoff", "solved", "sheet"))
        hints = TableHints(dict(map(_role, columns)), measure, *rest)
        try:
            command(hints=hints, **options)
        except InputError as error:
            raise answerable(error) from error

    return wrapped


def answerable(error: InputError) -> InputError:
    """A question about a table, with the option that answers it."""
    if isinstance(error, Ambiguous):
        return InputError(f"{error.cause} {_ANSWERS[error.open_choice]}", error.file)
    return error


def report_reading(imported: Imported) -> None:
    for table in imported.tables_of_runs:
        click.echo(f"{table.name}: {runs_of(table).description}.", err=True)
    for note in imported.notes:
        click.echo(f"{note.verdict}: {note}", err=True)


def _role(statement: str) -> tuple[str | int, Role]:
    name, _, role = statement.rpartition("=")
    if not name or role.lower() not in set(Role):
        raise InputError(f"give --column NAME=ROLE, where the role is one of {', '.join(Role)}")
    return name, Role(role.lower())
