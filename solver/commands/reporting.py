"""What the commands that run an experiment share: its options, and printing its report."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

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
    RUNS,
    SEED,
    Decorator,
    Several,
    combined,
    hill_climbing_option,
    pruning_option,
    scheduler_option,
    scheme_options,
    workers_option,
)
from solver.commands.tables import print_table
from solver.experiments.catalogue import register
from solver.experiments.plan import PAPER_KAPPAS, PROTOCOLS, Plan
from solver.experiments.report import REPORT_FILES, ExperimentReport, KappaOutcome, export_report
from solver.operations.speedups import MEASURES, Speedup
from solver.runtime.files import AnyPath
from solver.runtime.progress import Cancelled
from solver.runtime.saving import make_folder
from solver.store.workspace import Workspace


def _kappa(word: str) -> float | None:
    return None if word.lower() == "auto" else float(word)


def _count(name: str, kind: click.ParamType, help: str) -> Decorator:
    default = getattr(Plan, name.removeprefix("--").replace("-", "_"))
    return click.option(name, type=kind, default=default, show_default=True, help=help)


def _start_from_paper(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    """Its bisection, folds, runs and κ are the defaults anyway."""
    if wanted:
        context.default_map = {"per_variable": True, "pruning": False, "by_size": True}


bisection_options = combined(
    _count("--runs", RUNS, "Runs that must all succeed, and runs that are timed."),
    _count("--seed", SEED, "Decides every run and fold."),
    hill_climbing_option,
    pruning_option,
    _count("--max-population", click.INT, "Bisection fails beyond this."),
    _count("--target-steps", click.IntRange(1), "Each solver's steps in search of a target."),
)
plan_options = combined(
    click.option(
        "--as-in-paper",
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_start_from_paper,
        help="Start from the paper's own bias: by distance, per variable, and with no pruning.",
    ),
    click.option(
        "--kappa",
        "kappas",
        metavar="K[,K...]",
        type=Several(_kappa),
        default=",".join(f"{kappa:g}" for kappa in PAPER_KAPPAS),
        show_default=True,
        help="Strengths of the bias; auto is its own choice.",
    ),
    _count(
        "--protocol",
        click.Choice(list(PROTOCOLS), case_sensitive=False),
        " ".join(f"{name}: {meaning}." for name, meaning in PROTOCOLS.items()),
    ),
    _count("--folds", click.IntRange(2), "Parts for cross-validation."),
    bisection_options,
    _count("--max-evaluations", click.IntRange(1), "A run that sizes itself fails beyond this."),
    click.option(
        "--control/--no-control",
        default=True,
        help="Also time the best fixed distance cut-off, which learns nothing.",
    ),
    scheme_options,
    click.option("--name", help="The experiment's name (default: one made from its settings)."),
)
output_options = combined(
    click.option("--out", type=PATH, help="Save the tables as CSV files in this folder."),
    force_option,
    db_option,
    json_option,
)
running_options = combined(workers_option, scheduler_option, output_options)


def conduct(
    make_plan: Callable[..., Plan],
    *,
    name: str | None,
    workers: int | None,
    scheduler: str | None,
    out: Path | None,
    db: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Run `make_plan(workspace, **choices)`, or what is left of it, and print its report."""
    from solver.experiments.experiment import run_experiment

    with Workspace(db) as workspace:
        check_report_folder(out)
        plan = make_plan(workspace, **choices)
        name = register(workspace, plan, name)
        click.echo(f"Experiment {name}", err=True)
        where: dict[str, Any] = {"name": name, "workers": workers, "scheduler": scheduler}
        try:
            report = run_job(lambda progress: run_experiment(workspace, plan, progress, **where))
        except Cancelled:
            click.echo("Finished work is saved; the same command resumes it.", err=True)
            raise
    print_report(report, out, as_json)


def check_report_folder(out: Path | None, inputs: Iterable[AnyPath | None] = ()) -> None:
    if out:
        make_folder(out)
        check_outputs([out / name for name in REPORT_FILES], inputs)


def print_report(report: ExperimentReport, out: Path | None, as_json: bool) -> None:
    if as_json:
        for outcome in report.outcomes:
            print_json(_fields(report, outcome))
    else:
        print_table(report.table())
    remarks = [report.verdict(), *report.notes()] + [
        f"Failed: {failure}" for failure in report.failures()
    ]
    if not report.finished:
        remarks.append(f"Unfinished: {len(report.results):,} of {report.jobs:,} jobs are done.")
    click.echo("\n".join(["", *remarks]), err=as_json)
    if out:
        export_report(report, out)


def _fields(report: ExperimentReport, outcome: KappaOutcome) -> dict[str, Any]:
    speedups, control = outcome.speedups, report.controls.get(outcome.study)
    return {
        "kappa": outcome.kappa,
        "speedup": _values(speedups),
        "pruning": report.plan.pruning,
        "control": control and {"cutoffs": control.cutoffs, "speedup": _values(control.speedups)},
        "over_control": control and _values(outcome.over_control),
        "interval": {measure: speedups[measure][1:3] for measure in MEASURES},
        "p_value": {measure: speedups[measure].p_value for measure in MEASURES},
        "speedup_with_failed_runs": speedups["cpu_with_failures"].value,
        "success_rates": outcome.success_rates,
        "study": outcome.study.label,
        "variables": outcome.study.variables,
        "compared": outcome.compared,
        "failed": outcome.failed,
        "experiment": report.name,
    }


def _values(speedups: dict[str, Speedup]) -> dict[str, float]:
    return {measure: speedups[measure].value for measure in MEASURES}
