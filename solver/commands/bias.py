"""hboa-studio bias"""

from dataclasses import asdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from solver.commands.console import (
    check_outputs,
    db_option,
    force_option,
    json_option,
    print_json,
    run_job,
)
from solver.commands.options import (
    PATH,
    Files,
    chosen_categories,
    reading_options,
    scheme_options,
)
from solver.commands.sources import Source, source_options
from solver.commands.tables import print_table
from solver.experiments.tables import exact
from solver.operations.series import series_costs
from solver.store.biases import BiasRow
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.categories import Scheme

_SHOWN_CATEGORIES = 40
_SHOWN_SPLITS = 8


@click.group("bias")
def command() -> None:
    """Learn biases from runs, and manage them."""


@command.command()
@click.argument("name")
@scheme_options
@source_options
def learn(
    name: str,
    categories: str | None,
    per_variable: bool,
    include_biased: bool,
    db: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Learn a bias by solving files and folders, or from stored runs."""
    from solver.store.learning import learn_from_runs

    scheme = _scheme(chosen_categories(categories, options["distances"]), per_variable)
    with Workspace(db) as workspace:
        workspace.biases.check_name(name)
        source = Source(workspace, scheme, **options)
        ids = run_job(source.run_ids)
        job = partial(learn_from_runs, workspace, name, ids, scheme, include_biased=include_biased)
        _print_learned(run_job(job), as_json)
    source.files.finish()


@command.command()
@click.argument("name")
@source_options
def extend(name: str, include_biased: bool, db: Path | None, as_json: bool, **options: Any) -> None:
    """Add the experience of more files or stored runs to a bias."""
    from solver.store.learning import extend_bias

    with Workspace(db) as workspace:
        source = Source(workspace, workspace.biases.get(name).splits.scheme, **options)
        ids = run_job(source.run_ids)
        job = partial(extend_bias, workspace, name, ids, include_biased=include_biased)
        _print_learned(run_job(job), as_json)
    source.files.finish()


@command.command()
@click.argument("name")
@click.argument("sources", metavar="BIAS...", nargs=-1, required=True)
@db_option
@json_option
def merge(name: str, sources: tuple[str, ...], db: Path | None, as_json: bool) -> None:
    """Make a new bias NAME from two or more others."""
    from solver.store.learning import merge_biases

    with Workspace(db) as workspace:
        _print(run_job(lambda progress: merge_biases(workspace, name, sources, progress)), as_json)


@command.command()
@click.argument("name")
@click.argument("source", metavar="BIAS")
@scheme_options
@db_option
@json_option
def rebuild(
    name: str,
    source: str,
    categories: str | None,
    per_variable: bool,
    db: Path | None,
    as_json: bool,
) -> None:
    """Make a new bias NAME from another's runs, with other categories or statistics."""
    from solver.store.learning import rebuild_bias

    scheme = _scheme(categories or "distance", per_variable)
    with Workspace(db) as workspace:
        row = run_job(lambda progress: rebuild_bias(workspace, name, source, scheme, progress))
    _print(row, as_json)


@command.command("list")
@click.option("--for", "instance", type=PATH, help="Rank them for this instance.")
@reading_options
@click.option("--deleted", is_flag=True, help="List the trash.")
@db_option
@json_option
def list_biases(
    instance: Path | None, deleted: bool, db: Path | None, as_json: bool, **reading: Any
) -> None:
    """List the biases."""
    with Workspace(db) as workspace:
        listed: list[tuple[BiasRow, dict[str, Any]]]
        if instance:
            from solver.store.fitting import offer_biases

            problem, *_ = Files(**reading).read([instance]).values()
            offers = offer_biases(workspace, problem)
            listed = [(one.row, {"fits": not one.refusal, "reason": one.reason}) for one in offers]
        else:
            listed = [(row, {"source": row.source}) for row in workspace.biases.find(deleted)]
    if as_json:
        for row, fit in listed:
            print_json(_fields(row) | fit)
    elif listed:
        header = ["name", "models", "runs", "statistics", *listed[0][1]]
        cells = [[row.name, row.models, row.runs, row.kind, *fit.values()] for row, fit in listed]
        print_table([header, *cells])
    else:
        click.echo("No biases. Make one with: hboa-studio bias learn NAME FILE...")


@command.command()
@click.argument("name")
@db_option
@json_option
def show(name: str, db: Path | None, as_json: bool) -> None:
    """Show where a bias came from, and its chances P_k(d) of a k-th split."""
    with Workspace(db) as workspace:
        row = workspace.biases.row(name)
        labels, chances = workspace.biases.load(row).splits.table()
        run_ids, steps = workspace.biases.run_ids(row), series_costs(workspace, name)
    costs = [[one.run.id, one.run.instance, exact(one.run.best), *one[1:3]] for one in steps]
    if as_json:
        shown = {"run_ids": run_ids, "labels": labels, "chances": chances, "costs": costs}
        print_json(_fields(row) | shown)
        return
    _print(row, as_json)
    for when, what in row.history:
        click.echo(f"  {datetime.fromtimestamp(when):%Y-%m-%d %H:%M}  {what}")
    if labels:
        _print_by_category(row.categories, "P", labels, chances)
    if any(step.run.biased for step in steps):
        click.echo("\nWhat it cost each run to find its best value (to 0.1% with reals):")
        print_table([["run", "instance", "best", "evaluations", "CPU s"], *costs])


@command.command()
@click.argument("first")
@click.argument("second")
@db_option
@json_option
def compare(first: str, second: str, db: Path | None, as_json: bool) -> None:
    """Show log2 of SECOND's chances over FIRST's."""
    from solver.experience.difference import compare_biases

    with Workspace(db) as workspace:
        one, other = workspace.biases.get(first), workspace.biases.get(second)
    difference = compare_biases(one, other)
    typical = difference.typical_bits
    if as_json:
        print_json(difference._asdict() | {"bits": difference.bits, "typical_bits": typical})
        return
    click.echo(f"A typical split's cost differs by {typical:.2f} bits at κ = 1.")
    _print_by_category(one.splits.scheme.categories, "bits", difference.labels, difference.bits)


@command.command()
@click.argument("name")
@click.argument("new_name")
@db_option
def rename(name: str, new_name: str, db: Path | None) -> None:
    """Rename a bias."""
    with Workspace(db) as workspace:
        workspace.biases.rename(name, new_name)


@command.command()
@click.argument("name")
@db_option
def delete(name: str, db: Path | None) -> None:
    """Move a bias to the trash."""
    with Workspace(db) as workspace:
        workspace.biases.delete(name)
    click.echo(f"Moved {name!r} to the trash. To undo: hboa-studio bias restore")


@command.command()
@click.argument("name", required=False)
@click.option("--as", "new_name", metavar="NAME", help="Restore it under another name.")
@db_option
@json_option
def restore(name: str | None, new_name: str | None, db: Path | None, as_json: bool) -> None:
    """Take a bias out of the trash: by default the one deleted last."""
    with Workspace(db) as workspace:
        _print(workspace.biases.restore(name, new_name), as_json)


@command.command()
@click.argument("name")
@click.argument("path", metavar="FILE", type=PATH)
@force_option
@db_option
def export(name: str, path: Path, db: Path | None) -> None:
    """Save a bias as a JSON file."""
    from solver.operations.bias_files import export_bias

    with Workspace(db) as workspace:
        check_outputs([path])
        export_bias(workspace, name, path)


@command.command("import")
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--as", "name", metavar="NAME", help="Import it under another name.")
@db_option
@json_option
def import_file(path: Path, name: str | None, db: Path | None, as_json: bool) -> None:
    """Add an exported bias."""
    from solver.operations.bias_files import import_bias

    with Workspace(db) as workspace:
        _print(import_bias(workspace, path, name), as_json)


def _scheme(categories: Any, per_variable: bool) -> "Scheme":
    from solver.experience.categories import Scheme

    return Scheme(categories, per_variable)


def _fields(row: BiasRow) -> dict[str, Any]:
    return {key: value for key, value in asdict(row).items() if key not in ("id", "version")}


def _print(row: BiasRow, as_json: bool) -> None:
    if as_json:
        print_json(_fields(row))
    else:
        counts = f"{', '.join(row.holds.values())} from {row.runs:,} runs"
        click.echo(f"{row.name}: {counts} on {row.source}; {row.kind}")


def _print_learned(row: BiasRow, as_json: bool) -> None:
    """The latest event says which runs were left out, and why."""
    click.echo(row.history[-1][1], err=True)
    _print(row, as_json)


def _print_by_category(heading: str, symbol: str, labels: list[str], values: Any) -> None:
    shown = values[:_SHOWN_SPLITS, :_SHOWN_CATEGORIES]
    header = [heading, *(f"{symbol}, k = {k}" for k in range(1, len(shown) + 1))]
    print_table([header, *([label, *own] for label, own in zip(labels, shown.T, strict=False))])
    if shown.shape != values.shape:
        click.echo(f"--json gives all {len(labels):,} categories, up to k = {len(values)}.")
