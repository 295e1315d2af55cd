"""Jobs that solve a problem and record the run, or repeat a recorded one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from solver.calling.callers import FileFunction, caller_for
from solver.problems.problem import AnyProblem, BlackBox
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.search.settings import MAX_SEED, Settings
from solver.store.database import WorkspaceError
from solver.store.resuming import Resume, open_journal
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.bias import Bias
    from solver.search.run import Watch

DEFAULTS = Settings()
# How each instance is solved when a bias is learned straight from instances.
LEARNING_SETTINGS = Settings(time_limit=10.0)
LEARNING_RUNS = 3


class Recorded(NamedTuple):
    id: int
    result: Result


class Unsaved(WorkspaceError):
    """The run finished but could not be stored; its result is not lost."""

    def __init__(self, error: WorkspaceError, result: Result) -> None:
        super().__init__(error.cause, error.file)
        self.result = result


def repeated(settings: Settings, runs: int) -> Iterator[Settings]:
    """The settings of several runs, whose seeds count up."""
    for run in range(runs):
        yield replace(settings, seed=(settings.seed + run) % (MAX_SEED + 1))


def solve_and_record(
    workspace: Workspace,
    problem: AnyProblem,
    settings: Settings = DEFAULTS,
    bias: "Bias | None" = None,
    progress: Progress | None = None,
    watch: "Watch | None" = None,
    *,
    tags: Iterable[str] = (),
    searches: int = 1,
    spent_seconds: float = 0.0,
    resume: Resume = "seed",
) -> Recorded:
    """Solve and store the run; a cancelled one is stored with its best so far.

    Several `searches` run side by side, and are stored as one run with the cost of all.
    `spent_seconds` is CPU time already used on this instance, as in choosing the algorithm.
    A function's calls are stored too, and `resume` says which earlier ones it goes on from.
    """
    from solver.search.run import completed, solve

    settings = replace(settings, searches=max(searches, settings.searches))
    settings = completed(settings, problem, bias)
    if isinstance(problem, BlackBox):
        return _solve_function(workspace, problem, settings, bias, progress, watch, tags, resume)
    with workspace.runs.recording(problem, settings, bias, tags) as run_id:
        result = solve(problem, settings, bias, progress, watch)
        result.trace["cpu_seconds"] += spent_seconds
        return _saved(
            workspace, run_id, replace(result, cpu_seconds=result.cpu_seconds + spent_seconds)
        )


def _solve_function(
    workspace: Workspace,
    problem: BlackBox,
    settings: Settings,
    bias: "Bias | None",
    progress: Progress | None,
    watch: "Watch | None",
    tags: Iterable[str],
    resume: Resume,
) -> Recorded:
    from solver.calling.ledger import Ledger
    from solver.search.run import solve

    progress = progress or Progress()
    progress.report(f"Starting {problem.name or 'the function'}")
    with caller_for(problem.function, settings.workers, progress.should_stop) as caller:
        if isinstance(problem.function, FileFunction):
            problem = replace(problem, identity=caller.identity)
        journal, stored, seed = open_journal(workspace, caller, problem, settings, resume)
        settings = replace(settings, seed=seed)
        with workspace.runs.recording(problem, settings, bias, tags) as run_id:
            workspace.calls.link(journal.id, run_id)
            result = solve(
                problem, settings, bias, progress, watch, Ledger(caller, stored, journal.add)
            )
            recorded = _saved(workspace, run_id, result)
    journal.finish(result.ending not in ("stopped", "failures"))
    return recorded


def _saved(workspace: Workspace, run_id: int, result: Result) -> Recorded:
    try:
        workspace.runs.finish(run_id, result)
    except WorkspaceError as error:
        raise Unsaved(error, result) from error
    return Recorded(run_id, result)


def replay(
    workspace: Workspace,
    run_id: int,
    progress: Progress | None = None,
    watch: "Watch | None" = None,
    problem: AnyProblem | None = None,
) -> Result:
    """Repeat a run, without storing it again. Only a Python function needs `problem`."""
    from solver.search.run import solve

    runs = workspace.runs
    settings, generations = runs.settings(run_id), runs.row(run_id).generations
    if generations is not None:
        settings = replace(settings, time_limit=None, generations=generations)
    return solve(problem or runs.problem(run_id), settings, runs.bias(run_id), progress, watch)
