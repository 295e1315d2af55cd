"""Estimating the features of a user's function, and minimising it."""

from pathlib import Path
from typing import Any

import click

from fca.advisor import estimation
from fca.advisor.objective import Objective
from fca.advisor.optimisers.catalogue import OPTIMISERS
from fca.advisor.optimisers.results import Minimisation
from fca.advisor.optimisers.run import minimise
from fca.advisor.variables import objective_over, read_variables
from solver.calling.callers import MAX_WORKERS, FileFunction
from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.options import PATH, SEED, combined
from solver.runtime.errors import InputError
from solver.runtime.files import naming
from solver.store.workspace import Workspace
from solver.tables.numbers import parse_number

_EACH = "One number, or one a variable with commas between."
_objective_options = combined(
    click.option("--dimension", "-d", type=click.IntRange(1), help="The number of variables."),
    click.option("--lower", help=f"{_EACH} Default: -5."),
    click.option("--upper", help=f"{_EACH} Default: 5."),
    click.option("--start", help=f"A point to start from. {_EACH}"),
    click.option("--bounds", type=PATH, help="Or a table: name, lower, upper and perhaps start."),
    click.option("--interpreter", metavar="PYTHON", help="Run it in this Python or venv."),
    click.option("--call-timeout", type=float, help="Seconds after which a call has hung."),
)
_calling_options = combined(
    click.option("--seed", type=SEED, default=0, help="The same seed repeats or resumes a run."),
    click.option(
        "--workers", type=click.IntRange(1, MAX_WORKERS), default=1, help="Calls at once."
    ),
    click.option("--noisy", is_flag=True, help="Call again, rather than use stored calls."),
)
function_options = combined(
    click.option("--function", metavar="FILE.py:NAME", help="Your function; the file is run."),
    click.option("--samples", type=PATH, help="Or a table of points, each with its value."),
    _objective_options,
    click.option("--budget", type=click.IntRange(1), help="The most evaluations to spend."),
    _calling_options,
)


def _objective(
    reference: str,
    dimension: int | None,
    bounds: Path | None,
    interpreter: str | None,
    call_timeout: float | None,
    **lists: str | None,
) -> Objective:
    function = FileFunction.named(reference, interpreter, call_timeout)
    given = {name: _numbers(name, text) for name, text in lists.items() if text is not None}
    if bounds is None:
        listed = max(map(len, given.values()), default=1)
        if dimension is None and listed == 1:
            raise InputError("give the number of variables with --dimension, or --bounds")
        return Objective.within(function, dimension or listed, **given)  # type: ignore[arg-type]
    if given.keys() - {"start"}:
        raise InputError("give either --bounds, or --lower and --upper")
    with naming(bounds):
        tabled = objective_over(function, read_variables(bounds))
        if dimension not in (None, tabled.dimension):
            raise InputError(f"has {tabled.dimension} variables, not {dimension}")
    box = tabled.dimension, tabled.lower, tabled.upper
    return Objective.within(function, *box, given.get("start", tabled.start), tabled.names)


def _numbers(option: str, text: str) -> list[float]:
    try:
        return [parse_number(word.strip()) for word in text.split(",")]
    except InputError as error:
        raise InputError(f"--{option} takes numbers with commas between: {error}") from error


def _settings(*names: str) -> dict[str, Any]:
    """Options of the running command, which may be `recommend`."""
    return {name: click.get_current_context().params[name] for name in names}


@click.command()
@function_options
@json_option
@db_option
def estimate(as_json: bool, db: Path | None, **given: Any) -> None:
    """Estimate the features of --function or of --samples. After Ctrl-C, it carries on."""
    estimated = estimate_given(**given)[1]
    if as_json:
        guesses = [guess._asdict() for guess in estimated.guesses]
        print_json(vars(estimated) | {"guesses": guesses})
    else:
        show_estimate(estimated)


def estimate_given(
    function: str | None,
    samples: Path | None,
    budget: int | None,
    seed: int,
    workers: int,
    noisy: bool,
    **box: Any,
) -> tuple[Objective | None, estimation.Estimate]:
    if samples and not function:
        estimated, dimension = estimation.estimate_from_samples(samples), box["dimension"]
        if dimension not in (None, estimated.dimension):
            raise InputError(f"has {estimated.dimension} variables, not {dimension}", samples)
        return None, estimated
    if samples or not function:
        raise InputError("give either --function or --samples")
    objective = _objective(function, **box)
    with Workspace(_settings("db")["db"]) as workspace:
        return objective, run_job(
            lambda progress: estimation.estimate_features(
                objective, budget, seed, progress, workspace=workspace, workers=workers, noisy=noisy
            )
        )


def show_estimate(estimated: estimation.Estimate) -> None:
    click.echo(f"From {estimated.evaluations:,} evaluations in {estimated.dimension} dimensions:")
    for guess in estimated.guesses:
        click.echo(f"   {guess}")


@click.command(epilog=f"ALGORITHM is auto, or one of {', '.join(OPTIMISERS)}.")
@click.argument("algorithm")
@click.argument("function", metavar="FILE.py:NAME")
@_objective_options
@click.option(
    "--budget",
    type=click.IntRange(1),
    help="The most calls (default: 1,000 a variable).",
)
@click.option("--target", type=float, help="Stop at this value or below.")
@_calling_options
@json_option
@db_option
def run(
    algorithm: str,
    function: str,
    budget: int | None,
    target: float | None,
    seed: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Minimise your function. With auto, rules choose the optimisers as it goes, and say why.

    Every call is stored. Ctrl-C keeps the best, and the same command carries on from there, as it
    does with a larger budget.
    """
    box = {name: value for name, value in given.items() if name not in ("workers", "noisy", "db")}
    run_and_show(_objective(function, **box), algorithm, budget, target, seed, as_json)


def run_and_show(
    objective: Objective,
    algorithm: str,
    budget: int | None,
    target: float | None,
    seed: int,
    as_json: bool,
) -> None:
    calling = _settings("workers", "noisy")
    calling["announce"] = None if as_json else click.echo
    with Workspace(_settings("db")["db"]) as workspace:
        result = run_job(
            lambda progress: minimise(
                objective, algorithm, budget, target, seed, progress, workspace=workspace, **calling
            )
        )
    if result.failure:
        click.echo(f"{result.failure_words} The last:\n{result.failure}", err=True)
    if as_json:
        record = {name: value for name, value in vars(result).items() if name != "trace"}
        stages = [stage._asdict() for stage in result.stages]
        print_json(
            record | {"stages": stages, "values": result.values, "found_by": result.found_by}
        )
    else:
        _show_result(result, is_named=bool(objective.names))


def _show_result(result: Minimisation, is_named: bool) -> None:
    click.echo(f"{result.summary}, at")
    if is_named:
        click.echo("\n".join(f"{name} = {value:.10g}" for name, value in result.values.items()))
    else:
        click.echo(" ".join(f"{value:.10g}" for value in result.point))
