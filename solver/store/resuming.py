"""Storing a run's calls as they return, and going on from those of a run that did not end."""

from typing import Any, Literal

from solver.calling.callers import Call, Caller
from solver.calling.identity import digest_of
from solver.problems.problem import BlackBox
from solver.search.settings import Settings
from solver.store.calls import Journal, JournalWriter
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

# Which earlier search of the same function to go on with: one that was stopped or killed, with
# this "seed" or "any seed"; the "latest", even if it ended; or "none".
Resume = Literal["seed", "any seed", "latest", "none"]


def open_journal(
    workspace: Workspace, caller: Caller, problem: BlackBox, settings: Settings, resume: Resume
) -> tuple[JournalWriter, list[Call], int]:
    """Where the calls go, those that are already there, and the seed that made them."""
    calls, facts = workspace.calls, _facts(problem, settings)
    journal = _to_resume(workspace, caller, facts, resume)
    if not journal:
        return calls.begin(caller, facts), [], settings.seed
    # Failures at the very end may have had a cause that is now mended.
    calls.drop_last_failures(journal.id)
    return calls.reopen(caller, journal.id), calls.of_journal(journal.id), journal.facts["seed"]


def _facts(problem: BlackBox, settings: Settings) -> dict[str, Any]:
    names = tuple(problem.variable_names) if problem.variable_names.given else ()
    return {
        "variables": digest_of(str(problem.size), *names),
        "sense": problem.sense,
        "noisy": problem.noisy,
        "algorithm": settings.algorithm,
        "seed": int(settings.seed),
    }


def _to_resume(
    workspace: Workspace, caller: Caller, facts: dict[str, Any], resume: Resume
) -> Journal | None:
    if resume == "none":
        return None
    same = ["variables", "noisy"]
    if resume != "latest":
        same += ["sense", "algorithm"] + ["seed"] * (resume == "seed")
    workspace.runs.mark_abandoned()
    for journal in workspace.calls.journals(caller.identity):
        if all(journal.facts.get(key) == facts[key] for key in same) and (
            resume == "latest" or not journal.finished
        ):
            runs = workspace.runs.find(RunFilter(ids=workspace.calls.run_ids(journal.id)))
            if runs and all(run.status != "running" for run in runs):
                return journal
    return None
