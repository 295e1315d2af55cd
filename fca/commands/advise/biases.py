"""When a stored bias helps, and the paired runs that tell."""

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
from solver.commands.options import PATH, RUNS, SEED, Files, Several, reading_options
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS, with_names
from solver.search.settings import Settings
from solver.store.workspace import Workspace


@click.command()
@click.argument("name", required=False)
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("--test", is_flag=True, help="First run pairs, on FILEs or on stored instances.")
@reading_options
@click.option(
    "--algorithm",
    type=click.Choice([name for name, one in ALGORITHMS.items() if one.accepts("bias")]),
    help="Of the pairs (default: the one that auto would give the bias to).",
)
@click.option(
    "--kappa",
    "kappas",
    type=Several(lambda word: None if word == "auto" else float(word)),
    default="auto",
    help="The strengths to try, such as auto,1,3.",
)
@click.option("--time-limit", type=float, default=5, help="CPU seconds for each run (5).")
@click.option("--runs", type=RUNS, default=3, help="Runs of each side on each instance (3).")
@click.option("--seed", type=SEED, help="The first run's seed (default: a random one).")
@click.option("--out", type=PATH, help="Save the trials as a context, for `lattice` or `diagram`.")
@force_option
@db_option
@json_option
def biases(
    name: str | None,
    paths: tuple[Path, ...],
    test: bool,
    time_limit: float,
    seed: int | None,
    out: Path | None,
    db: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """When a bias helps, by your paired runs and experiments. `solve --algorithm auto` obeys."""
    from fca.advisor.discrete.bias_pairs import try_bias
    from fca.advisor.discrete.bias_rules import BiasRule, bias_rules
    from fca.advisor.discrete.bias_study import bias_context
    from fca.context.formats import write_context
    from solver.operations.solving import random_seed

    if (paths and not test) or (test and name is None):
        raise InputError("to run pairs, give a bias's name, --test, and perhaps files")
    settings = Settings(time_limit=time_limit, seed=random_seed() if seed is None else seed)
    files = Files(*map(options.pop, ("format", "maximize", "distances")))
    problems = files.read(paths) if paths else {}

    def job(progress: Progress) -> list[BiasRule]:
        if test and name is not None:
            return try_bias(workspace, name, [*problems.values()], settings, progress, **options)
        return bias_rules(workspace, name, progress)

    with Workspace(db) as workspace:
        check_outputs([out], problems)
        rules = run_job(job)
    for rule in rules:
        if as_json:
            print_json(rule.facts())
        else:
            click.echo(with_names(str(rule)))
    if all(rule.verdict == "too few instances" for rule in rules):
        click.echo(
            "There is no rule yet. Pairs of runs on instances that a bias has not seen would tell: "
            f"hboa-studio advise biases {name or 'NAME'} --test [FILE...]",
            err=True,
        )
    if out:
        write_context(bias_context(rules), out)
    files.finish()
