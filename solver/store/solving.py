"""Jobs that solve a problem and record the run, or repeat a recorded one."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, cast

from solver.problems.problem import AnyProblem, BlackBox
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.search.settings import MAX_SEED, Settings
from solver.store.database import WorkspaceError
from solver.store.resuming import Resume, replaying_ledger, stored_ledger
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.bias import Bias
    from solver.search.optimiser import Adviser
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
    adviser: "Adviser | None" = None,
) -> Recorded:
    """Solve and store the run; a cancelled one is stored with its best so far.

    Several `searches` run side by side, and are stored as one run with the cost of all.
    `spent_seconds` is CPU time already used on this instance, as in choosing the algorithm.
    A function's calls are stored too, and `resume` says which earlier ones it goes on from.
    """
    from solver.search.run import completed, solve

    settings = replace(settings, searches=max(searches, settings.searches))
    settings = completed(settings, problem, bias)
    progress, ledger = progress or Progress(), None
    with ExitStack() as held:
        if problem.counts_calls:
            opened = stored_ledger(workspace, cast(BlackBox, problem), settings, resume, progress)
            ledger, journal_id, problem, settings = held.enter_context(opened)
        run_id = held.enter_context(workspace.runs.recording(problem, settings, bias, tags))
        if ledger:
            workspace.calls.link(journal_id, run_id)
        # A biased run is compared with its twin, so both must have had the same methods.
        must_repeat = resume != "any seed" or bias is not None
        result = solve(
            problem, settings, bias, progress, watch, ledger, adviser, must_repeat=must_repeat
        )
        result.trace["cpu_seconds"] += spent_seconds
        result = replace(result, cpu_seconds=result.cpu_seconds + spent_seconds)
        recorded = _saved(workspace, run_id, result)
    if ledger and result.ending not in ("stopped", "failures"):
        workspace.calls.finish(journal_id)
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
    adviser: "Adviser | None" = None,
) -> Result:
    """Repeat a run, without storing it again.

    A function is not called, unless it is given as `problem`: its stored calls answer for it.
    """
    from solver.search.run import solve

    runs, ledger = workspace.runs, None
    settings, generations = runs.settings(run_id), runs.row(run_id).generations
    if generations is not None:
        settings = replace(settings, time_limit=None, generations=generations)
    if not problem:
        problem = runs.problem(run_id)
        ledger = (
            replaying_ledger(workspace, run_id, problem, settings) if problem.counts_calls else None
        )
    return solve(problem, settings, runs.bias(run_id), progress, watch, ledger, adviser)
