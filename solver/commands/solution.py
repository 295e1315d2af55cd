"""hboa-studio runs solution"""

import math
from pathlib import Path
from typing import Any

import click
import numpy as np

from solver.commands.console import check_outputs, db_option, force_option, json_option, print_json
from solver.commands.options import PATH
from solver.commands.results import form_option, result_words
from solver.commands.tables import print_table
from solver.experiments.tables import exact
from solver.operations.solution_files import save_solution
from solver.problems.explanation import Difference, Explanation
from solver.store.workspace import Workspace

RUN_ID = click.IntRange(1, 2**62)
_ROWS_SHOWN = 50


@click.command("solution")
@click.argument("run_id", metavar="ID", type=RUN_ID)
@click.option("--since", type=RUN_ID, metavar="ID", help="List what differs from this run.")
@click.option("--find", default="", metavar="TEXT", help="List the names that have this text.")
@click.option("--all", "everything", is_flag=True, help="List every variable and constraint.")
@click.option("--out", type=PATH, help="Save the solution here, and list nothing.")
@form_option
@force_option
@db_option
@json_option
def command(
    run_id: int,
    since: int | None,
    find: str,
    everything: bool,
    out: Path | None,
    form: str | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """Explain a stored run's solution, or save it.

    It lists the variables that are not 0, with what a flip would cost and break, then the broken
    and the tight constraints. JSON lists every variable and constraint.
    """
    check_outputs([out])
    with Workspace(db) as workspace:
        runs = workspace.runs
        problem, result = runs.problem(run_id), runs.result(run_id)
        answer = Explanation(problem, result.solution)
        difference = since and answer.since(runs.problem(since), runs.result(since).solution)
    if out:
        save_solution(out, problem, result, form)
        return
    everything = everything or (as_json and not since)
    variables = _variables(answer, difference or None, find, everything)
    rows = [] if since and not everything else _constraints(answer, find, everything)
    limit = None if everything or as_json else _ROWS_SHOWN
    if not as_json:
        click.echo(f"{problem.name}: {result_words(result)}")
    gone = difference.removed if difference else []
    _print(
        [_variable(answer, difference or None, at) for at in variables[:limit]], variables, as_json
    )
    _print([{"variable": name, "removed": True} for name in gone[:limit]], gone, as_json)
    _print([_constraint(answer, row) for row in rows[:limit]], rows, as_json)
    if since and not (variables or gone or as_json):
        click.echo(f"Nothing differs from run {since}.")


def _variables(
    answer: Explanation, difference: Difference | None, find: str, everything: bool
) -> list[int]:
    wanted = (
        (answer.values != 0)
        | bool(find)
        | (bool(answer.problem.counts_calls) and not answer.problem.space.is_binary)
    )
    if difference:
        wanted = np.isin(np.arange(len(wanted)), [*difference.changed, *difference.added])
    chosen = np.flatnonzero(wanted | everything).tolist()
    return [at for at in chosen if find.casefold() in answer.names[at].casefold()]


def _constraints(answer: Explanation, find: str, everything: bool) -> list[int]:
    """The broken ones first."""
    order = np.argsort(np.sign(answer.slacks), kind="stable")
    chosen: list[int] = order[(answer.slacks[order] <= 0) | (everything or bool(find))].tolist()
    return (
        [r for r in chosen if find.casefold() in answer.row_name(r).casefold()] if find else chosen
    )


def _variable(answer: Explanation, difference: Difference | None, at: int) -> dict[str, Any]:
    record: dict[str, Any] = {"variable": answer.names[at], "value": answer.value(at)}
    if difference:
        record["before"] = difference.was(at)
    if answer.knows_flips:
        record["flip_cost"] = exact(0.0 - answer.problem.sign * answer.flip_changes[at])
    if answer.knows_flips and len(answer.rows):
        record |= {"flip_breaks": answer.flip_breaks[at], "flip_mends": answer.flip_mends[at]}
    return record


def _constraint(answer: Explanation, row: int) -> dict[str, Any]:
    slack = answer.slacks[row]
    numbers = dict(zip(("sum", "lower", "upper"), answer.row_figures(row), strict=True))
    return {
        "constraint": answer.row_name(row),
        "state": "broken" if slack < 0 else "tight" if slack == 0 else "slack",
        **{key: exact(at) if math.isfinite(at) else None for key, at in numbers.items()},
    }


def _print(records: list[dict[str, Any]], listed: list[Any], as_json: bool) -> None:
    if as_json:
        for record in records:
            print_json(record)
    elif records:
        click.echo()
        header = [key.replace("_", " ") for key in records[0]]
        print_table([header, *(list(record.values()) for record in records)])
        if len(listed) > len(records):
            click.echo(f"and {len(listed) - len(records):,} more; --all lists them")
