"""A ledger whose calls are stored as they return, and that goes on from those of earlier runs."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple

from solver.calling.callers import Call, FileFunction, caller_for
from solver.calling.identity import digest_of
from solver.calling.ledger import Ledger
from solver.calling.rechecking import have_noise, recheck
from solver.problems.problem import AnyProblem, BlackBox
from solver.runtime.progress import Cancelled, Progress
from solver.runtime.saving import to_json
from solver.search.settings import Settings
from solver.store.calls import Journal
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

# Which earlier search of the same function to go on with: one that was stopped or killed, with
# this "seed" or "any seed"; the "latest", even if it ended; or "none". To "repeat" is to make the
# run that the seed decides, without paying for the calls that the same search has made before.
Resume = Literal["seed", "any seed", "latest", "repeat", "none"]

# The same code may be run on the data of one folder, then of another, and then of the first again.
_MOST_JOURNALS_CHECKED = 2


class Opened(NamedTuple):
    ledger: Ledger
    journal_id: int
    # The problem with its function's identity, and the settings with the seed of the search.
    problem: BlackBox
    settings: Settings


@contextmanager
def stored_ledger(
    workspace: Workspace,
    problem: BlackBox,
    settings: Settings,
    resume: Resume,
    progress: Progress,
    purpose: str = "",
) -> Iterator[Opened]:
    """No stored call is used until the function has given a few of them again.

    A `purpose` stands for the algorithm, where the calls are not those of a search.
    """
    progress.report(f"Starting {problem.name or 'the function'}")
    with caller_for(problem.function, settings.workers, progress.should_stop) as caller:
        if isinstance(problem.function, FileFunction):
            problem = replace(problem, identity=caller.identity)
        calls, ledger = workspace.calls, Ledger(caller, problem, settings.max_calls)
        facts, checks = _facts(problem, settings, purpose or settings.algorithm), list[Call]()
        candidates = _candidates(workspace, caller.identity, facts, resume)
        for journal in islice(candidates, _MOST_JOURNALS_CHECKED):
            stored = calls.to_resume(journal.id)
            is_noisy = problem.noisy or have_noise(stored)
            # To repeat a noisy search would only take the same luck again; a stopped one goes on.
            is_repeat = resume == "repeat" and (journal.finished or problem.noisy)
            if is_noisy and is_repeat:
                continue
            progress.report("Checking stored calls")
            found = recheck(caller, problem, stored, ledger.budget, progress.should_stop)
            ledger.notes = [note for note in (found.change, found.noise * (not is_noisy)) if note]
            ledger.noisy = problem.noisy or (bool(found.noise) and not is_noisy)
            if not found.change and not (found.noise and is_repeat):
                ledger.resume(stored, are_spare=resume == "repeat" and not ledger.noisy)
                journal_id, facts, checks = journal.id, facts | journal.facts, []
                break
            checks += found.calls
            if len(checks) > ledger.budget / 4:
                candidates.close()
        else:
            journal_id = calls.begin(caller.identity)
        earlier = facts.get("budgets", [])
        ledger.earlier_budgets = [each for each in earlier if each < ledger.budget]
        if max(earlier, default=0) < ledger.budget < math.inf:
            facts["budgets"] = [*earlier, ledger.budget]
        calls.open(journal_id, facts)
        ledger.on_call = partial(calls.add, journal_id)
        # What a change cost to find is part of this run's budget.
        for call in checks:
            ledger.add(call)
        yield Opened(ledger, journal_id, problem, replace(settings, seed=facts["seed"]))


def replaying_ledger(
    workspace: Workspace, run_id: int, problem: AnyProblem, settings: Settings
) -> Ledger:
    """It answers from a stored run's calls, and ends a replay that asks for any other."""
    ledger = Ledger(caller_for(_never_called), problem, settings.max_calls)
    ledger.resume(workspace.calls.of_run(run_id), are_spare=True)
    ledger.earlier_budgets = [b for b in workspace.calls.budgets(run_id) if b < ledger.budget]
    return ledger


def _never_called(_argument: Any) -> float:
    raise Cancelled


def _facts(problem: BlackBox, settings: Settings, algorithm: str) -> dict[str, Any]:
    space = problem.space.whole
    if space.by_name:
        variables = digest_of(to_json(space.to_json()))
    elif space.is_binary:
        variables = digest_of(str(len(space)), *(space.names if space.names.given else ()))
    else:
        variables = box_digest(space.lower.tolist(), space.upper.tolist())
    if problem.held:
        variables = digest_of(variables, to_json(dict(problem.held)))
    return {
        "variables": digest_of(variables, *problem.constraints) if problem.region else variables,
        "sense": problem.sense,
        "noisy": problem.noisy,
        "algorithm": algorithm,
        "seed": int(settings.seed),
    }


def box_digest(lower: list[float], upper: list[float]) -> str:
    return digest_of(to_json([lower, upper]))


def _candidates(
    workspace: Workspace, identity: str, facts: dict[str, Any], resume: Resume
) -> Generator[Journal, None, None]:
    if resume == "none":
        return
    same = ["variables", "noisy"]
    if resume != "latest":
        same += ["sense", "algorithm"] + ["seed"] * (resume != "any seed")
    workspace.runs.mark_abandoned()
    journals = workspace.calls.journals(identity)
    # A killed search that version 3 stored does not say which method for reals it was.
    for journal in sorted(journals, key=lambda one: "algorithm" not in one.facts):
        if all(journal.facts.get(key, facts[key]) == facts[key] for key in same):
            ids = workspace.calls.run_ids(journal.id)
            runs = workspace.runs.find(RunFilter(ids=ids))
            if any(run.status == "running" for run in runs) or (ids and not runs):
                continue
            if resume == "repeat" or (runs and (resume == "latest" or not journal.finished)):
                yield journal
            elif runs and resume == "seed":
                return
