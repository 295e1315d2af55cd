"""hboa-studio runs report"""

from pathlib import Path
from typing import Any

import click

from solver.commands.console import check_outputs, db_option, force_option, run_job
from solver.commands.options import PATH
from solver.commands.solution import RUN_ID
from solver.operations.alternatives import DEFAULT_COUNT, DEFAULT_SECONDS
from solver.store.workspace import Workspace


@click.command("report")
@click.argument("run_id", metavar="ID", type=RUN_ID)
@click.option("-o", "--out", type=PATH, required=True, help="The page to write: FILE.html.")
@click.option("--count", default=DEFAULT_COUNT, show_default=True, help="How many alternatives.")
@click.option(
    "--time-limit",
    default=DEFAULT_SECONDS,
    show_default=True,
    help="CPU seconds to look for alternatives and rules; 0 lists only those kept.",
)
@force_option
@db_option
def command(run_id: int, out: Path, count: int, time_limit: float, db: Path | None) -> None:
    """Explain a stored run on one web page that needs no other file.

    It has the answer, its gap, what binds, what matters, the alternatives, the rules and the plots.
    """
    from solver.reports.page import report_run

    check_outputs([out])
    load = click.get_current_context().meta.get("rules")
    options: dict[str, Any] = {
        "find_rules": load and load(),
        "count": count,
        "time_limit": time_limit,
    }
    with Workspace(db) as workspace:
        run_job(lambda progress: report_run(out, workspace, run_id, progress, **options))
    click.echo(f"Saved {out}")
