"""Explaining an answer by rules, in the user's names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fca.advisor.solutions.attributes import Condition, SolutionRule, conditions_on, near_the_best
from fca.advisor.solutions.of_calls import rules_of_calls
from fca.advisor.solutions.of_models import ModelRules
from fca.context.context import Context
from fca.context.formats import write_context
from fca.diagram.document import Document
from solver.alternatives.calls import CallPool
from solver.alternatives.listing import Alternatives
from solver.alternatives.mirroring import aligned, mirrored_parts
from solver.calling.rechecking import have_noise
from solver.operations.alternatives import DEFAULT_SECONDS, alternatives, find_alternatives
from solver.problems.holding import hold
from solver.problems.problem import AnyProblem, BlackBox, Problem
from solver.problems.space import Space
from solver.runtime.clock import work_time
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.store.workspace import Workspace

MOST_RULES = 5
# How many of the best solutions count as good.
GOOD_SOLUTIONS = 50
_FEWER_SOLUTIONS = (25, 12)
# The share of the time for finding them; the rest is for proofs.
_SEARCH_SHARE = 0.6
# Calls times variables: of more, an even sample is read.
_MOST_CELLS = 2_000_000
_MOST_ATTRIBUTES = 500
# A real's range is cut into so many cells, within which calls are much the same.
_CELLS = 50
# Values are the same if they agree to so many digits of their usual spread.
_VALUE_DIGITS = 4
# A diagram of more attributes than these is seldom readable.
_ATTRIBUTES_DRAWN = 6


class SolutionRules(NamedTuple):
    rules: Sequence[SolutionRule]
    # What they describe, in sentences.
    summary: str
    # The solutions by their attributes, those of the rules first.
    context: Context

    def save(self, path: AnyPath) -> None:
        write_context(self.context, path)

    def document(self) -> Document:
        """For the lattice viewer, opened on the first attributes."""
        drawn = self.context.attributes[:_ATTRIBUTES_DRAWN]
        return Document(self.context).showing(list(drawn)) if drawn else Document(self.context)


def find_rules(
    problem: AnyProblem,
    result: Result,
    progress: Progress | None = None,
    *,
    time_limit: float = DEFAULT_SECONDS,
) -> SolutionRules:
    """The best few rules that a run's good solutions, or a function's calls, follow.

    Parameters:
        time_limit: CPU seconds for finding solutions and proofs; a function is never called.

    Example:
        >>> print(*find_rules(problem, solve(problem)).rules, sep="\\n")
    """

    def good(seconds: float) -> Alternatives:
        return find_alternatives(problem, result, GOOD_SOLUTIONS, progress, time_limit=seconds)

    return _rules(hold(problem, result.held), result, good, time_limit, progress or Progress())


def solution_rules(
    workspace: Workspace,
    run_id: int,
    progress: Progress | None = None,
    *,
    search: bool = True,
    time_limit: float = DEFAULT_SECONDS,
) -> SolutionRules:
    """The same for a stored run, which keeps the solutions that are found."""

    def good(seconds: float) -> Alternatives:
        return alternatives(workspace, run_id, GOOD_SOLUTIONS, progress, time_limit=seconds)

    problem, result = workspace.runs.problem(run_id), workspace.runs.result(run_id)
    return _rules(problem, result, good, time_limit * search, progress or Progress())


def _rules(
    problem: AnyProblem,
    result: Result,
    good: Callable[[float], Alternatives],
    seconds: float,
    progress: Progress,
) -> SolutionRules:
    if not result.valid:
        return SolutionRules([], "The run found no valid solution.", Context([], [], []))
    if isinstance(problem, BlackBox):
        return _of_calls(problem, result, progress)
    return _of_model(
        problem, good(_SEARCH_SHARE * seconds), (1 - _SEARCH_SHARE) * seconds, progress
    )


def _of_calls(problem: BlackBox, result: Result, progress: Progress) -> SolutionRules:
    pool, space = CallPool(problem, result), problem.space
    points, values = pool.means()
    best = values[0] if len(values) else 0.0
    if "real" in space.types and len(values):
        points, values = _without_repeats(space, points, values)
    step = 1 + points.size // _MOST_CELLS
    has_all = step == 1 and pool.has_all and not (problem.noisy or have_noise(pool.calls))
    points, values = points[::step], values[::step]
    applies = space.applies(points)
    conditions = [
        one
        for at in range(len(space))
        for one in conditions_on(space, at, points[applies[:, at], at])
    ]
    table = _table(conditions, points) & applies[:, [one.variable for one in conditions]]
    nearness = near_the_best(values, problem.sign, best) if conditions else {}
    rules = list(islice(rules_of_calls(conditions, table, nearness, has_all, progress), MOST_RULES))
    called = f"{len(points):,} distinct calls"
    summary = f"No rule about the {called} is beyond chance."
    if rules:
        summary = f"These describe the {called}"
        summary += ", which cover every point." if has_all else ", and may not hold elsewhere."
    return SolutionRules(
        rules, summary, _context(problem, rules, conditions, table, values, nearness)
    )


def _without_repeats(
    space: Space, points: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Calls that polish one point, or move only an idle real, are one piece of evidence.

    Of each such group the middle call stays, since the best of many would be lucky.
    """
    is_real, lower, upper = (
        space.of_type("real"),
        space.scaled(space.lower),
        space.scaled(space.upper),
    )

    def middles(facts: np.ndarray) -> np.ndarray:
        _, groups, sizes = np.unique(facts, axis=0, return_inverse=True, return_counts=True)
        return np.sort(np.argsort(groups, kind="stable")[sizes.cumsum() - 1 - sizes // 2])

    spread = np.median(np.abs(values - np.median(values)))
    kept = middles(
        np.column_stack([points[:, ~is_real], np.round(values / (spread or 1), _VALUE_DIGITS)])
    )
    points, values = points[kept], values[kept]
    cells = (space.scaled(points) - lower) // np.where(is_real, (upper - lower) / _CELLS, np.inf)
    kept = middles(np.where(is_real, cells, points))
    return points[kept], values[kept]


def _of_model(
    problem: Problem, found: Alternatives, seconds: float, progress: Progress
) -> SolutionRules:
    """Under constraints, rules that the many good solutions lack may hold among the best few.

    Plain terms get no such second try, since a few solutions of noise would follow some rule.
    """
    values, is_sure = np.array(found.bests, float), np.array(found.has_all_rivals)
    fitness, end = problem.sign * values, work_time() + seconds
    is_constrained = len(problem.constraints) or problem.clauses.hard.any()
    tried: dict[int, SolutionRules] = {}
    for count in (GOOD_SOLUTIONS, *(_FEWER_SOLUTIONS if is_constrained else ())):
        is_good = fitness >= np.sort(fitness)[-count:][0]
        # Where it is proved that none is missing, every rule is proved too.
        if is_all := bool(2 * (is_good & is_sure).sum() >= is_good.sum()):
            is_good &= is_sure
        if (size := int(is_good.sum())) not in tried:
            share = (end - work_time()) / (
                2 if is_constrained and count != _FEWER_SOLUTIONS[-1] else 1
            )
            tried[size] = _among(
                problem, found.points[is_good], values[is_good], is_all, share, progress
            )
            if tried[size].rules:
                return tried[size]
    return tried[max(tried)]


def _among(
    problem: Problem,
    points: np.ndarray,
    values: np.ndarray,
    is_all: bool,
    seconds: float,
    progress: Progress,
) -> SolutionRules:
    problem, points, sides = _with_sides_settled(problem, points)
    space, varies = problem.space, (points != points[0]).any(axis=0)
    has_choices = space.types != {"real"}
    places = np.flatnonzero(varies & ~space.of_type("real") if has_choices else varies)
    conditions = [one for at in places.tolist() for one in conditions_on(space, at, points[:, at])]
    table, rules = _table(conditions, points), []
    if has_choices and conditions:
        miner = ModelRules(problem, conditions, table, points, values)
        rules = list(islice(miner.rules(is_all, seconds, progress), MOST_RULES))
    worst = problem.sign * (problem.sign * values).min()
    good = f"{len(points):,} solutions found that reach {worst:.10g}"
    summary = f"No rule beyond what one constraint says was seen in the {good}."
    summary = summary if len(points) > 1 else "No rule: only one good solution was found."
    summary += " A longer search may find one." * (not is_all and has_choices)
    if rules:
        highs = ", within HiGHS's tolerances" * ("constraints" in problem.needs)
        proved = f" A proved one holds in every solution that is as good{highs}."
        summary = f"These describe the {good}.{proved * any(r.is_proved for r in rules)}{sides}"
    nearness = near_the_best(values, problem.sign, problem.sign * (problem.sign * values).max())
    return SolutionRules(
        rules, summary, _context(problem, rules, conditions, table, values, nearness)
    )


def _with_sides_settled(problem: Problem, points: np.ndarray) -> tuple[Problem, np.ndarray, str]:
    """Where solutions can be mirrored, a value means something only beside one that is held."""
    if (parts := mirrored_parts(problem)) is None or (parts < 0).all():
        return problem, points, ""
    steadiest = np.argsort((points != points[0]).sum(axis=0), kind="stable")
    numbers, firsts = np.unique(parts[steadiest], return_index=True)
    anchors = steadiest[firsts[numbers >= 0]]
    votes = np.isin(np.arange(problem.size), anchors).astype(float)
    points = np.array([aligned(point, points[0], parts, votes) for point in points])
    held = {problem.names[at]: int(points[0, at]) for at in anchors.tolist()}
    return hold(problem, held), points, " Mirror images are turned to match this answer."


def _table(conditions: Sequence[Condition], points: np.ndarray) -> np.ndarray:
    columns = np.array([one.holds(points) for one in conditions], np.bool_)
    return np.ascontiguousarray(columns.reshape(len(conditions), len(points)).T)


def _context(
    problem: AnyProblem,
    rules: Iterable[SolutionRule],
    conditions: Sequence[Condition],
    table: np.ndarray,
    values: np.ndarray,
    nearness: Mapping[str, np.ndarray],
) -> Context:
    """After the rules' attributes come those that go most with a good value."""
    ranks = np.argsort(np.argsort(problem.sign * values))
    order = np.argsort(-((ranks - ranks.mean()) @ table), kind="stable").tolist()
    columns = {**nearness, **{conditions[at].words: table[:, at] for at in order}}
    named = (name for rule in rules for name in (*rule.premise, rule.conclusion))
    names = list(
        dict.fromkeys(
            [*named, *list(nearness)[:1], *(conditions[at].words for at in order), *nearness]
        )
    )[:_MOST_ATTRIBUTES]
    noun = "call" if problem.counts_calls else "solution"
    objects = [f"#{at}: {value:.6g}" for at, value in enumerate(values.tolist(), 1)]
    crosses = np.array([columns[name] for name in names], np.bool_).T
    return Context(objects, names, crosses, f"{noun.capitalize()}s of {problem.name or 'the run'}")
