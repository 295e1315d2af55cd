"""Benchmarking optimisers, and regenerating the knowledge that ships with the advisor."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from fca.advisor.optimisers import benchmark as bbob
from fca.advisor.optimisers.measure import own_optimiser
from fca.advisor.performance.sheet import save_table
from solver.commands.console import (
    check_outputs,
    db_option,
    force_option,
    json_option,
    print_json,
    run_job,
)
from solver.commands.options import PATH, RUNS, Several, scheduler_option, workers_option
from solver.search.real_methods import OPTIMISERS
from solver.store.workspace import Workspace


@click.command(epilog=f"Ours are {', '.join(OPTIMISERS)}.")
@click.argument("optimisers", nargs=-1, metavar="[OPTIMISER]...")
@click.option(
    "--dimensions", type=Several(int), default=bbob.DIMENSIONS, help="Default: 2,3,5,10,20."
)
@click.option("--functions", type=Several(int), default=bbob.FUNCTIONS, help="Default: all 24.")
@click.option("--budget", type=int, default=bbob.BUDGET, help="Evaluations a variable (4,000).")
@click.option("--runs", type=RUNS, default=bbob.RUNS, help="Instances of each function (3).")
@click.option("--out", type=PATH, help="Save the ERTs here, rather than add them to the advice.")
@force_option
@workers_option
@scheduler_option
@json_option
@db_option
def benchmark(
    optimisers: tuple[str, ...], out: Path | None, as_json: bool, db: Path | None, **settings: Any
) -> None:
    """Measure optimisers on BBOB; the same command resumes after an interruption.

    An OPTIMISER is one of ours (default: the first nine), or FILE.py:NAME for your own function
    NAME(function, lower, upper, budget, seed), which calls `function` to minimise it.
    """
    own = [own_optimiser(each).file for each in optimisers if each not in OPTIMISERS]
    check_outputs([out], own)
    with Workspace(db) as workspace:
        chosen = partial(bbob.benchmark, optimisers or bbob.BUILT_IN, keep=not out, **settings)
        table = run_job(lambda progress: chosen(workspace=workspace, progress=progress))
    if out:
        save_table(out, table)
    for name, successes in zip(table.algorithms, table.successes[:, :, -1], strict=True):
        solved = int((successes > 0).sum())
        if as_json:
            print_json({"algorithm": name, "cases": len(successes), "solved": solved})
        else:
            click.echo(f"{name} reached 1e-8 in {solved} of {len(successes)} cases.")
    click.echo(f"Saved as {out}." if out else "Advice now includes these results.", err=True)


@click.command()
@click.argument("part", type=click.Choice(["landscapes", "turns", "races"]))
@click.option("--out", type=PATH, required=True, help="The CSV file to write.")
@force_option
@workers_option
@db_option
def regenerate(part: str, out: Path, workers: int | None, db: Path | None) -> None:
    """Measure again what ships with the advisor.

    Feature estimates learn from the landscapes, `advise run auto` from the turns, and
    `solve --algorithm auto` from the races.
    """
    check_outputs([out])
    if part == "landscapes":
        from fca.advisor.estimation import save_landscapes

        run_job(lambda progress: save_landscapes(out, progress))
    elif part == "turns":
        from fca.advisor.optimisers.automatic.training import save_turns

        with Workspace(db) as workspace:
            run_job(lambda progress: save_turns(out, workspace, workers, progress))
    else:
        from fca.advisor.discrete.races import save_races

        with Workspace(db) as workspace:
            run_job(lambda progress: save_races(out, workspace, workers, progress))
