"""hboa-studio runs model"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.solution import RUN_ID
from solver.commands.tables import print_table
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.inspection.inspection import Inspection

_ROWS_SHOWN = 20
_NAMES_SHOWN = 16


@click.command("model")
@click.argument("run_id", metavar="ID", type=RUN_ID)
@click.option("--all", "everything", is_flag=True, help="List every group, variable and term.")
@db_option
@json_option
def command(run_id: int, everything: bool, db: Path | None, as_json: bool) -> None:
    """Show what a stored run found out about its problem.

    It lists the groups of variables, level upon level, each variable's importance and effect, and
    the heaviest interactions. Nothing is solved again, and no function is called.
    """
    from solver.inspection.record import Record
    from solver.inspection.runs import inspect

    def job(progress: Progress) -> "Inspection":
        with Workspace(db) as workspace:
            return inspect(Record.stored(workspace, run_id), progress)

    found = run_job(job)
    if as_json:
        print_json({"run": run_id} | found.to_json())
        return
    click.echo("\n".join([f"Run {run_id}: {found.problem.name}", *found.notes]))
    names, effects = found.problem.space.names, found.effects
    rows, most = (None, None) if everything else (_ROWS_SHOWN, _NAMES_SHOWN)
    for number, level in enumerate(found.levels(), 1):
        groups = [[len(one), ", ".join(one[:most]) + ", …" * (one[:most] != one)] for one in level]
        _print(["size", f"group at level {number}"], groups[:rows], len(groups))
    shares = effects.importance[: len(names)]
    order = np.argsort(-shares.round(9), kind="stable")[: len(names) * shares.any()].tolist()
    variables = [[names[at], f"{shares[at]:.1%}", effects.words(at)] for at in order[:rows]]
    _print(["variable", "importance", "effect"], variables, len(order))
    terms = [[term.words, f"{term.weight:.4g}", f"{term.share:.1%}"] for term in effects.terms]
    _print(["interaction", "weight", "share"], terms[:rows], len(terms))


def _print(header: list[str], rows: list[list[Any]], count: int) -> None:
    if rows:
        click.echo()
        print_table([header, *rows])
    if count > len(rows):
        click.echo(f"and {count - len(rows):,} more; --all lists them")
