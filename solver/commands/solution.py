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
from solver.operations.what_if import with_all_variables
from solver.problems.explanation import Difference, Explanation
from solver.problems.grid import GridTable, cell_words
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace
from solver.tables.saving import save_csv

RUN_ID = click.IntRange(1, 2**62)
_ROWS_SHOWN = 50


@click.command("solution")
@click.argument("run_id", metavar="ID", type=RUN_ID)
@click.option("--since", type=RUN_ID, metavar="ID", help="List what differs from this run.")
@click.option("--find", default="", metavar="TEXT", help="List the names that have this text.")
@click.option("--all", "everything", is_flag=True, help="List every variable and constraint.")
@click.option("--grid", is_flag=True, help="Show tables by the indices in the names, as x[3,9].")
@click.option(
    "--places",
    metavar="P,P...",
    help="Show the grid with each index in rows, columns or cells, as in columns,rows,cells.",
)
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
    grid: bool,
    places: str | None,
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
        problem, result = with_all_variables(runs.problem(run_id), runs.result(run_id))
        answer = Explanation(problem, result.solution)
        difference = since and answer.since(runs.problem(since), runs.result(since).solution)
    if grid or places:
        if since or form:
            raise InputError("a grid goes with neither --since nor --out-format")
        _show_grids(_grid_tables(answer, find, places), everything, out, as_json)
        return
    if out:
        save_solution(out, problem, result, form)
        return
    everything = everything or (as_json and not since)
    variables = _variables(answer, difference or None, find, everything)
    rows = [] if since and not everything else _constraints(answer, find, everything)
    if result.conflict and not (everything or find):
        # What the last attempt at an infeasible model happens to break says nothing.
        rows = [row for row in range(len(answer.rows)) if answer.row_name(row) in result.conflict]
    limit = None if everything or as_json else _ROWS_SHOWN
    if not as_json:
        click.echo(f"{problem.name}: {result_words(result)}")
    has_flips = answer.knows_flips if as_json else answer.flips_tell
    gone = difference.removed if difference else []
    _print(
        [_variable(answer, difference or None, at, has_flips) for at in variables[:limit]],
        variables,
        as_json,
    )
    _print([{"variable": name, "removed": True} for name in gone[:limit]], gone, as_json)
    _print([_constraint(answer, row) for row in rows[:limit]], rows, as_json)
    if since and not (variables or gone or as_json):
        click.echo(f"Nothing differs from run {since}.")


def _grid_tables(answer: Explanation, find: str, places: str | None) -> list[GridTable]:
    if not answer.grids:
        raise InputError("the variables' names have no indices to make a grid of, as x[3,9] has")
    if not (found := [one for one in answer.grids if find.casefold() in one.name.casefold()]):
        names = "; ".join(one.name for one in answer.grids)
        raise InputError(f"no grid has “{find}” in its name; there are: {names}")
    found = [one for one in found if one.name == find] or found
    wanted = places.lower().replace(",", " ").split() if places else []
    fitting = [one for one in found if len(one.labels) == len(wanted)]
    return [one.table(wanted) for one in fitting or found]


def _show_grids(tables: list[GridTable], everything: bool, out: Path | None, as_json: bool) -> None:
    if out:
        save_csv(out, [row for table in tables for row in ([], *table.cells())][1:])
        return
    for table in tables:
        if as_json:
            cells = [row[1:] for row in table.cells()[1:]]
            labels = {"rows": table.rows, "columns": table.columns}
            print_json({"grid": table.grid.name, "places": table.places, **labels, "cells": cells})
            continue
        most = None if everything else _ROWS_SHOWN
        print_table([list(map(cell_words, row)) for row in table.cells(most, most)])
        shape = len(table.rows), len(table.columns)
        is_cut = most and max(shape) > most
        click.echo(
            f"of {shape[0]:,} rows and {shape[1]:,} columns; --all shows them\n" * bool(is_cut)
        )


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


def _variable(
    answer: Explanation, difference: Difference | None, at: int, has_flips: bool
) -> dict[str, Any]:
    record: dict[str, Any] = {"variable": answer.names[at], "value": answer.value(at)}
    if difference:
        record["before"] = difference.was(at)
    if has_flips:
        record["flip_cost"] = exact(0.0 - answer.problem.sign * answer.flip_changes[at])
    if has_flips and len(answer.rows):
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
