"""The `ert` command: expected running times from benchmark results."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import click
import numpy as np

from fca.advisor.performance.importing import Imported, import_results
from fca.advisor.performance.library import Library
from fca.advisor.performance.scenario import SUMMARY_COLUMNS
from fca.advisor.performance.scores import Scoring, parse_numbers, score
from fca.advisor.performance.sheet import SCORE_COLUMNS, save_scores, save_table, score_rows
from fca.advisor.performance.table import Cell, PerformanceTable, compact, ert_text, function_label
from solver.commands.console import db_option, json_option, run_job
from solver.commands.tables import print_table
from solver.runtime.errors import InputError
from solver.runtime.saving import save_csv
from solver.store.workspace import Workspace


@click.command("ert")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="PATH...")
@click.option("--targets", help="Distances from the optimum (default: 1e3,1e1,...,1e-8).")
@click.option("--pert", is_flag=True, help="Give pERT, class and rank in place of ERT.")
@click.option("--penalty", type=float, help="What a missed target adds to pERT (default: 1e6).")
@click.option("--csv", "out", type=click.Path(path_type=Path), help="Save the table to this file.")
@click.option("--keep", is_flag=True, help="Keep the results in the workspace, for the advisor.")
@click.option("--list", "listing", is_flag=True, help="List the results kept in the workspace.")
@click.option("--forget", metavar="NAME", help="Remove kept results from the workspace.")
@json_option
@db_option
def command(
    paths: tuple[Path, ...],
    targets: str | None,
    pert: bool,
    penalty: float | None,
    out: Path | None,
    keep: bool,
    listing: bool,
    forget: str | None,
    as_json: bool,
    db: Path | None,
) -> None:
    """Expected running times (ERT) from benchmark results.

    A PATH is a COCO or IOHprofiler folder or archive, an ASlib scenario, or a CSV table of
    ERTs. With no PATH, the results kept in the workspace are shown.
    """
    if listing or forget:
        if paths:
            raise click.UsageError("--list and --forget take no PATH")
        _manage(db, forget, as_json)
        return
    if out and out.resolve() in {path.resolve() for path in paths}:
        raise InputError("is also an input; save the table under another name", out)
    scoring = Scoring(parse_numbers(targets)) if targets is not None else Scoring()
    scoring = scoring if penalty is None else replace(scoring, penalty=penalty)
    imported = run_job(lambda progress: import_results(paths, progress)) if paths else _kept(db)
    for note in imported.notes if paths else ():
        click.echo(f"{note.verdict}: {note}", err=True)
    if keep and paths and imported.parts:
        with Workspace(db) as workspace:
            click.echo(f"Kept as {', '.join(Library(workspace).add(imported))}.", err=True)

    table = imported.table(scoring.targets)
    if table.algorithms and pert:
        _give_scores(table, scoring, out, as_json)
    elif table.algorithms:
        _give_erts(table.select(targets=scoring.targets) if targets else table, out, as_json)
    if summaries := [row for scenario in imported.scenarios for row in scenario.summary()]:
        if out and not table.algorithms:
            save_csv(out, [SUMMARY_COLUMNS, *summaries])
        _print_rows(SUMMARY_COLUMNS, summaries, as_json)
    for failure in imported.failures:
        click.echo(f"Error: {failure}", err=True)
    if imported.failures:
        sys.exit(2)


def _give_erts(table: PerformanceTable, out: Path | None, as_json: bool) -> None:
    if out:
        save_table(out, table)
    if as_json:
        _print_rows(Cell._fields, table.cells(), as_json)
    elif not out:
        rows = []
        for place, cells in groupby(table.cells(), key=lambda cell: cell[:3]):
            texts = {cell.target: cell.text for cell in cells}
            erts = [texts.get(target, "") for target in table.targets]
            rows.append((place[0], function_label(place[1]), place[2], *erts))
        _print_rows((*Cell._fields[:3], *map(compact, table.targets)), rows, as_json)


def _give_scores(
    table: PerformanceTable, scoring: Scoring, out: Path | None, as_json: bool
) -> None:
    scores = score(table, scoring)
    if scores.unmeasured:
        left_out = ", ".join(map(compact, scores.unmeasured))
        click.echo(f"Note: no result has the target {left_out}; pERT leaves it out.", err=True)
    if undecided := np.count_nonzero(table.was_run & ~scores.was_run):
        click.echo(f"Note: {undecided} results lack a row for a target, and so a pERT.", err=True)
    if out:
        save_scores(out, scores)
    if as_json or not out:
        _print_rows(SCORE_COLUMNS, score_rows(scores), as_json)


def _print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], as_json: bool) -> None:
    if not as_json:
        texts = ([ert_text(v) if isinstance(v, float) else v for v in row] for row in rows)
        print_table([columns, *texts])
        return
    # All at once, since a large table has 160,000 rows.
    finite = ([None if value == math.inf else value for value in row] for row in rows)
    lines = (json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in finite)
    click.echo("".join(lines), nl=False)


def _kept(db: Path | None) -> Imported:
    with Workspace(db) as workspace:
        imported = Library(workspace).imported()
    if not imported.parts:
        raise InputError("name a folder, archive or CSV of results; the workspace keeps none")
    return imported


def _manage(db: Path | None, forget: str | None, as_json: bool) -> None:
    with Workspace(db) as workspace:
        library = Library(workspace)
        if forget:
            library.remove(forget)
        rows = [(part.name, part.summary, part.origin) for part in library.imported().parts]
    _print_rows(("name", "holds", "origin"), rows, as_json)
