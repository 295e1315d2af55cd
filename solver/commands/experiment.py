"""hboa-studio experiment"""

from pathlib import Path
from typing import Any

import click

from solver.commands.console import db_option, json_option, run_job
from solver.commands.options import (
    PATH,
    Files,
    Several,
    reading_options,
    scheduler_option,
    workers_option,
)
from solver.commands.reporting import (
    bisection_options,
    check_report_folder,
    conduct,
    output_options,
    plan_options,
    print_report,
    running_options,
)
from solver.commands.tables import print_table
from solver.experiments.catalogue import (
    delete_experiment,
    experiment_names,
    load_plan,
    load_report,
)
from solver.experiments.plan import FAMILIES, PAPER_INSTANCES, PAPER_SIZES, Plan, generated_studies
from solver.experiments.tables import TableCells
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace


@click.group("experiment")
def command() -> None:
    """Reproduce the paper's experiments, and manage stored ones."""


@command.command()
@click.option(
    "--set",
    "sets",
    metavar="FAMILY:SIZE[,SIZE...]",
    multiple=True,
    help=f"Instances to generate, of {', '.join(FAMILIES)}; a spin glass's size is its side. "
    "Default: nk:100,150,200 and spinglass:10,12,14,16,18,20.",
)
@click.option(
    "--instances",
    type=click.IntRange(1, 100_000),
    default=PAPER_INSTANCES,
    show_default=True,
    help="Instances of each size.",
)
@click.option(
    "--learn-size", type=click.IntRange(1), help="Learn the bias on instances of this size."
)
@plan_options
@running_options
def paper(
    sets: tuple[str, ...],
    instances: int,
    learn_size: int | None,
    categories: str | None,
    **options: Any,
) -> None:
    """Run the paper's protocol on generated instances: in full, unless options scale it down.

    Repeating the command resumes it.
    """
    sizes: dict[str, tuple[int, ...]] = {}
    for text in sets:
        family, colon, listed = text.lower().partition(":")
        if not colon:
            raise InputError(f"--set takes a family and sizes, such as nk:100,200; not {text!r}")
        own = sizes.get(family.strip(), ()) + Several(int).convert(listed, None, None)
        sizes[family.strip()] = tuple(dict.fromkeys(own))

    def make_plan(_workspace: Workspace, **choices: Any) -> Plan:
        studies = generated_studies(sizes or PAPER_SIZES, instances, choices["seed"], learn_size)
        return Plan(studies=studies, categories=categories or "distance", **choices)

    conduct(make_plan, **options)


@command.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@reading_options
@click.option("--bias", metavar="NAME", help="Apply a stored bias.")
@click.option("--kappa", type=float, help="The bias's strength (default: its own choice).")
@bisection_options
@workers_option
@scheduler_option
@db_option
@json_option
def bisect(
    paths: tuple[Path, ...],
    format: str | None,
    maximize: bool,
    distances: Path | None,
    bias: str | None,
    db: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find each instance's smallest population that succeeds in every run, within 5%."""
    from solver.experiments.experiment import bisect_problems

    files = Files(format, maximize, distances)
    problems = list(files.read(paths).values())
    with Workspace(db) as workspace:
        applied = None if bias is None else workspace.biases.get(bias)
    table = run_job(lambda progress: bisect_problems(problems, applied, progress, **options))
    print_table(table, as_json)
    files.finish()


@command.command("list")
@db_option
@json_option
def list_experiments(db: Path | None, as_json: bool) -> None:
    """List the stored experiments."""
    table: TableCells = [["name", "instances", "protocol", "done", "jobs"]]
    with Workspace(db) as workspace:
        for name in experiment_names(workspace):
            report = load_report(workspace, name)
            labels = "; ".join(study.label for study in report.plan.studies)
            table.append([name, labels, report.plan.protocol, len(report.results), report.jobs])
    print_table(table, as_json)


@command.command()
@click.argument("name")
@output_options
def show(name: str, out: Path | None, db: Path | None, as_json: bool) -> None:
    """Show an experiment's results so far, even while it runs."""
    with Workspace(db) as workspace:
        check_report_folder(out)
        print_report(load_report(workspace, name), out, as_json)


@command.command()
@click.argument("name")
@running_options
def resume(name: str, **options: Any) -> None:
    """Finish an experiment, repeating no finished work."""
    conduct(lambda workspace: load_plan(workspace, name), name=name, **options)


@command.command()
@click.argument("name")
@click.confirmation_option(prompt="Delete the experiment and its results for good?")
@db_option
def delete(name: str, db: Path | None) -> None:
    """Delete an experiment and its results."""
    with Workspace(db) as workspace:
        delete_experiment(workspace, name)
