"""hboa-studio runs alternatives, and runs rules"""

from pathlib import Path

import click

from solver.calling.files import FileFunction
from solver.calling.programs import Program
from solver.commands.console import (
    check_outputs,
    db_option,
    force_option,
    json_option,
    print_json,
    run_job,
)
from solver.commands.options import PATH
from solver.commands.solution import RUN_ID
from solver.commands.tables import print_table
from solver.experiments.tables import exact
from solver.operations.alternatives import DEFAULT_COUNT, DEFAULT_SECONDS, alternatives
from solver.problems.space import bits_text
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace

_CHOICES_SHOWN = 12

seconds_option = click.option(
    "--time-limit",
    type=click.FloatRange(0),
    default=DEFAULT_SECONDS,
    show_default=True,
    help="CPU seconds to search for; 0 uses only what the run kept.",
)


@click.command("alternatives")
@click.argument("run_id", metavar="ID", type=RUN_ID)
@click.option("--count", type=int, default=DEFAULT_COUNT, show_default=True, help="How many.")
@seconds_option
@click.option("--max-calls", type=int, default=0, help="Call a function this often for more.")
@click.option("--function", "reference", metavar="FILE.py:NAME", help="The function to call.")
@click.option("--interpreter", metavar="PYTHON", help="Run the function in this Python or venv.")
@click.option("--command", "program", metavar="TEXT", help="The program to call.")
@db_option
@json_option
def command(
    run_id: int,
    count: int,
    time_limit: float,
    max_calls: int,
    reference: str | None,
    interpreter: str | None,
    program: str | None,
    db: Path | None,
    as_json: bool,
) -> None:
    """List the best distinct solutions, the run's own first, and where they differ.

    A function's come from its stored calls, unless --max-calls allows more.
    """
    if bool(reference) + bool(program) != bool(max_calls):
        raise InputError("more calls need --max-calls, and one of --function and --command")
    with Workspace(db) as workspace:
        function = FileFunction.named(reference, interpreter, None, None) if reference else None
        if program:
            function = Program.of(
                program, workspace.runs.problem(run_id).space.whole.names, None, None
            )
        found = run_job(
            lambda progress: alternatives(
                workspace,
                run_id,
                count,
                progress,
                time_limit=time_limit,
                max_calls=max_calls,
                function=function,
            )
        )
    if not len(found):
        raise InputError(f"run {run_id} found no valid solution, and so has no alternatives")
    click.echo(found.summary, err=as_json)
    if as_json:
        for one in found:
            bits = bits_text(one.point) if found.space.is_binary else None
            values = {str(name): value for name, value in one.values.items()}
            changed = [change.name for change in one.changes]
            facts = {"changed": changed, "complete": found.is_complete}
            print_json({"best": one.best, "values": values, "solution": bits, **facts})
        return
    rows = ([at, exact(one.best), one.change_words()] for at, one in enumerate(found, 1))
    print_table([["", "best", "differs from the run's own in"], *rows])
    if choices := found.choices:
        click.echo("\n".join(["\nChoices:", *(f"  {one}" for one in choices[:_CHOICES_SHOWN])]))
    if len(choices) > _CHOICES_SHOWN:
        click.echo(f"  and {len(choices) - _CHOICES_SHOWN:,} more")


@click.command("rules")
@click.argument("run_id", metavar="ID", type=RUN_ID)
@seconds_option
@click.option("--out", type=PATH, help="Save the solutions as a context, such as FILE.cxt.")
@force_option
@db_option
@json_option
def rules(run_id: int, time_limit: float, out: Path | None, db: Path | None, as_json: bool) -> None:
    """List the rules that a run's good solutions, or a function's calls, follow."""
    check_outputs([out])
    if not (load := click.get_current_context().meta.get("rules")):
        raise InputError("rules need concept analysis, which the hboa-studio command gives")
    with Workspace(db) as workspace:
        found = run_job(lambda progress: load()(workspace, run_id, progress, time_limit=time_limit))
    click.echo(found.summary, err=as_json)
    for rule in found.rules:
        if as_json:
            print_json(rule._asdict())
        else:
            click.echo(f"  {rule}")
    if out:
        found.save(out)
