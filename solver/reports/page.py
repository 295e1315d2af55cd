"""The report: a run's answer with all that explains it, as one web page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Protocol

from solver.alternatives.listing import Alternatives
from solver.inspection.record import Record
from solver.operations.alternatives import DEFAULT_COUNT, DEFAULT_SECONDS, find_alternatives
from solver.operations.alternatives import alternatives as stored_alternatives
from solver.operations.verdicts import claim_words
from solver.problems.explanation import Explanation
from solver.problems.grid import grids
from solver.problems.holding import held_words
from solver.problems.problem import AnyProblem
from solver.reports import answer as answers
from solver.reports import findings
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.runtime.saving import save_text
from solver.search.algorithms import method_name
from solver.search.result import Result
from solver.store.workspace import Workspace
from solver.tables.web import Markup, bullets, figure_words, page, table, tag

_MOST_ALTERNATIVES = 100
_MOST_NOTES = 30


class Rules(Protocol):
    """As `fca.solution_rules` finds them; the solver does not import concept analysis."""

    @property
    def rules(self) -> Sequence[object]: ...

    @property
    def summary(self) -> str: ...


def save_report(
    path: AnyPath,
    problem: AnyProblem,
    result: Result,
    progress: Progress | None = None,
    *,
    find_rules: Callable[..., Rules] | None = None,
    count: int = DEFAULT_COUNT,
    time_limit: float = DEFAULT_SECONDS,
) -> None:
    """Save a result as one HTML page that needs no other file.

    Parameters:
        find_rules: give `fca.find_rules` for a section of rules.
        count: how many alternatives to list.
        time_limit: CPU seconds for finding rules and alternatives; a function is never called.

    Example:
        >>> save_report("plan.html", problem, solve(problem), find_rules=fca.find_rules)
    """
    _check(path, count)
    seconds = time_limit / (2 if find_rules else 1)
    rules = find_rules(problem, result, progress, time_limit=seconds) if find_rules else None
    alternatives = find_alternatives(problem, result, count, progress, time_limit=seconds)
    calls = result.calls.made if result.calls else ()
    record = Record(problem, result.settings, result.findings, result.splits, calls)
    _save(path, record, result, alternatives, rules, "", progress or Progress())


def report_run(
    path: AnyPath,
    workspace: Workspace,
    run_id: int,
    progress: Progress | None = None,
    *,
    find_rules: Callable[..., Rules] | None = None,
    count: int = DEFAULT_COUNT,
    time_limit: float = DEFAULT_SECONDS,
) -> None:
    """The same for a stored run, which keeps what is found. Give it `fca.solution_rules`."""
    _check(path, count)
    seconds = time_limit / (2 if find_rules else 1)
    progress, row = progress or Progress(), workspace.runs.row(run_id)
    result = workspace.runs.result(run_id)
    rules = find_rules(workspace, run_id, progress, time_limit=seconds) if find_rules else None
    found = stored_alternatives(workspace, run_id, count, progress, time_limit=seconds)
    origin = f"Run {run_id} of {datetime.fromtimestamp(row.created):%Y-%m-%d %H:%M}. "
    origin += f"With the bias “{row.bias}”. " * bool(row.bias)
    _save(path, Record.stored(workspace, run_id), result, found, rules, origin, progress)


def _check(path: AnyPath, count: int) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError("a report's name must end in .html", path)
    if not 1 <= count <= _MOST_ALTERNATIVES:
        raise InputError(f"a report lists from 1 to {_MOST_ALTERNATIVES} alternatives")


def _save(
    path: AnyPath,
    record: Record,
    result: Result,
    found: Alternatives,
    rules: Rules | None,
    origin: str,
    progress: Progress,
) -> None:
    problem = record.problem
    answer = Explanation(problem, result.solution)
    # The last attempt at a model that has no solution is no answer to anything.
    is_attempt = not result.valid and not result.ending.endswith("infeasible")
    has_values = result.valid or is_attempt
    has_grids = has_values and result.has_names
    tables = [grid.table() for grid in grids(result.values)] if has_grids else []
    shown = chain(answers.values(answer, result, tables, found), findings.drawing(answer, progress))
    sections: dict[str, Iterable[Markup]] = {
        "The conflict": answers.conflict(answer, result),
        "The closest attempt" if is_attempt else "The answer": shown if has_values else (),
        "What binds": answers.binding(answer, result) if has_values else (),
        "What matters": findings.what_matters(answer, record, progress) if result.valid else (),
        "Alternatives": answers.alternatives(found),
        "Rules": [tag("p", rules.summary), bullets(rules.rules, _MOST_NOTES)]
        if rules and result.valid
        else (),
        "The search": [*findings.search(result, record), _methods(result), _notes(result)],
    }
    parts = [tag("p", origin, _facts(problem, result), kind="muted"), *_headline(problem, result)]
    for heading, content in sections.items():
        progress.report(f"Writing the report: {heading.lower()}")
        if own := list(filter(None, content)):
            parts += [tag("h2", heading), *own]
    save_text(path, page(problem.name or "Report", parts))


def _facts(problem: AnyProblem, result: Result) -> str:
    cost = (
        f"{result.evaluations:,} calls"
        if problem.counts_calls
        else f"{result.cpu_seconds:.3g} CPU seconds"
    )
    method = method_name(result.settings.algorithm)
    return f"{len(problem.space.whole):,} variables. {method}, seed {result.settings.seed}, {cost}."


def _headline(problem: AnyProblem, result: Result) -> Iterator[Markup]:
    figures: dict[str, object] = {}
    if result.valid:
        figures[f"{'Highest' if problem.sign > 0 else 'Lowest'} value found"] = result.best
    else:
        is_settled = result.ending.endswith("infeasible")
        figures["Outcome"] = result.ending.capitalize() if is_settled else "No valid solution found"
    if result.bound is not None:
        figures["Bound"] = result.bound
    if result.gap is not None:
        figures["Gap"] = f"{100 * result.gap:.3g}%"
    pairs = (
        tag("div", tag("dt", key), tag("dd", figure_words(one))) for key, one in figures.items()
    )
    yield tag("dl", *pairs)
    yield tag(
        "p", _verdict(result), kind="good" if result.optimal else "" if result.valid else "bad"
    )
    if problem.held:
        yield tag("p", f"These values were held: {held_words(problem.held)}.")


def _verdict(result: Result) -> str:
    if result.ending == "infeasible":
        return f"Proved: {result.cause or 'no solution is valid'}."
    if result.ending == "likely infeasible":
        return "HiGHS finds no valid solution, but no exact method has confirmed that."
    ending = f"The run ended for this reason: {result.ending}."
    if not result.valid:
        return f"One may still exist. {ending}"
    if words := claim_words(result):
        return f"{words[0].upper()}{words[1:]}."
    limit = "" if result.bound is None else ", but none beyond the bound"
    return f"It is not proved optimal: a better solution may exist{limit}. {ending}"


def _methods(result: Result) -> Markup:
    total = sum(one.work for one in result.methods) or 1
    rows = [
        (
            method_name(one.method),
            round(100 * one.work / total),
            float(f"{one.gain:.6g}"),
            one.improvements,
        )
        for one in sorted(result.methods, key=lambda one: -one.work)
    ]
    return table(["Method", "Work, %", "Gain", "New bests"], rows)


def _notes(result: Result) -> Markup:
    failed = [f"Calls that failed: {result.failures:,}."] * bool(result.failures)
    return bullets([*result.notes, *failed, *result.stages], _MOST_NOTES)
