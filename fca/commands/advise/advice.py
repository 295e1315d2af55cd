"""Recommending an algorithm."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fca.advisor import recommendation
from fca.advisor.features import feature_name
from fca.advisor.performance.library import BBOB
from fca.commands.advise import function
from fca.commands.advise.options import StudyOptions, reads_study
from solver.commands.console import json_option, print_json, run_job
from solver.commands.options import PATH
from solver.runtime.errors import InputError, some_of

SHOWN_COUNTEREXAMPLES = 3


@click.command()
@click.argument("stated", nargs=-1, metavar="[FEATURE=VALUE]...")
@function.function_options
@click.option(
    "--instance", type=PATH, help="Measure this file, for features that are its measures."
)
@click.option("--top", type=click.IntRange(1), default=3, help="How many algorithms to show.")
@click.option("--run", "and_run", is_flag=True, help="Then run the first on --function.")
@reads_study
@json_option
def recommend(
    stated: tuple[str, ...],
    instance: Path | None,
    top: int,
    and_run: bool,
    source: StudyOptions,
    as_json: bool,
    **given: Any,
) -> None:
    """Rank algorithms for a problem, with the rules behind each.

    State what you know, as in separability=high (`advise features` lists them all), or have it
    estimated from --function or --samples. What you state overrides an estimate.
    """
    if and_run and not given["function"]:
        raise InputError("--run needs --function")
    values: dict[str, Any] = dict(map(_pair, stated))
    objective, estimated = None, None
    if to_estimate := given["function"] or given["samples"]:
        source = replace(source, study=source.study or BBOB)
    knowledge, dimension = source.load(stated=values), given["dimension"]
    if instance:
        from fca.advisor.suggesting.instances import stated_by

        values = run_job(lambda progress: stated_by(instance, knowledge, progress)) | values
    if to_estimate:
        if not knowledge.on_bbob:
            raise InputError("only the features of BBOB can be estimated; state this study's")
        # A mistyped feature is refused before any evaluation is spent.
        recommendation.recommend(knowledge, values)
        objective, estimated = function.estimate_given(**given)
        dimension = estimated.dimension
        values = estimated.values_among(knowledge.features) | values
    advice = recommendation.recommend(knowledge, values, dimension)
    if as_json:
        fields = ("best", "thin", "single_best", "summary", "unit")
        record = {name: getattr(advice, name) for name in fields}
        record |= {"features": values, "evaluations": estimated.evaluations if estimated else 0}
        lists = {"kinds": advice.kinds, "ranking": advice.ranking[:top]}
        print_json(record | {name: list(map(_record, entries)) for name, entries in lists.items()})
    else:
        if estimated:
            function.show_estimate(estimated)
            click.echo()
        _show_advice(advice, top)
    if objective and and_run:
        function.run_and_show(objective, advice.best, given["budget"], None, given["seed"], as_json)


def _pair(statement: str) -> tuple[str, str]:
    name, equals, value = statement.partition("=")
    if not equals:
        raise InputError(f"state a feature as NAME=VALUE, not {statement!r}")
    return feature_name(name), value


def _record(entry: recommendation.Ranked) -> dict[str, Any]:
    fields = ("text", "premise", "conclusion", "support", "confidence", "counterexamples")
    rules = [{field: getattr(rule, field) for field in fields} for rule in entry.rules]
    figures = {name: getattr(entry, name) for name in ("name", "loss", "solves", "cost")}
    return figures | {"rules": rules}


def _show_advice(advice: recommendation.Advice, top: int) -> None:
    click.echo(advice.summary)
    headed = [(f"Kind: {entry.name}", entry) for entry in advice.kinds] + [
        (f"{place}. {entry.name} ({advice.standing(entry)})", entry)
        for place, entry in enumerate(advice.ranking[:top], 1)
    ]
    for heading, entry in headed:
        click.echo(f"\n{heading}")
        for rule in entry.rules:
            click.echo(f"   {rule}")
            if shown := some_of(rule.counterexamples, SHOWN_COUNTEREXAMPLES, "; "):
                click.echo(f"      Not for {shown}")
