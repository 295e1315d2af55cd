"""Estimating the features of a user's function, and minimising it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fca.advisor import estimation
from fca.advisor.objective import Objective
from fca.advisor.optimisers.run import AUTO, minimise
from solver.calling.callers import MAX_WORKERS, FileFunction
from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.options import PATH, SEED, combined
from solver.commands.results import result_fields
from solver.operations.functions import read_variables
from solver.problems.space import Space, value_words
from solver.problems.variable_table import space_from
from solver.runtime.errors import InputError
from solver.search.real_methods import OPTIMISERS, SWITCHING
from solver.search.result import Result
from solver.store.workspace import Workspace
from solver.tables.numbers import parse_number

_OWN_FIELDS = ("point", "stopped", "found_by", "reused", "failures")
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
    space = space_from(read_variables(bounds))
    if dimension not in (None, len(space)):
        raise InputError(f"has {len(space)} variables, not {dimension}", bounds)
    if start := given.get("start"):
        if len(start) not in (1, len(space)):
            raise InputError(f"give one start for all variables, or {len(space)}")
        started = zip(space.variables, start * len(space), strict=False)
        space = Space((replace(one, start=at) for one, at in started), space.by_name)
    return Objective(function=function, variables=space, sense="min", name=function.title)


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
    errors = result.calls.errors if result.calls else []
    failure, gave_up = errors[-1].outcome.failure if errors else None, result.ending == "failures"
    if failure:
        ending = " So many failed in a row that the run ended early." * gave_up
        click.echo(f"{len(errors):,} of the calls failed.{ending} The last:\n{failure}", err=True)
    for note in result.notes:
        click.echo(note, err=True)
    if not as_json:
        _show_result(result)
        return
    name = result.settings.algorithm
    own = {field: getattr(result, field) for field in _OWN_FIELDS} | {
        "algorithm": AUTO if name == SWITCHING else name,
        "budget": result.settings.max_calls,
        "variables": list(result.values),
        "failure": failure,
        "gave_up": gave_up,
    }
    print_json(result_fields(result) | own)


def _show_result(result: Result) -> None:
    notes = [f"{result.reused:,} of them reused"] * bool(result.reused) + [
        "stopped"
    ] * result.stopped
    aside = f" ({'; '.join(notes)})" if notes else ""
    calls = f"{result.evaluations:,} calls{aside}"
    click.echo(f"{result.found_by} found {result.best:.10g} in {calls}, at")
    values = {name: value_words(value) for name, value in result.values.items()}
    if list(values) == [f"x{at}" for at in range(len(values))]:
        click.echo(" ".join(values.values()))
    else:
        click.echo("\n".join(f"{name} = {value}" for name, value in values.items()))
