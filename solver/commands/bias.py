"""hboa-studio bias"""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.options import (
    PATH,
    RUNS,
    SEED,
    Files,
    chosen_categories,
    combined,
    hill_climbing_option,
    reading_options,
    scheme_options,
)
from solver.commands.selection import run_filter, tag_option
from solver.commands.tables import print_table
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.biases import BiasRow
from solver.store.solving import LEARNING_RUNS, LEARNING_SETTINGS
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.bias import Scheme

_SHOWN_CATEGORIES = 40
_SHOWN_SPLITS = 8

source_options = combined(
    click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH),
    reading_options,
    click.option(
        "--runs", type=RUNS, default=LEARNING_RUNS, show_default=True, help="Runs of each file."
    ),
    click.option("--seed", type=SEED, default=0, help="The seed of each file's first run."),
    click.option(
        "--time-limit",
        type=float,
        default=LEARNING_SETTINGS.time_limit,
        show_default=True,
        help="CPU seconds for each run.",
    ),
    click.option("--population", type=int, help="Run the paper's hBOA at this size."),
    hill_climbing_option,
    click.option("--from-runs", metavar="IDS", help="Stored runs, such as 3,10-20, or all."),
    tag_option,
    click.option("--family", help="Only stored runs of this family."),
    click.option("--size", type=click.IntRange(1, 2**31), help="Only stored runs of this size."),
    click.option("--include-biased", is_flag=True, help="Learn from biased runs too."),
    db_option,
    json_option,
)


@click.group("bias")
def command() -> None:
    """Learn biases from runs, and manage them."""


@command.command()
@click.argument("name")
@scheme_options
@source_options
def learn(
    name: str, categories: str | None, per_variable: bool, db: Path | None, **options: Any
) -> None:
    """Learn a bias by solving files and folders, or from stored runs."""
    from solver.store.learning import learn_from_runs

    scheme = _scheme(chosen_categories(categories, options["distances"]), per_variable)
    with Workspace(db) as workspace:
        workspace.biases.check_name(name)
        source = _Source(workspace, scheme, **options)
        source.finish(
            run_job(
                lambda progress: learn_from_runs(
                    *(workspace, name, source.run_ids(progress), scheme, progress),
                    include_biased=options["include_biased"],
                )
            )
        )


@command.command()
@click.argument("name")
@source_options
def extend(name: str, db: Path | None, **options: Any) -> None:
    """Add the experience of more files or stored runs to a bias."""
    from solver.store.learning import extend_bias

    with Workspace(db) as workspace:
        source = _Source(workspace, workspace.biases.get(name).scheme, **options)
        source.finish(
            run_job(
                lambda progress: extend_bias(
                    *(workspace, name, source.run_ids(progress), progress),
                    include_biased=options["include_biased"],
                )
            )
        )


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
        labels, chances = workspace.biases.load(row).table()
        run_ids = workspace.biases.run_ids(row)
    if as_json:
        print_json(_fields(row) | {"run_ids": run_ids, "labels": labels, "chances": chances})
        return
    _print(row, as_json)
    for when, what in row.history:
        click.echo(f"  {datetime.fromtimestamp(when):%Y-%m-%d %H:%M}  {what}")
    _print_by_category(row.categories, "P", labels, chances)


@command.command()
@click.argument("first")
@click.argument("second")
@db_option
@json_option
def compare(first: str, second: str, db: Path | None, as_json: bool) -> None:
    """Show log2 of SECOND's chances over FIRST's."""
    from solver.store.fitting import compare_biases

    with Workspace(db) as workspace:
        one, other = workspace.biases.get(first), workspace.biases.get(second)
    difference = compare_biases(one, other)
    typical = difference.typical_bits
    if as_json:
        print_json(difference._asdict() | {"bits": difference.bits, "typical_bits": typical})
        return
    click.echo(f"A typical split's cost differs by {typical:.2f} bits at κ = 1.")
    _print_by_category(one.scheme.categories, "bits", difference.labels, difference.bits)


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
@db_option
def export(name: str, path: Path, db: Path | None) -> None:
    """Save a bias as a JSON file."""
    from solver.store.exchange import export_bias

    with Workspace(db) as workspace:
        export_bias(workspace, name, path)


@command.command("import")
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--as", "name", metavar="NAME", help="Import it under another name.")
@db_option
@json_option
def import_file(path: Path, name: str | None, db: Path | None, as_json: bool) -> None:
    """Add an exported bias."""
    from solver.store.exchange import import_bias

    with Workspace(db) as workspace:
        _print(import_bias(workspace, path, name), as_json)


class _Source:
    """The runs that `source_options` name: stored ones, and new ones of the files."""

    def __init__(self, workspace: Workspace, scheme: "Scheme", **options: Any) -> None:
        self._workspace, self._options = workspace, options
        chosen = {key: options[key] for key in ("tag", "family", "size")}
        is_chosen = options["from_runs"] or any(chosen.values())
        if not options["paths"] and not is_chosen:
            raise InputError("name files or folders to solve, or stored runs with --from-runs")
        own = ("seed", "time_limit", "population", "hill_climbing")
        self._settings = Settings(**{key: options[key] for key in own})
        self._files = Files(options["format"], options["maximize"], options["distances"])
        self._problems = []
        for path, problem in (
            self._files.read(options["paths"]) if options["paths"] else {}
        ).items():
            if refusal := scheme.refusal(problem):
                raise InputError(f"this bias cannot be learned: {refusal}", path)
            self._problems.append(problem)
        ids = [options["from_runs"] or "all"]
        self._stored = workspace.runs.ids(run_filter(workspace, ids, **chosen)) if is_chosen else []

    def run_ids(self, progress: Progress) -> list[int]:
        from solver.store.learning import solve_for_experience

        runs = self._options["runs"]
        made = solve_for_experience(self._workspace, self._problems, self._settings, runs, progress)
        return self._stored + made

    def finish(self, row: BiasRow) -> None:
        _print(row, self._options["as_json"])
        self._files.finish()


def _scheme(categories: Any, per_variable: bool) -> "Scheme":
    from solver.experience.bias import Scheme

    return Scheme(categories, per_variable)


def _fields(row: BiasRow) -> dict[str, Any]:
    return {key: value for key, value in asdict(row).items() if key not in ("id", "version")}


def _print(row: BiasRow, as_json: bool) -> None:
    if as_json:
        print_json(_fields(row))
    else:
        counts = f"{row.models:,} models from {row.runs:,} runs"
        click.echo(f"{row.name}: {counts} on {row.source}; {row.kind}")


def _print_by_category(heading: str, symbol: str, labels: list[str], values: Any) -> None:
    shown = values[:_SHOWN_SPLITS, :_SHOWN_CATEGORIES]
    header = [heading, *(f"{symbol}, k = {k}" for k in range(1, len(shown) + 1))]
    print_table([header, *([label, *own] for label, own in zip(labels, shown.T, strict=False))])
    if shown.shape != values.shape:
        click.echo(f"--json gives all {len(labels):,} categories, up to k = {len(values)}.")
