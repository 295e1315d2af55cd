"""hboa-studio race"""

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
    Files,
    Several,
    goal_options,
    reading_options,
    workers_option,
)
from solver.commands.tables import print_table, titled
from solver.experiments.race import CONTENDERS, RACE_RUNS, RACE_SETTINGS, Contender, run_race
from solver.search.algorithms import ALGORITHMS, algorithm_key
from solver.search.settings import Settings
from solver.store.workspace import Workspace
from solver.tables.saving import save_csv


def _algorithm(word: str) -> str:
    return Settings(algorithm=algorithm_key(word).lower()).algorithm


@click.command("race")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@reading_options
@click.option(
    "--algorithms",
    type=Several(_algorithm),
    default=",".join(map(str, CONTENDERS)),
    show_default=True,
    help=f"Any of {', '.join(ALGORITHMS)}.",
)
@click.option("--bias", "biases", metavar="NAME", multiple=True, help="Add hBOA with this bias.")
@goal_options(RACE_SETTINGS.time_limit)
@click.option(
    "--runs", type=RUNS, default=RACE_RUNS, show_default=True, help="Runs of each on each file."
)
@click.option("--seed", type=SEED, default=0, help="The first run's seed.")
@workers_option
@click.option("--csv", type=PATH, help="Save the table here too.")
@force_option
@db_option
@json_option
def command(
    paths: tuple[Path, ...],
    algorithms: tuple[str, ...],
    biases: tuple[str, ...],
    kappa: float | None,
    target: float | None,
    time_limit: float,
    runs: int,
    seed: int,
    workers: int | None,
    csv: Path | None,
    db: Path | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Run several algorithms on the same instances, and show which wins.

    The goal is the target or, without one, the best value that any of them finds.
    """
    settings = Settings(kappa=kappa, target=target, time_limit=time_limit, seed=seed)
    contenders = [*map(Contender, algorithms), *(Contender("hboa", name) for name in biases)]
    files = Files(**reading)
    found = files.read(paths)
    problems = list(found.values())
    with Workspace(db) as workspace:
        check_outputs([csv], [*found, reading["distances"]])
        race = run_job(
            lambda progress: run_race(
                workspace, problems, contenders, settings, progress, runs=runs, workers=workers
            )
        )
    if as_json:
        for ranking in race.heats:
            for one in ranking.standings:
                verdict = ranking.verdict(one.contender)
                facts = {
                    "instance": ranking.instance,
                    "wins": verdict == "yes",
                    "ties": verdict == "tie",
                }
                print_json(facts | one._asdict() | {"tag": race.tag})
    else:
        print_table(titled(race.table()))
        click.echo()
        print_table(titled(race.summary()))
        click.echo(f"\nThe runs are stored with the tag {race.tag!r}.")
    if len(race.heats) < len(problems):
        click.echo(f"Stopped after {len(race.heats)} of {len(problems)} instances.", err=True)
    if csv:
        save_csv(csv, race.table())
    files.finish()
