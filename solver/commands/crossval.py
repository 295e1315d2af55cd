"""hboa-studio crossval"""

from pathlib import Path
from typing import Any

import click

from solver.commands.options import PATH, Files, chosen_categories, reading_options
from solver.commands.reporting import check_report_folder, conduct, plan_options, running_options
from solver.experiments.plan import Plan, stored_studies
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace


@click.command("crossval")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@reading_options
@click.option(
    "--learn-from",
    type=PATH,
    multiple=True,
    help="Learn the bias on this file or folder, in place of cross-validation.",
)
@click.option("--by-size", is_flag=True, help="Study each size of instance apart.")
@plan_options
@running_options
def command(
    paths: tuple[Path, ...],
    format: str | None,
    maximize: bool,
    distances: Path | None,
    learn_from: tuple[Path, ...],
    by_size: bool,
    categories: str | None,
    **options: Any,
) -> None:
    """Measure how much a bias speeds hBOA up on your instances, at each κ.

    No instance informs its own bias. Repeating the command resumes it.
    """
    categories = chosen_categories(categories, distances)
    if categories == "matrix" and not distances:
        raise InputError("--categories matrix needs --distances")
    check_report_folder(options["out"], [*paths, *learn_from, distances])
    files = Files(format, maximize, distances)
    problems = files.read(paths).values()
    training = files.read(learn_from).values() if learn_from else ()

    def make_plan(workspace: Workspace, **choices: Any) -> Plan:
        studies = stored_studies(workspace, problems, training, by_size)
        return Plan(studies=studies, categories=categories, **choices)

    conduct(make_plan, **options)
    files.finish()
