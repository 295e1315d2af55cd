"""hboa-studio solve"""

from collections import Counter
from dataclasses import dataclass, field, replace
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
from solver.commands.functions import (
    CallTeller,
    adviser_loader,
    function_options,
    functions_among,
    resume_for,
    source_files,
)
from solver.commands.options import (
    PATH,
    RUNS,
    SEED,
    AlgorithmName,
    Files,
    goal_options,
    hill_climbing_option,
    pruning_option,
    reading_options,
)
from solver.commands.results import form_option, result_fields, result_words, solution_words
from solver.operations.solution_files import (
    SOLUTION_FORMS,
    can_save,
    form_for,
    read_start,
    save_solution,
)
from solver.operations.solving import (
    AlgorithmChoice,
    Chooser,
    RunRequest,
    carry_out,
    choose_for,
    random_seed,
)
from solver.operations.what_if import WhatIf, answer_without_holds
from solver.problems.holding import held_words, hold, read_holds
from solver.problems.problem import AnyProblem
from solver.problems.space import Values
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.pools import core_count
from solver.runtime.progress import Progress
from solver.runtime.saving import make_folder
from solver.search.algorithms import DEFAULT_ALGORITHM, method_name, with_names
from solver.search.result import Result
from solver.search.settings import DEFAULT_TIME_LIMIT, Settings
from solver.store.database import WorkspaceError
from solver.store.solving import Unsaved
from solver.store.workspace import Workspace

_CHANGES_SHOWN = 30


def share(text: str) -> float:
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


@click.command("solve")
@click.argument("paths", metavar="FILE...", nargs=-1, type=PATH)
@reading_options
@function_options
@click.option(
    "--algorithm",
    type=AlgorithmName("auto"),
    default=DEFAULT_ALGORITHM,
    show_default=True,
    help="auto lets the advisor choose.",
)
@click.option("--population", type=int, help="Run the paper's hBOA once, at this size.")
@hill_climbing_option
@click.option("--bias", metavar="NAME", help="Apply a stored bias.")
@click.option("--learn", is_flag=True, help="Add each run to the bias, which is made if need be.")
@pruning_option
@click.option("--max-distance", type=float, help="The hard bias: no longer dependency than this.")
@goal_options(DEFAULT_TIME_LIMIT)
@click.option("--gap", type=share, help="Stop once the bound is this near: 1% or 0.01.")
@click.option("--runs", type=RUNS, default=1, help="Runs of each file; their seeds count up.")
@click.option("--seed", type=SEED, help="The first run's seed (default: a random one).")
@click.option("--parallel", is_flag=True, help="Search on every core, and keep the best.")
@click.option("--tag", "tags", multiple=True, help="Tag the stored runs.")
@click.option("--start", type=PATH, help="Start from this saved solution, matched by name.")
@click.option("--fix", multiple=True, metavar="NAME=VALUE", help="Hold a variable at this value.")
@click.option("--out", type=PATH, help="Save the best solution here; a folder for several files.")
@form_option
@force_option
@db_option
@json_option
def command(
    paths: tuple[Path, ...],
    format: str | None,
    maximize: bool,
    distances: Path | None,
    algorithm: str,
    bias: str | None,
    learn: bool,
    resume: bool | None,
    runs: int,
    seed: int | None,
    parallel: bool,
    tags: tuple[str, ...],
    start: Path | None,
    fix: tuple[str, ...],
    out: Path | None,
    form: str | None,
    db: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Solve instances, given as files, folders or FILE.py:NAME, and store the runs.

    Ctrl-C stops the search, and keeps the best solution so far. The same command resumes a
    stopped or killed run on a function.
    """
    functions = functions_among(paths, choices, maximize, distances)
    settings = Settings(
        algorithm=DEFAULT_ALGORITHM if algorithm == "auto" else algorithm,
        seed=random_seed() if seed is None else seed,
        **choices,
    )
    searches = core_count() if parallel else 1
    request = RunRequest(
        settings=settings,
        bias=bias,
        learn=learn,
        searches=searches,
        tags=tags,
        resume=resume_for(resume, seed),
    )
    chooser = click.get_current_context().obj if algorithm == "auto" else None
    if algorithm == "auto" and chooser is None:
        raise InputError("--algorithm auto needs the advisor, which the hboa-studio command gives")
    if chooser:
        request.following(AlgorithmChoice(DEFAULT_ALGORITHM, None, ""))
    if form and not out:
        raise InputError("--out-format is the form of --out; name a file with that")
    if fix and learn:
        raise InputError("a run with --fix teaches nothing about its series; leave out --learn")
    files = Files(format, maximize, distances)
    others = [path for path in paths if path not in functions]
    problems: dict[Path, AnyProblem] = {**(files.read(others) if others else {}), **functions}
    starts = {path: read_start(start, problem) for path, problem in problems.items() if start}
    problems = {path: hold(one, read_holds(one, fix)) for path, one in problems.items()}
    with Workspace(db) as workspace:
        request.check_bias(workspace)
        outputs = _outputs(out, problems, form) if out else {}
        check_outputs(outputs.values(), [*problems, *source_files(functions), distances, start])
        batch = _Batch(workspace, request, chooser, runs, as_json, outputs, form, adviser_loader())

        def job(progress: Progress) -> None:
            for path, problem in problems.items():
                try:
                    batch.solve(path, problem, starts.get(path), progress)
                except WorkspaceError:
                    raise
                except InputError as error:
                    files.fail(InputError(error.cause, _culprit(error, problem, path), error.place))
                progress.check()

        run_job(job)
    files.finish()


def _culprit(error: InputError, problem: AnyProblem, path: Path) -> AnyPath:
    """A solver knows the instance only by its name, which several files may share."""
    return error.file if error.file and error.file != problem.name else path


def _outputs(out: Path, problems: dict[Path, AnyProblem], form: str | None) -> dict[Path, Path]:
    """Where each file's solution goes; settled before the search, which may be long."""
    if len(problems) == 1 and not out.is_dir():
        form_for(next(iter(problems.values())), out, form)
        return dict.fromkeys(problems, out)
    make_folder(out)
    seen: Counter[str] = Counter()
    outputs = {}
    for path, problem in problems.items():
        suffix = SOLUTION_FORMS[form_for(problem, "", form)].suffix
        seen[path.name.lower()] += 1
        copy = seen[path.name.lower()]
        name = path.name.replace(":", "-")
        outputs[path] = out / (f"{name}{suffix}" if copy == 1 else f"{name} ({copy}){suffix}")
    return outputs


@dataclass
class _Batch:
    workspace: Workspace
    request: RunRequest
    chooser: Chooser | None
    runs: int
    as_json: bool
    outputs: dict[Path, Path] = field(default_factory=dict)
    form: str | None = None
    adviser: Any = None

    def solve(
        self, path: Path, problem: AnyProblem, start: Values | None, progress: Progress
    ) -> None:
        from solver.search.parallel import merit

        request, reason = self.request, None
        if self.chooser:
            wishes = request.settings.target, request.bias
            choice = choose_for(self.chooser, self.workspace, problem, *wishes)
            request, reason = request.following(choice), choice.reason
            chosen = method_name(request.method(problem))
            click.echo(f"{path}: chose {chosen}. {with_names(reason)}", err=self.as_json)
        answer = answer_without_holds(self.workspace, problem) if problem.held else None
        if start := start or (answer and answer.problem.space.plain(answer.solution)):
            request = replace(request, settings=replace(request.settings, start=start))
        facts: dict[str, Any] = {"file": path, "bias": request.bias, "reason": reason}
        best, watch = None, CallTeller(path) if problem.counts_calls else None
        for own in request.repeated(self.runs):
            try:
                run_id, result = carry_out(
                    self.workspace, problem, own, progress, watch, self.adviser
                )
            except Unsaved as error:
                self._print(facts | {"run": None}, error.result, whole=True)
                raise
            applied = self.workspace.runs.row(run_id).bias if own.learn else own.bias
            if applied is None and own.bias:
                note = f"the bias {own.bias!r} held nothing for it, so this run started cold"
                click.echo(f"{path}: {note}", err=True)
            priced = WhatIf.of_run(self.workspace, run_id, problem, result, answer)
            if answer:
                changed = [change.name for change in priced.changes]
                facts |= {"since": answer.run_id, "price": priced.price, "changed": changed}
            self._print(facts | {"run": run_id, "bias": applied}, result)
            if (priced.is_outdated or priced.price is not None) and not self.as_json:
                moves = (
                    priced.alternative.change_words(_CHANGES_SHOWN) if priced.alternative else ""
                )
                click.echo(f"  {priced}\n  {moves}".rstrip())
            is_saved = self.outputs and can_save(self.outputs[path], result, self.form)
            if is_saved and (not best or merit(problem, result) > best):
                best = merit(problem, result)
                save_solution(self.outputs[path], problem, result, self.form)
            if progress.cancelled:
                break
        if self.outputs and not best:
            click.echo(f"{path}: no valid solution was found, so none is saved", err=True)

    def _print(self, facts: dict[str, Any], result: Result, whole: bool = False) -> None:
        for note in result.notes:
            click.echo(f"{facts['file']}: {note}", err=True)
        if self.as_json:
            print_json(facts | result_fields(result))
            if result.claim in ("beats", "refutes"):
                click.echo(f"{facts['file']}: {result_words(result)}", err=True)
            return
        stored = f"run {facts['run']}, " if facts["run"] else ""
        first, *rest = result_words(result).split("\n")
        held = f", holding {held_words(result.held)}" * bool(result.held)
        line = f"{facts['file']}{held}: {first} ({stored}seed {result.settings.seed})"
        click.echo("\n".join([line, *rest]))
        if result.valid and (whole or not self.outputs):
            click.echo(f"  {result.bits if whole and result.is_binary else solution_words(result)}")
