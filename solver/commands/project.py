"""hboa-studio project"""

from pathlib import Path

import click

from solver.commands.console import (
    check_outputs,
    db_option,
    force_option,
    json_option,
    print_json,
    run_job,
)
from solver.commands.parameters import PATH
from solver.operations.projects import save_copy
from solver.store.location import check_workspace, named_path
from solver.store.workspace import Workspace


@click.group("project")
def command() -> None:
    """Show the workspace that commands use, or save a copy of it."""


@command.command()
@db_option
@json_option
def show(db: Path | None, as_json: bool) -> None:
    """Print its file, how much it holds, and its notes."""
    with _existing(db) as workspace:
        runs, biases, notes = workspace.runs.count(), len(workspace.biases.find()), workspace.notes
    if as_json:
        print_json({"file": workspace.path, "runs": runs, "biases": biases, "notes": notes})
    else:
        # The notes may be somebody else's, and must not steer the terminal.
        notes = "".join(one for one in notes if one.isprintable() or one.isspace())
        click.echo(f"{workspace.path}\nRuns: {runs:,}. Biases: {biases:,}.\n\n{notes}".strip())


@command.command()
@click.argument("path", metavar="FILE", type=PATH)
@force_option
@db_option
@json_option
def copy(path: Path, db: Path | None, as_json: bool) -> None:
    """Save it as one file for a colleague, even while runs go on."""
    with _existing(db) as workspace:
        check_outputs([path])
        faults = run_job(lambda progress: save_copy(workspace, path, progress))
    for fault in faults:
        click.echo(f"Left out: {fault}", err=True)
    if as_json:
        print_json({"file": path, "left_out": [fault.file for fault in faults]})
    else:
        click.echo(f"Saved a copy of {workspace.path} as {path}")


def _existing(db: Path | None) -> Workspace:
    """A mistyped name must not give an empty copy."""
    if (path := named_path(db)) and not path.exists():
        check_workspace(path)
    return Workspace(db)
