"""hboa-studio solve"""

import secrets
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click

from solver.commands.console import db_option, json_option, print_json, run_job
from solver.commands.options import (
    PATH,
    RUNS,
    SEED,
    Files,
    goal_options,
    hill_climbing_option,
    pruning_option,
    reading_options,
)
from solver.commands.results import result_fields, result_words
from solver.experiments.pools import core_count
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.runtime.saving import make_folder
from solver.search.result import Result
from solver.search.settings import ALGORITHMS, DEFAULT_TIME_LIMIT, Settings
from solver.store.database import WorkspaceError
from solver.store.solving import (
    Chooser,
    Unsaved,
    aimed_at,
    repeated,
    save_solution,
    solve_and_record,
)
from solver.store.workspace import Workspace


@click.command("solve")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@reading_options
@click.option(
    "--algorithm",
    type=click.Choice([*ALGORITHMS, "auto"], case_sensitive=False),
    default="hboa",
    show_default=True,
    help="auto lets the advisor choose.",
)
@click.option("--population", type=int, help="Run the paper's hBOA once, at this size.")
@hill_climbing_option
@click.option("--bias", metavar="NAME", help="Apply a stored bias.")
@pruning_option
@click.option("--max-distance", type=float, help="The hard bias: no longer dependency than this.")
@goal_options(DEFAULT_TIME_LIMIT)
@click.option("--runs", type=RUNS, default=1, help="Runs of each file; their seeds count up.")
@click.option("--seed", type=SEED, help="The first run's seed (default: a random one).")
@click.option("--parallel", is_flag=True, help="Search on every core, and keep the best.")
@click.option("--tag", "tags", multiple=True, help="Tag the stored runs.")
@click.option("--out", type=PATH, help="Save the best solution here; a folder for several files.")
@db_option
@json_option
def command(
    paths: tuple[Path, ...],
    format: str | None,
    maximize: bool,
    distances: Path | None,
    algorithm: str,
    bias: str | None,
    runs: int,
    seed: int | None,
    parallel: bool,
    tags: tuple[str, ...],
    out: Path | None,
    db: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Solve instances, given as files or folders, and store the runs.

    Ctrl-C stops the search, and keeps the best solution so far.
    """
    settings = Settings(
        algorithm="hboa" if algorithm == "auto" else algorithm,
        seed=secrets.randbelow(10**9) if seed is None else seed,
        **choices,
    )
    _check_choices(algorithm, settings, bias)
    chooser = click.get_current_context().obj if algorithm == "auto" else None
    if algorithm == "auto" and chooser is None:
        raise InputError("--algorithm auto needs the advisor, which the hboa-studio command gives")
    files = Files(format, maximize, distances)
    problems = files.read(paths)
    with Workspace(db) as workspace:
        if bias is not None:
            workspace.biases.row(bias)
        outputs = _outputs(out, problems, workspace) if out else {}
        searches = core_count() if parallel else 1
        batch = _Batch(workspace, settings, bias, chooser, runs, searches, tags, as_json, outputs)

        def job(progress: Progress) -> None:
            for path, problem in problems.items():
                try:
                    batch.solve(path, problem, progress)
                except WorkspaceError:
                    raise
                except InputError as error:
                    files.fail(InputError(error.cause, _culprit(error, problem, path), error.place))
                progress.check()

        run_job(job)
    files.finish()


def _culprit(error: InputError, problem: Problem, path: Path) -> AnyPath:
    """A solver knows the instance only by its name, which several files may share."""
    return error.file if error.file and error.file != problem.name else path


def _check_choices(algorithm: str, settings: Settings, bias: str | None) -> None:
    """An option that would be ignored is refused."""
    for option, given in {
        "--bias": bias is not None,
        "--population": settings.population,
        "--max-distance": settings.max_distance,
        "--no-hill-climbing": not settings.hill_climbing,
    }.items():
        if given and algorithm != "hboa":
            raise InputError(f"{option} applies to --algorithm hboa, not {algorithm}")
    if settings.kappa is not None and bias is None:
        raise InputError("--kappa is the strength of a bias; name one with --bias")


def _outputs(out: Path, problems: dict[Path, Problem], workspace: Workspace) -> dict[Path, Path]:
    """Where each file's solution goes; settled before the search, which may be long."""
    if len(problems) == 1 and not out.is_dir():
        workspace.check_destination(out)
        if out.resolve() in map(Path.resolve, problems):
            raise InputError("is the instance itself; choose another file", out)
        if not out.resolve().parent.is_dir():
            raise InputError("cannot be saved: its folder does not exist", out)
        return dict.fromkeys(problems, out)
    make_folder(out)
    seen: Counter[str] = Counter()
    outputs = {}
    for path in problems:
        seen[path.name.lower()] += 1
        copy = seen[path.name.lower()]
        outputs[path] = out / (f"{path.name}.sol" if copy == 1 else f"{path.name} ({copy}).sol")
    return outputs


@dataclass
class _Batch:
    workspace: Workspace
    settings: Settings
    bias: str | None
    chooser: Chooser | None
    runs: int
    searches: int
    tags: tuple[str, ...]
    as_json: bool
    outputs: dict[Path, Path] = field(default_factory=dict)

    def solve(self, path: Path, problem: Problem, progress: Progress) -> None:
        from solver.store.parallel import merit

        settings, name, reason, choosing = self.settings, self.bias, None, 0.0
        if self.chooser:
            choice = self.chooser(aimed_at(problem, settings.target), self.workspace)
            settings = replace(settings, algorithm=choice.algorithm)
            name, reason, choosing = choice.bias, choice.reason, choice.cpu_seconds
            click.echo(f"{path}: chose {choice.algorithm}. {reason}", err=self.as_json)
        bias = None if name is None else self.workspace.biases.get(name)
        facts = {"file": path, "bias": name, "reason": reason}
        best = None
        for own in repeated(settings, self.runs):
            try:
                run_id, result = solve_and_record(
                    self.workspace,
                    problem,
                    own,
                    bias,
                    progress,
                    tags=self.tags,
                    searches=self.searches,
                    spent_seconds=choosing,
                )
            except Unsaved as error:
                self._print(facts | {"run": None}, error.result, whole=True)
                raise
            self._print(facts | {"run": run_id}, result)
            if self.outputs and result.valid and (not best or merit(problem, result) > best):
                best = merit(problem, result)
                save_solution(self.outputs[path], result)
            if progress.cancelled:
                break
        if self.outputs and not best:
            click.echo(f"{path}: no valid solution was found, so none is saved", err=True)

    def _print(self, facts: dict[str, Any], result: Result, whole: bool = False) -> None:
        if self.as_json:
            print_json(facts | result_fields(result))
            return
        stored = f"run {facts['run']}, " if facts["run"] else ""
        click.echo(f"{facts['file']}: {result_words(result)} ({stored}seed {result.settings.seed})")
        if result.valid and (whole or not self.outputs):
            click.echo(f"  {result.bits}")
