"""A report's account of what matters, and of how the search went."""

from collections.abc import Iterator

import numpy as np

from solver.inspection.effects import Effects
from solver.inspection.histogram import DistanceHistogram
from solver.inspection.pictures import picture_problem, structure_of
from solver.inspection.record import Record
from solver.inspection.runs import inspect
from solver.problems.explanation import Explanation
from solver.problems.space import value_words
from solver.reports.answer import MOST_ROWS, flip_words
from solver.reports.plots import GREY, ORANGE, Series, bar, graph, plot
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.tables.web import Markup, table, tag

_MOST_CURVES = 6
_MOST_TERMS = 8
_MOST_DRAWN_VARIABLES = 2000
_MOST_DRAWN_LINES = 6000
# A second plot leaves out the worst calls if they squeeze the others into this share of the first.
_SQUEEZED = 0.2


def what_matters(answer: Explanation, record: Record, progress: Progress) -> Iterator[Markup]:
    problem = answer.problem
    if problem.counts_calls:
        found = inspect(record, progress)
        yield tag("p", " ".join(found.notes))
        yield from _effects(answer, found.effects)
        return
    terms = problem.known_terms
    if len(terms.tables.variables) == len(terms.tables) and terms.clauses.hard.all():
        yield from _linear_parts(answer)
    elif structure := structure_of(problem):
        yield tag("p", "Importance is a variable's share of the variance over all solutions.")
        yield from _effects(answer, structure[1])
    if answer.knows_flips and len(free := np.flatnonzero(answer.flip_breaks == 0)):
        cheapest = free[np.argsort(answer.flip_costs[free], kind="stable")[:_MOST_TERMS]].tolist()
        rows = [(flip_words(answer, at), float(answer.flip_costs[at])) for at in cheapest]
        yield tag("h3", "The cheapest single changes that break nothing")
        yield table(["Change", "Costs"], rows)


def _linear_parts(answer: Explanation) -> Iterator[Markup]:
    """Under constraints, variance over all solutions says little; what the answer pays for does."""
    terms = answer.problem.known_terms
    weights = terms.tables.quadratic(terms.size).linear
    parts = weights * answer.solution
    if not (count := np.count_nonzero(parts)):
        return
    yield tag("p", "The largest parts of the answer's value:")
    rows = [
        (terms.names[at], float(answer.solution[at]), float(weights[at]), float(parts[at]))
        for at in np.argsort(-np.abs(parts), kind="stable")[: min(count, MOST_ROWS)].tolist()
    ]
    lines = [(*row, bar(abs(row[-1] / rows[0][-1]))) for row in rows]
    yield table(["Variable", "Value", "Coefficient", "Adds", ""], lines, int(count))


def _effects(answer: Explanation, effects: Effects) -> Iterator[Markup]:
    space = answer.problem.space
    shares = effects.importance[: len(space)]
    order = np.argsort(-shares.round(9), kind="stable")[: np.count_nonzero(shares)].tolist()
    rows = [
        (
            space.names[at],
            round(100 * shares[at].item(), 1),
            bar(shares[at] / shares.max()),
            effects.words(at),
        )
        for at in order[:MOST_ROWS]
    ]
    yield table(["Variable", "Importance, %", "", "Effect"], rows, len(order))
    for at in [one for one in order if one in effects.curves][:_MOST_CURVES]:
        values, changes = effects.curves[at]
        labels, series = list(map(value_words, values)), Series("", np.arange(len(values)), changes)
        if space[at].type in ("bit", "choice"):
            series = series._replace(style="bars")
        elif space[at].log:
            labels, series = [f"{value:.2g}" for value in values], series._replace(style="line")
        else:
            labels, series = [], series._replace(x=np.array(values, float), style="line")
        yield plot(f"Effect of {space.names[at]}", [series], "", labels, (290, 190))
    if terms := effects.terms:
        rows_of_terms = [
            (term.words, float(f"{term.weight:.4g}"), round(100 * float(term.share), 1))
            for term in terms[:_MOST_TERMS]
        ]
        yield table(["Interaction", "Weight", "Share, %"], rows_of_terms)


def drawing(answer: Explanation, progress: Progress) -> Iterator[Markup]:
    """Where variables have only numbers, their graph says more than a list."""
    problem = answer.problem
    if answer.knows_flips and not answer.names.given and problem.size <= _MOST_DRAWN_VARIABLES:
        picture = picture_problem(problem, progress)
        ends = np.column_stack(picture.interactions.pairs)
        if picture.places is not None and len(ends) <= _MOST_DRAWN_LINES and not picture.is_blob:
            yield graph("Interactions; blue is 1", picture.places, ends, answer.solution == 1)


def search(result: Result, record: Record) -> Iterator[Markup]:
    problem, trace = record.problem, result.trace
    if record.calls:
        values = np.array([call.outcome.value for call in record.calls], float)
        yield from _calls(np.where(np.isfinite(values), values, np.nan), problem.sign)
    else:
        seconds = trace["cpu_seconds"]
        lines = [Series("best", seconds, trace["best"])]
        lines.append(Series("bound", seconds, trace["bound"], ORANGE))
        yield plot("The best value", lines if result.valid else [], "CPU seconds")
        if not result.valid:
            broken = Series("", seconds, trace["violations"].astype(float), ORANGE)
            yield plot("Broken constraints", [broken], "CPU seconds")
    structure = result.splits and not problem.counts_calls and structure_of(problem)
    if (
        result.splits
        and structure
        and (found := DistanceHistogram.of(result.splits, structure[0].distances))
    ):
        shares = Series("", np.arange(len(found.labels)), 100 * found.shares(), style="bars")
        yield plot("hBOA's splits, in %", [shares], "Distance in the graph", found.labels)


def _calls(values: np.ndarray, sign: int) -> Iterator[Markup]:
    fitness, numbers = sign * values, np.arange(1, len(values) + 1)
    if np.isnan(fitness).all():
        return
    worst, poor, top = np.nanquantile(fitness, [0, 0.25, 1])
    floors = {"Every call": worst}
    if 0 < top - poor < _SQUEEZED * (top - worst):
        floors["Without the worst quarter"] = poor
    for title, floor in floors.items():
        calls, best = (
            np.where(one >= floor, sign * one, np.nan)
            for one in (fitness, np.fmax.accumulate(fitness))
        )
        lines = [Series("call", numbers, calls, GREY, "dots"), Series("best", numbers, best)]
        yield plot(title, lines, "Calls")
