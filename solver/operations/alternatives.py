"""Explaining an answer by others: the next best solutions, and the best with some values held."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solver.alternatives.calls import CallPool
from solver.alternatives.listing import Alternative, Alternatives, Change
from solver.alternatives.pool import Pool
from solver.experience.kind import Findings
from solver.problems.holding import held_words, hold, unheld
from solver.problems.problem import AnyProblem, BlackBox, Problem
from solver.problems.space import Value
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.search.settings import Settings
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
    if not seconds or pool.is_complete:
        return pool.alternatives(), {}
    from solver.alternatives.search import Search

    Search(pool, seconds, progress).run()
    return pool.alternatives(), pool.findings()


class WhatIf(NamedTuple):
    """A run with some values held, beside the answer that it started from."""

    problem: AnyProblem
    result: Result
    answer: Result

    @property
    def price(self) -> float | None:
        """How much worse it is than the answer; None if either is not valid."""
        before, after = self.answer.best, self.result.best
        return None if before is None or after is None else self.problem.sign * (before - after) + 0

    @property
    def changes(self) -> list[Change]:
        result, space = self.result, self.problem.space.whole
        if result.best is None:
            return []
        return Alternative(result.best, result.point, space, self.answer.point).changes

    def __str__(self) -> str:
        result, before, price = self.result, self.answer.best, self.price
        holding = f"Holding {held_words(result.held)}"
        if result.ending.endswith("infeasible"):
            clash = f" These cannot hold together: {', '.join(result.conflict)}."
            return f"{holding} is {result.ending}." + clash * bool(result.conflict)
        if result.best is None:
            return f"{holding}, no valid solution was found."
        if before is None or price is None:
            return f"{holding} gives {result.best:.10g}."
        if f"{before:.10g}" == f"{result.best:.10g}":
            cost = f"costs nothing: it also gives {before:.10g}"
        else:
            share = f" ({100 * abs(price / before):.3g}%)" if before else ""
            verb = "gains" if price < 0 else "costs" if result.claim else "costs at most"
            cost = f"{verb} {abs(price):.6g}{share}: {result.best:.10g} against {before:.10g}"
        count = len(self.changes)
        return f"{holding} {cost}. {count:,} value{'s differ' if count != 1 else ' differs'}."


def what_if_run(
    problem: AnyProblem, answer: Result, values: Mapping[Any, Value]
) -> tuple[AnyProblem, Settings]:
    """The problem with only these values held, and settings that go on from the answer.

    The answer's limits stay; its algorithm may not suit what is left, nor its target be in reach.
    """
    if not values:
        raise InputError("choose a variable to hold, and its value")
    own = answer.settings
    start = problem.space.whole.plain(answer.point)
    settings = Settings(seed=own.seed, gap=own.gap, workers=own.workers, start=start)
    if own.max_calls or (own.time_limit and own.time_limit != settings.time_limit):
        settings = replace(settings, time_limit=own.time_limit, max_calls=own.max_calls)
    return hold(unheld(problem), values), settings


def what_if(
    problem: AnyProblem,
    result: Result,
    values: Mapping[Any, Value],
    progress: Progress | None = None,
    **limits: Any,
) -> WhatIf:
    """Solve again from a result, with `values` held; `limits` replace those of its `Settings`.

    Example:
        >>> print(what_if(problem, solve(problem), {"depot": 1}, time_limit=5))
    """
    from solver.search.run import solve

    held, settings = what_if_run(problem, result, values)
    return WhatIf(held, solve(held, replace(settings, **limits), None, progress), result)
