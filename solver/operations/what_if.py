"""Solving again from an answer with some values held, and what that costs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from solver.alternatives.listing import Alternative, Change, cell_tables
from solver.alternatives.mirroring import aligned, mirrored_parts
from solver.calling.rechecking import have_noise
from solver.operations.answers import StoredAnswer, last_answer
from solver.problems.holding import held_words, hold, unheld
from solver.problems.problem import AnyProblem, Problem
from solver.problems.space import Value
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.runtime.saving import to_json
from solver.search.result import Result
from solver.search.settings import Settings
from solver.store.workspace import Workspace

# A conflict of more constraints is cut short in a sentence.
_CONFLICT_NAMED = 20


@dataclass(frozen=True, eq=False)
class WhatIf:
    """A run with some values held, beside an answer without the holds, if there is one."""

    problem: AnyProblem
    result: Result
    answer: StoredAnswer | None
    # The function has been edited since that answer, whose value therefore says nothing.
    is_outdated: bool = False

    @classmethod
    def of_run(
        cls,
        workspace: Workspace,
        run_id: int | None,
        problem: AnyProblem,
        result: Result,
        answer: StoredAnswer | None,
    ) -> "WhatIf":
        earlier = answer and answer.run_id
        is_outdated = earlier and run_id and workspace.calls.differ_in_code(earlier, run_id)
        return cls(problem, result, answer, bool(is_outdated))

    @property
    def price(self) -> float | None:
        """How much worse it is than the answer; None unless both are valid."""
        before, after = self.answer.best if self.answer else None, self.result.best
        if self.is_outdated:
            return None
        return None if before is None or after is None else self.problem.sign * (before - after) + 0

    @cached_property
    def _mirrored(self) -> np.ndarray | None:
        problem = self.answer and self.answer.problem
        return mirrored_parts(problem) if isinstance(problem, Problem) else None

    @cached_property
    def alternative(self) -> Alternative | None:
        result, space = self.result, self.problem.space.whole
        if result.best is None or not self.answer:
            return None
        before = self.answer.problem.space.whole_point(self.answer.solution)
        if self._mirrored is not None:
            before = aligned(before, result.point, self._mirrored, np.ones(len(before)))
        tables = partial(cell_tables, space, before)
        return Alternative(result.best, result.point, space, before, tables)

    @property
    def changes(self) -> list[Change]:
        return self.alternative.changes if self.alternative else []

    def __str__(self) -> str:
        result, answer, price = self.result, self.answer, self.price
        holding = f"Holding {held_words(result.held)}"
        if result.ending.endswith("infeasible"):
            names = [
                *result.conflict[:_CONFLICT_NAMED],
                *["…"] * bool(result.conflict[_CONFLICT_NAMED:]),
            ]
            clash = f" These cannot hold together: {', '.join(names)}." * bool(names)
            return f"{holding} is {result.ending}.{clash}"
        if result.best is None:
            return f"{holding}, no valid solution was found."
        if not answer or answer.best is None or price is None:
            why = " The function has changed: for a price, first solve it again without holds."
            return f"{holding} gives {result.best:.10g}.{why * self.is_outdated}"
        before = f"{answer.best:.10g}" + f" in run {answer.run_id}" * bool(answer.run_id)
        if f"{answer.best:.10g}" == f"{result.best:.10g}":
            cost = "costs nothing"
        else:
            verb = "gains" if price < 0 else "costs" if result.claim else "costs, as far as found,"
            share = f" ({100 * abs(price / answer.best):.3g}%)" if answer.best else ""
            cost = f"{verb} {abs(price):.6g}{share}"
        differ = (
            f"{len(self.changes):,} value{'s differ' if len(self.changes) != 1 else ' differs'}"
        )
        differ += ", mirror images aside" * (self._mirrored is not None)
        if result.calls and have_noise(result.calls.made):
            differ += ". The function is noisy, so a small price or gain may be luck"
        return f"{holding} {cost}: {result.best:.10g} against {before}. {differ}."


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
    answer = StoredAnswer(None, problem, result.solution, result.best)
    return WhatIf(held, solve(held, replace(settings, **limits), None, progress), answer)


def what_if_run(
    problem: AnyProblem, answer: Result, values: Mapping[Any, Value]
) -> tuple[AnyProblem, Settings]:
    """The problem with only these values held, and settings that go on from the answer.

    The answer's limits stay; its algorithm may not suit what is left, nor its target be in reach.
    """
    if not values:
        raise InputError("choose a variable to hold, and its value")
    own, start = answer.settings, (answer.space or problem.space).plain(answer.solution)
    settings = Settings(seed=own.seed, gap=own.gap, workers=own.workers, start=start)
    # A stored default is an ordinary number, and a run without any limit may have had a target.
    if own.max_calls or (own.time_limit and own.time_limit != settings.time_limit):
        settings = replace(settings, time_limit=own.time_limit, max_calls=own.max_calls)
    return hold(unheld(problem), values), settings


def answer_without_holds(
    workspace: Workspace, problem: AnyProblem, before: int | None = None
) -> StoredAnswer | None:
    """The last answer to the problem that a held one was made from, unless that has changed."""
    answer = last_answer(workspace, problem := unheld(problem), before)
    return answer if answer and is_answer_to(answer, problem) else None


def is_answer_to(answer: StoredAnswer, problem: AnyProblem) -> bool:
    earlier, space = answer.problem, problem.space
    is_alike = (earlier.name, earlier.sense, earlier.size) == (
        problem.name,
        problem.sense,
        problem.size,
    )
    if not is_alike or list(earlier.space.names) != list(space.names):
        return False
    if problem.counts_calls:
        stated = (to_json([one.space.to_json(), one.constraints]) for one in (earlier, problem))
        return len(set(stated)) == 1
    is_valid = not problem.violations(answer.solution)
    return answer.best is None or (is_valid and problem.evaluate(answer.solution) == answer.best)


def with_all_variables(problem: AnyProblem, result: Result) -> tuple[AnyProblem, Result]:
    """For showing. A held function's own space, and its solutions, lack the held variables."""
    if not (problem.held and problem.counts_calls):
        return problem, result
    whole = replace(unheld(problem), name=problem.name)
    return whole, replace(result, solution=result.point, space=whole.space)
