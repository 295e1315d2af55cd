"""Estimating the features of a user's function, and minimising it."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from fca.advisor import estimation
from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.objective import Objective, load_function
from fca.advisor.optimisers.run import minimise
from solver.commands.console import Outcome, json_option, print_json, run_job
from solver.commands.options import PATH, SEED, combined
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

box_options = combined(
    click.option("--dimension", "-d", type=click.IntRange(1), help="The number of variables."),
    click.option("--lower", default="-5", show_default=True, help="One bound, or one a variable."),
    click.option("--upper", default="5", show_default=True, help="One bound, or one a variable."),
)


def load_objective(reference: str, dimension: int | None, lower: str, upper: str) -> Objective:
    try:
        bounds = [[float(word) for word in text.split(",")] for text in (lower, upper)]
    except ValueError:
        raise InputError("a bound is a number, or numbers separated by commas") from None
    listed = max(map(len, bounds))
    if dimension is None and listed == 1:
        raise InputError("give the number of variables with --dimension")
    with redirect_stdout(sys.stderr):
        return Objective.within(load_function(reference), dimension or listed, *bounds)


def run_users_code(job: Callable[[Progress], Outcome]) -> Outcome:
    """Whatever it prints goes to standard error, since standard output is for results."""
    with redirect_stdout(sys.stderr):
        return run_job(job)


_seed_option = click.option("--seed", type=SEED, default=0, help="Makes the run repeatable.")
function_options = combined(
    click.option("--function", metavar="FILE.py:NAME", help="Your function; the file is run."),
    click.option("--samples", type=PATH, help="Or a CSV of points, each with its value."),
    box_options,
    click.option("--budget", type=click.IntRange(1), help="The most evaluations to spend."),
    _seed_option,
)


@click.command()
@function_options
@json_option
def estimate(as_json: bool, **given: Any) -> None:
    """Estimate the features of --function or of --samples."""
    estimated = estimate_given(**given)[1]
    if as_json:
        guesses = [guess._asdict() for guess in estimated.guesses]
        print_json(vars(estimated) | {"guesses": guesses})
    else:
        show_estimate(estimated)


def estimate_given(
    function: str | None,
    samples: Path | None,
    dimension: int | None,
    lower: str,
    upper: str,
    budget: int | None,
    seed: int,
) -> tuple[Objective | None, estimation.Estimate]:
    if samples and not function:
        estimated = estimation.estimate_from_samples(samples)
        if dimension not in (None, estimated.dimension):
            raise InputError(f"has {estimated.dimension} variables, not {dimension}", samples)
        return None, estimated
    if samples or not function:
        raise InputError("give either --function or --samples")
    objective = load_objective(function, dimension, lower, upper)
    return objective, run_users_code(
        lambda progress: estimation.estimate_features(objective, budget, seed, progress)
    )


def show_estimate(estimated: estimation.Estimate) -> None:
    click.echo(f"From {estimated.evaluations:,} evaluations in {estimated.dimension} dimensions:")
    for guess in estimated.guesses:
        hint = f" (perhaps {guess.likeliest})" if guess.likeliest else ""
        label = BBOB_FEATURES.feature(guess.feature).label
        click.echo(f"   {label}: {guess.level or 'unknown' + hint}")


@click.command()
@click.argument("algorithm")
@click.argument("function", metavar="FILE.py:NAME")
@box_options
@click.option("--budget", type=click.IntRange(1), help="Evaluations (default: 10,000 a variable).")
@click.option("--target", type=float, help="Stop at this value or below.")
@_seed_option
@json_option
def run(
    algorithm: str, function: str, dimension: int | None, lower: str, upper: str, **settings: Any
) -> None:
    """Minimise your function with one of the advisor's optimisers. Ctrl-C keeps the best."""
    run_and_show(load_objective(function, dimension, lower, upper), algorithm, **settings)


def run_and_show(
    objective: Objective,
    algorithm: str,
    budget: int | None,
    target: float | None,
    seed: int,
    as_json: bool,
) -> None:
    outcome = run_users_code(
        lambda progress: minimise(objective, algorithm, budget, target, seed, progress)
    )
    if as_json:
        print_json({name: value for name, value in vars(outcome).items() if name != "trace"})
    else:
        found = f"{outcome.algorithm} found {outcome.best:.10g}"
        click.echo(f"{found} in {outcome.evaluations:,} evaluations, at")
        click.echo(" ".join(f"{value:.10g}" for value in outcome.point))
