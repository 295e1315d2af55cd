"""The files and stored runs that a bias is to learn from."""

from typing import TYPE_CHECKING, Any

import click

from solver.commands.console import db_option, json_option
from solver.commands.options import (
    PATH,
    RUNS,
    SEED,
    Files,
    combined,
    hill_climbing_option,
    reading_options,
)
from solver.commands.selection import run_filter, tag_option
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.solving import LEARNING_RUNS, LEARNING_SETTINGS
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.categories import Scheme

source_options = combined(
    click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH),
    reading_options,
    click.option(
        "--runs", type=RUNS, default=LEARNING_RUNS, show_default=True, help="Runs of each file."
    ),
    click.option("--seed", type=SEED, default=0, help="The seed of each file's first run."),
    click.option(
        "--time-limit",
        type=float,
        default=LEARNING_SETTINGS.time_limit,
        show_default=True,
        help="CPU seconds for each run.",
    ),
    click.option("--population", type=int, help="Run the paper's hBOA at this size."),
    hill_climbing_option,
    click.option("--from-runs", metavar="IDS", help="Stored runs, such as 3,10-20, or all."),
    tag_option,
    click.option("--family", help="Only stored runs of this family."),
    click.option("--size", type=click.IntRange(1, 2**31), help="Only stored runs of this size."),
    click.option("--include-biased", is_flag=True, help="Learn from biased runs too."),
    db_option,
    json_option,
)


class Source:
    """The runs that `source_options` name: stored ones, and new ones of the files."""

    def __init__(self, workspace: Workspace, scheme: "Scheme", **options: Any) -> None:
        chosen = {key: options[key] for key in ("tag", "family", "size")}
        is_chosen = options["from_runs"] or any(chosen.values())
        if not options["paths"] and not is_chosen:
            raise InputError("name files or folders to solve, or stored runs with --from-runs")
        self._workspace, self._runs = workspace, options["runs"]
        own = ("seed", "time_limit", "population", "hill_climbing")
        self._settings = Settings(**{key: options[key] for key in own})
        self.files = Files(options["format"], options["maximize"], options["distances"])
        self._problems = self.files.read(options["paths"]) if options["paths"] else {}
        for path, problem in self._problems.items():
            if refusal := scheme.refusal(problem):
                raise InputError(f"this bias cannot be learned: {refusal}", path)
        ids = [options["from_runs"] or "all"]
        self._stored = workspace.runs.ids(run_filter(workspace, ids, **chosen)) if is_chosen else []

    def run_ids(self, progress: Progress) -> list[int]:
        from solver.store.learning import solve_for_experience

        problems = list(self._problems.values())
        made = solve_for_experience(self._workspace, problems, self._settings, self._runs, progress)
        return self._stored + made
