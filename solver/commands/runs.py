"""hboa-studio runs"""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from solver.commands import alternatives, model, report, solution
from solver.commands.console import (
    check_outputs,
    db_option,
    force_option,
    json_option,
    print_json,
    run_job,
)
from solver.commands.functions import adviser_loader, indented
from solver.commands.options import PATH
from solver.commands.results import result_fields, result_words, solution_words
from solver.commands.selection import run_filter, selection_options
from solver.commands.tables import print_table, titled
from solver.experiments.comparison import COSTS, Comparison
from solver.experiments.export import export_csv, export_ioh
from solver.experiments.tables import TableCells, exact
from solver.operations.functions import call_rows
from solver.operations.solution_files import save_solution
from solver.problems.space import value_words
from solver.runtime.errors import InputError
from solver.search.algorithms import ALGORITHMS, method_name
from solver.search.real_methods import SWITCHING
from solver.store.run_filter import RunRow
from solver.store.solving import replay
from solver.store.workspace import Workspace
from solver.tables.saving import save_csv

_SHOWN_FAILURES = 5

run_argument = click.argument("run_id", metavar="ID", type=click.IntRange(1, 2**62))


@click.group("runs")
def command() -> None:
    """Browse, tag, compare, export and replay stored runs.

    IDS are numbers, ranges such as 10-20, or all.
    """


command.add_command(solution.command)
command.add_command(model.command)
command.add_command(report.command)
command.add_command(alternatives.command)
command.add_command(alternatives.rules)


@command.command("list")
@selection_options
@click.option("--deleted", is_flag=True, help="List the trash.")
@click.option("--sort", type=click.Choice(RunRow._fields), help="Sort by this field, least first.")
@click.option(
    "--limit", type=click.IntRange(1, 2**62), help="At most this many (default: 50; all as JSON)."
)
@db_option
@json_option
def list_runs(
    sort: str | None, limit: int | None, db: Path | None, as_json: bool, **selection: Any
) -> None:
    """List runs, newest first."""
    with Workspace(db) as workspace:
        which = run_filter(workspace, **selection)
        rows = workspace.runs.find(
            which, sort or "id", not sort, limit or (None if as_json else 50)
        )
        count = workspace.runs.count(which)
    if as_json:
        for row in rows:
            print_json(row._asdict())
        return
    table: TableCells = [
        ["id", "started", "instance", "method", "best", "ending", "CPU s", "evaluations", "tags"]
    ]
    for row in rows:
        started = f"{datetime.fromtimestamp(row.created):%Y-%m-%d %H:%M}"
        outcome = exact(row.best), row.ending or row.status, row.cpu_seconds, row.evaluations
        table.append([row.id, started, row.instance, row.method, *outcome, ", ".join(row.tags)])
    if rows:
        print_table(titled(table))
    click.echo(f"{len(rows):,} of {count:,} runs")


@command.command()
@run_argument
@click.option("--out", type=PATH, help="Save its solution here.")
@force_option
@db_option
@json_option
def show(run_id: int, out: Path | None, db: Path | None, as_json: bool) -> None:
    """Show a run's result, settings and solution."""
    with Workspace(db) as workspace:
        row, result = workspace.runs.row(run_id), workspace.runs.result(run_id)
        problem = workspace.runs.problem(run_id)
        if out:
            check_outputs([out])
            save_solution(out, problem, result)
    if as_json:
        print_json(row._asdict() | result_fields(result) | {"settings": asdict(result.settings)})
        return
    click.echo(f"{row.instance}, {method_name(row.method)}: {result_words(result)}")
    assert result.space
    solution = solution_words(result)
    unused = ALGORITHMS[result.settings.algorithm].unused_settings([problem], row.bias is not None)
    for name, value in (asdict(result.settings) | {"solution": solution}).items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} = {value_words(one)}" for key, one in value.items())
        if value is not None and name not in {"algorithm", *unused}:
            click.echo(f"  {name.replace('_', ' ')}: {value}")
    for one in result.methods:
        share = one.work / (sum(each.work for each in result.methods) or 1)
        click.echo(f"  {method_name(one.method)}: {share:.0%} of the work, gained {one.gain:.6g}")
    for line in (*result.stages, *result.notes):
        click.echo(line)
    for call in result.calls.errors[:_SHOWN_FAILURES] if result.calls else ():
        click.echo(f"A call failed on {result.space.words(call.point)}\n{indented(call)}")


@command.command("calls")
@run_argument
@click.option("--out", type=PATH, help="Save them as a CSV table instead.")
@force_option
@db_option
@json_option
def list_calls(run_id: int, out: Path | None, db: Path | None, as_json: bool) -> None:
    """List the calls that a run made to a function, even if it was killed."""
    with Workspace(db) as workspace:
        space, made = workspace.runs.problem(run_id).space, workspace.calls.of_run(run_id)
    if not made:
        raise InputError(f"run {run_id} made no calls to a function")
    if out:
        check_outputs([out])
        save_csv(out, call_rows(space, made))
        click.echo(f"Saved {out}", err=as_json)
        return
    if not (as_json or space.is_binary):
        rows = call_rows(space, made)
        print_table([[f"{x:.8g}" if isinstance(x, float) else x for x in row] for row in rows])
        return
    key = "solution" if space.is_binary else "values"
    for number, call in enumerate(made, 1):
        if as_json:
            print_json({"call": number, key: space.plain(call.point)} | call.outcome._asdict())
        else:
            value = f"failed\n{indented(call)}" if call.outcome.failure else call.outcome.value
            click.echo(f"{number} {space.words(call.point)} {value}")


@command.command("replay")
@run_argument
@db_option
@json_option
def replay_run(run_id: int, db: Path | None, as_json: bool) -> None:
    """Repeat a run from its stored instance, bias, seed and generation count."""
    with Workspace(db) as workspace:
        row, load = workspace.runs.row(run_id), adviser_loader()
        adviser = load() if load and row.algorithm == SWITCHING else None
        result = run_job(lambda progress: replay(workspace, run_id, progress, adviser=adviser))
        finished = row.status == "finished"
        same = workspace.runs.result(run_id).values == result.values if finished else None
    if as_json:
        print_json({"run": run_id, "same_solution": same} | result_fields(result))
        return
    click.echo(result_words(result))
    if finished:
        click.echo(f"This is {'the same' if same else 'not the same'} solution as was stored.")


@command.command()
@click.argument("name", metavar="TAG")
@selection_options
@click.option("--remove", is_flag=True, help="Take the tag off.")
@db_option
def tag(name: str, remove: bool, db: Path | None, **selection: Any) -> None:
    """Tag runs."""
    with Workspace(db) as workspace:
        ids = _named_runs(workspace, selection)
        (workspace.runs.untag if remove else workspace.runs.tag)(ids, name)
    click.echo(f"{'Untagged' if remove else 'Tagged'} {len(ids):,} runs.")


@command.command()
@selection_options
@db_option
def delete(db: Path | None, **selection: Any) -> None:
    """Move runs to the trash."""
    with Workspace(db) as workspace:
        count = workspace.runs.delete(_named_runs(workspace, selection))
    click.echo(f"Moved {count:,} runs to the trash. To undo: hboa-studio runs restore")


@command.command()
@click.argument("ids", metavar="[IDS]...", nargs=-1)
@db_option
def restore(ids: tuple[str, ...], db: Path | None) -> None:
    """Take runs out of the trash: by default those deleted last."""
    with Workspace(db) as workspace:
        chosen = workspace.runs.ids(run_filter(workspace, ids, deleted=True)) if ids else None
        click.echo(f"Restored {workspace.runs.restore(chosen):,} runs.")


@command.command("empty-trash")
@click.confirmation_option(prompt="Remove deleted runs and biases for good?")
@db_option
def empty_trash(db: Path | None) -> None:
    """Remove deleted runs and biases for good, and shrink the file."""
    with Workspace(db) as workspace:
        workspace.empty_trash()


@command.command()
@selection_options
@click.option(
    "--curve",
    type=click.Choice(["ecdf", "fixed-target", "fixed-budget", "box"]),
    help="Give this figure's data in place of the summary.",
)
@click.option(
    "--cost",
    type=click.Choice(list(COSTS)),
    default="cpu_seconds",
    show_default=True,
    help="What the figure counts.",
)
@click.option("--csv", type=PATH, help="Save the table here too.")
@force_option
@db_option
@json_option
def compare(
    curve: str | None, cost: str, csv: Path | None, db: Path | None, as_json: bool, **selection: Any
) -> None:
    """Compare runs, grouped by algorithm and bias."""
    with Workspace(db) as workspace:
        ids = workspace.runs.ids(run_filter(workspace, **selection), descending=False)
        comparison = run_job(lambda progress: Comparison(workspace, ids, progress))
        table = comparison.figure_table(curve, cost) if curve else comparison.table()
        if csv:
            check_outputs([csv])
            save_csv(csv, table)
    print_table(table if as_json else titled(table), as_json)


@command.command()
@click.argument("path", metavar="FILE", type=PATH)
@selection_options
@force_option
@db_option
def export(path: Path, db: Path | None, **selection: Any) -> None:
    """Save runs as a table (FILE.csv) or in IOHprofiler's format (FILE.zip)."""
    if path.suffix.lower() not in (".csv", ".zip"):
        raise InputError("must end in .csv, or in .zip for IOHprofiler's format", path)
    with Workspace(db) as workspace:
        check_outputs([path])
        ids = workspace.runs.ids(run_filter(workspace, **selection), descending=False)
        if path.suffix.lower() == ".zip":
            count = run_job(lambda progress: export_ioh(workspace, ids, path, progress))
        else:
            export_csv(workspace, ids, path)
            count = len(ids)
    click.echo(f"Saved {count:,} of {len(ids):,} runs to {path}")


def _named_runs(workspace: Workspace, selection: dict[str, Any]) -> list[int]:
    """A change needs its runs named: no choice does not mean all."""
    if all(value in (None, ()) or not str(value).strip() for value in selection.values()):
        raise InputError("choose runs by number, by a filter such as --tag, or with the word all")
    return workspace.runs.ids(run_filter(workspace, **selection))
