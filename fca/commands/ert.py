"""The `ert` command: expected running times from benchmark results."""

import json
import math
import sys
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import click
import numpy as np

from fca.advisor.performance.importing import import_results
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.measures import Rows, runs_of
from fca.advisor.performance.results import Imported
from fca.advisor.performance.scores import Scoring, parse_numbers, score
from fca.advisor.performance.sheet import save_table
from fca.advisor.performance.vocabulary import compact, function_label
from fca.advisor.studies import Studies
from fca.commands.table_options import answerable, reads_tables, report_reading
from solver.commands.console import check_outputs, db_option, force_option, json_option, run_job
from solver.commands.parameters import PATH
from solver.commands.tables import print_table
from solver.experiments.performance import Cell, PerformanceTable
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace
from solver.tables.saving import save_csv


@click.command("ert")
@click.argument("paths", nargs=-1, type=PATH, metavar="PATH...")
@click.option("--targets", help="Distances from the optimum (default: 1e3,1e1,...,1e-8).")
@click.option("--pert", is_flag=True, help="Give pERT, class and rank in place of ERT.")
@click.option("--penalty", type=float, help="What a missed target adds to pERT (default: 1e6).")
@click.option("--csv", "out", type=PATH, help="Save the table to this file.")
@force_option
@click.option("--keep", is_flag=True, help="Keep the results in a study, for the advisor.")
@click.option("--study", metavar="NAME", help="The study to keep them in, or to show.")
@click.option("--list", "listing", is_flag=True, help="List the results kept in the workspace.")
@click.option("--forget", metavar="NAME", help="Remove kept results from the workspace.")
@json_option
@db_option
@reads_tables
def command(
    paths: tuple[Path, ...],
    targets: str | None,
    pert: bool,
    penalty: float | None,
    out: Path | None,
    keep: bool,
    study: str | None,
    listing: bool,
    forget: str | None,
    hints: TableHints,
    as_json: bool,
    db: Path | None,
) -> None:
    """Expected running times (ERT) from benchmark results.

    A PATH is a COCO or IOHprofiler folder or archive, an ASlib scenario, or a table of ERTs,
    runtimes or qualities. With no PATH, the results kept in the current study are shown.
    """
    if listing or forget:
        if paths:
            raise click.UsageError("--list and --forget take no PATH")
        _manage(db, study, forget, as_json)
        return
    check_outputs([out], paths)
    scoring = Scoring(parse_numbers(targets)) if targets is not None else Scoring()
    scoring = scoring if penalty is None else replace(scoring, penalty=penalty)
    if paths:
        imported = run_job(lambda progress: import_results(paths, progress, hints))
        check_outputs([out], imported.files)
        report_reading(imported)
    else:
        imported = _kept(db, study)
    if keep and paths and imported.parts:
        with Workspace(db) as workspace:
            homes = Studies(workspace).keep(imported, study)
        click.echo(f"Kept in the study {', '.join(homes)}.", err=True)

    has_erts = any(part.runs or any(t.holds_erts for t in part.tables) for part in imported.parts)
    if has_erts and pert:
        _give_scores(imported.table(scoring.targets), scoring, out, as_json)
    elif has_erts:
        table = imported.table(scoring.targets)
        _give_erts(table.select(targets=scoring.targets) if targets else table, out, as_json)
    records: list[dict[object, object]] = []
    for table in imported.tables_of_runs:
        header, *rows = runs_of(table).score_rows()
        _print_rows([header, *rows], as_json)
        records += [dict(zip(header, row, strict=True)) for row in rows]
    if out and records and not has_erts:
        columns = [*dict.fromkeys(name for record in records for name in record)]
        save_csv(out, [columns, *([*map(record.get, columns)] for record in records)])
    for failure in imported.failures:
        click.echo(f"Error: {answerable(failure)}", err=True)
    if imported.failures:
        sys.exit(2)


def _give_erts(table: PerformanceTable, out: Path | None, as_json: bool) -> None:
    if out:
        save_table(out, table)
    if as_json:
        _print_rows([Cell._fields, *table.cells()], as_json)
    elif not out:
        rows = []
        for place, cells in groupby(table.cells(), key=lambda cell: cell[:3]):
            texts = {cell.target: _cell_text(cell) for cell in cells}
            erts = [texts.get(target, "") for target in table.targets]
            rows.append((place[0], function_label(place[1]), place[2], *erts))
        _print_rows([(*Cell._fields[:3], *map(compact, table.targets)), *rows], as_json)


def _cell_text(cell: Cell) -> str:
    """The ERT, with its successes where some runs failed."""
    partly = cell.successes and cell.runs and cell.successes < cell.runs and cell.ert < math.inf
    return _ert_text(cell.ert) + f" ({cell.successes}/{cell.runs})" * bool(partly)


def _ert_text(ert: float) -> str:
    if not math.isfinite(ert):
        return "failed"
    return f"{ert:.3g}" if 0 < abs(ert) < 1 else f"{ert:,.{int(ert < 100)}f}"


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
        save_csv(out, scores.rows())
    if as_json or not out:
        _print_rows(scores.rows(), as_json)


def _print_rows(table: Rows, as_json: bool) -> None:
    columns, *rows = table
    if not as_json:
        texts = ([_ert_text(v) if isinstance(v, float) else v for v in row] for row in rows)
        print_table([columns, *texts])
        return
    # All at once, since a large table has 160,000 rows.
    finite = (
        [None if value == math.inf or value != value else value for value in row] for row in rows
    )
    lines = (json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in finite)
    click.echo("".join(lines), nl=False)


def _kept(db: Path | None, study: str | None) -> Imported:
    with Workspace(db) as workspace:
        library = Studies(workspace).library(study)
        imported = library.imported()
    if not imported.parts:
        raise InputError(f"name a folder, archive or table of results; {library.study} keeps none")
    return imported


def _manage(db: Path | None, study: str | None, forget: str | None, as_json: bool) -> None:
    with Workspace(db) as workspace:
        studies = Studies(workspace)
        libraries = [*map(studies.library, [study] if study else studies.names())]
        if forget:
            holders = [library for library in libraries if forget in library.names()]
            if len(holders) > 1:
                raise InputError(f"several studies keep {forget}; name one with --study")
            (holders or libraries)[0].remove(forget)
        rows = [
            (part.name, library.study, part.summary, part.origin)
            for library in libraries
            for part in library.imported().parts
        ]
    _print_rows([("name", "study", "holds", "origin"), *rows], as_json)
