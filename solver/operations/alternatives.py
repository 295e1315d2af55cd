"""Explaining an answer by others: the next best solutions."""

from dataclasses import replace
from typing import Any

import numpy as np

from solver.alternatives.calls import CallPool
from solver.alternatives.listing import Alternative, Alternatives
from solver.alternatives.pool import KIND, Pool
from solver.experience.kind import Findings
from solver.problems.holding import hold
from solver.problems.problem import AnyProblem, BlackBox, Problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.store.workspace import Workspace

DEFAULT_COUNT = 10
MAX_COUNT = 1000
# CPU seconds for a search; most end long before.
DEFAULT_SECONDS = 10.0


def find_alternatives(
    problem: AnyProblem,
    result: Result,
    count: int = DEFAULT_COUNT,
    progress: Progress | None = None,
    *,
    time_limit: float = DEFAULT_SECONDS,
    max_calls: int = 0,
) -> Alternatives:
    """The `count` best distinct solutions that can be found, the result's own first.

    Parameters:
        time_limit: CPU seconds for a search of a stated problem; 0 lists only what the run kept.
        max_calls: how often a function may be called; by default its earlier calls must do.

    Example:
        >>> for one in find_alternatives(problem, solve(problem), 5):
        ...     print(one.best, one.change_words())
    """
    problem = hold(problem, result.held)
    return _found(problem, result, count, progress or Progress(), time_limit, max_calls)[0]


def alternatives(
    workspace: Workspace,
    run_id: int,
    count: int = DEFAULT_COUNT,
    progress: Progress | None = None,
    *,
    search: bool = True,
    time_limit: float = DEFAULT_SECONDS,
    max_calls: int = 0,
    function: Any = None,
) -> Alternatives:
    """The same for a stored run, which keeps what is found. More calls need its `function`."""
    problem, result = workspace.runs.problem(run_id), workspace.runs.result(run_id)
    if max_calls and isinstance(problem, BlackBox):
        if function is None:
            raise InputError("a workspace stores no function, so more calls need it named again")
        problem = replace(problem, function=function)
    limits = time_limit * search, max_calls * search
    found, findings = _found(problem, result, count, progress or Progress(), *limits)
    if findings:
        workspace.runs.add_findings(run_id, findings)
    return found


def as_result(problem: AnyProblem, result: Result, alternative: Alternative) -> Result:
    """For showing and saving it as the run's own solution is, but without that one's claims."""
    return replace(
        result,
        solution=problem.completed(alternative.point),
        best=alternative.best,
        optimal=False,
        claim="",
        ending="converged",
    )


def _found(
    problem: AnyProblem, result: Result, count: int, progress: Progress, seconds: float, calls: int
) -> tuple[Alternatives, Findings]:
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"the number of alternatives must be from 1 to {MAX_COUNT:,}")
    if not (0 <= seconds < np.inf and calls >= 0):
        raise InputError("the time limit and the number of calls must be finite, and at least 0")
    if calls and not problem.counts_calls:
        raise InputError("a number of calls is for a Python function", problem.name)
    if not result.valid:
        return Alternatives(problem, np.zeros((0, len(problem.space.whole))), []), {}
    if not isinstance(problem, Problem):
        called = CallPool(problem, result)
        if calls:
            called.call_more(calls, progress)
        return called.alternatives(count), called.findings() if calls else {}
    pool = Pool(problem, result, count)
    if not seconds or (pool.is_complete and KIND in result.findings):
        return pool.alternatives(), {}
    from solver.alternatives.search import Search

    Search(pool, seconds, progress).run()
    return pool.alternatives(), pool.findings()
