"""Estimating a function's features, recommending an algorithm, and running it."""

import math
from pathlib import Path
from typing import Any

import click

from fca.advisor import estimation, recommendation
from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.features import plain_word
from fca.advisor.knowledge import Knowledge
from fca.advisor.objective import Objective
from fca.advisor.optimisers.run import minimise
from fca.commands.advise.options import (
    Source,
    box_options,
    load_objective,
    reads_knowledge,
    run_users_code,
)
from solver.commands.console import json_option, print_json
from solver.commands.options import PATH, SEED, combined
from solver.runtime.errors import InputError

SHOWN_COUNTEREXAMPLES = 3

_seed_option = click.option("--seed", type=SEED, default=0, help="Makes the run repeatable.")
_function_options = combined(
    click.option("--function", metavar="FILE.py:NAME", help="Your function; the file is run."),
    click.option("--samples", type=PATH, help="Or a CSV of points, each with its value."),
    box_options,
    click.option("--budget", type=click.IntRange(1), help="The most evaluations to spend."),
    _seed_option,
)


@click.command()
@click.argument("stated", nargs=-1, metavar="[FEATURE=VALUE]...")
@_function_options
@click.option("--top", type=click.IntRange(1), default=3, help="How many algorithms to show.")
@click.option("--run", "and_run", is_flag=True, help="Then run the first on --function.")
@reads_knowledge
@json_option
def recommend(
    stated: tuple[str, ...], top: int, and_run: bool, source: Source, as_json: bool, **given: Any
) -> None:
    """Rank algorithms for a function, with the rules behind each.

    State what you know, as in separability=high (`advise features` lists them all), or have it
    estimated from --function or --samples. What you state overrides an estimate.
    """
    if and_run and not given["function"]:
        raise InputError("--run needs --function")
    knowledge, dimension = source.load(), given["dimension"]
    values, objective, estimated = dict(map(_pair, stated)), None, None
    if given["function"] or given["samples"]:
        if not isinstance(knowledge, Knowledge):
            raise InputError("an ASlib scenario's features cannot be estimated; state them")
        # A mistyped feature is refused before any evaluation is spent.
        recommendation.recommend(knowledge, values)
        objective, estimated = _estimate(**given)
        dimension, values = (
            estimated.dimension,
            estimated.values_among(knowledge.functions) | values,
        )
    advice = recommendation.recommend(knowledge, values, dimension)
    if as_json:
        record = {
            name: getattr(advice, name) for name in ("best", "thin", "single_best", "summary")
        }
        record |= {"features": values, "evaluations": estimated.evaluations if estimated else 0}
        lists = {"kinds": advice.kinds, "ranking": advice.ranking[:top]}
        print_json(record | {name: list(map(_record, entries)) for name, entries in lists.items()})
    else:
        if estimated:
            _show_estimate(estimated)
            click.echo()
        _show_advice(advice, top)
    if objective and and_run:
        _run(objective, advice.best, None, None, given["seed"], as_json)


def _pair(statement: str) -> tuple[str, str]:
    name, equals, value = statement.partition("=")
    if not equals:
        raise InputError(f"state a feature as NAME=VALUE, not {statement!r}")
    return plain_word(name).replace(" ", "_"), value


def _record(entry: recommendation.Ranked) -> dict[str, Any]:
    fields = ("text", "premise", "conclusion", "support", "confidence", "counterexamples")
    rules = [{field: getattr(rule, field) for field in fields} for rule in entry.rules]
    return {"name": entry.name, "loss": entry.loss, "rules": rules}


def _standing(loss: float) -> str:
    return "not run on such cases" if math.isnan(loss) else f"expected loss {loss:,.2f}"


def _show_advice(advice: recommendation.Advice, top: int) -> None:
    click.echo(advice.summary)
    headed = [(f"Kind: {entry.name}", entry) for entry in advice.kinds] + [
        (f"{place}. {entry.name} ({_standing(entry.loss)})", entry)
        for place, entry in enumerate(advice.ranking[:top], 1)
    ]
    for heading, entry in headed:
        click.echo(f"\n{heading}")
        for rule in entry.rules:
            click.echo(f"   {rule}")
            if shown := rule.counterexamples[:SHOWN_COUNTEREXAMPLES]:
                rest = len(rule.counterexamples) - len(shown)
                click.echo(f"      Not for {'; '.join(shown)}" + f"; and {rest} more" * (rest > 0))


@click.command()
@_function_options
@json_option
def estimate(as_json: bool, **given: Any) -> None:
    """Estimate the features of --function or of --samples."""
    estimated = _estimate(**given)[1]
    if as_json:
        guesses = [guess._asdict() for guess in estimated.guesses]
        print_json(vars(estimated) | {"guesses": guesses})
    else:
        _show_estimate(estimated)


def _estimate(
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


def _show_estimate(estimated: estimation.Estimate) -> None:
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
    _run(load_objective(function, dimension, lower, upper), algorithm, **settings)


def _run(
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
