"""A report's account of the answer: its values, and the constraints that bind it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from solver.alternatives.listing import Alternatives, Change, some
from solver.problems.explanation import Explanation, allowed_words
from solver.problems.grid import GridTable, cell_words
from solver.problems.problem import BlackBox
from solver.problems.region import Region
from solver.search.result import Result
from solver.tables.web import Markup, bullets, table, tag

# What keeps a report on a huge model readable, and under a megabyte.
MOST_ROWS = 15
_MOST_GRIDS = 6
_MOST_GRID_ROWS = 120
_MOST_GRID_COLUMNS = 40
_MOST_VALUES = 120
_MOST_NAMES = 300
_MOST_TERMS = 8
_COLOURS = 7
# Where a constraint's name goes on to its indices.
_INDICES = re.compile(r"[\d\[(#]")
# A function's real values are only ever near a bound: this near, as a share of its size.
_NEAR = 1e-6


def values(
    answer: Explanation, result: Result, tables: Sequence[GridTable], found: Alternatives
) -> Iterator[Markup]:
    by_name, space = result.values, answer.problem.space.whole
    is_open = (
        found.varies[space.applies(result.point)] if len(found) else np.zeros(len(by_name), bool)
    )
    drawn: set[int] = set()
    for laid_out in tables[:_MOST_GRIDS]:
        yield tag("figure", tag("figcaption", laid_out.grid.name), *_grid(laid_out, is_open))
        if len(laid_out.rows) <= _MOST_GRID_ROWS and len(laid_out.columns) <= _MOST_GRID_COLUMNS:
            drawn.update(laid_out.grid.variables.tolist())
    if is_open[list(drawn)].any():
        yield tag("p", "A framed cell differs in some alternative.", kind="muted")
    rest = [pair for at, pair in enumerate(by_name.items()) if at not in drawn]
    if len(rest) < len(by_name) and rest:
        yield tag("h3", "Other variables")
    if answer.problem.counts_calls and not space.is_binary:
        rows = [
            (name, value, space[space.names.positions[str(name)]].range_words(value))
            for name, value in rest[:_MOST_VALUES]
        ]
        yield table(["Variable", "Value", "Range"], rows, len(rest))
    elif rest:
        chosen = [pair for pair in rest if pair[1]]
        how = "1" if space.is_binary else "not 0"
        yield tag("p", f"Of {len(rest):,} variables, {len(chosen):,} {_are(len(chosen))} {how}.")
        if not space.is_binary:
            yield table(["Variable", "Value"], chosen[:_MOST_VALUES], len(chosen))
        elif chosen:
            yield tag("p", some([name for name, _ in chosen], _MOST_NAMES))


def _grid(laid_out: GridTable, is_open: np.ndarray) -> Iterator[Markup]:
    if not any(laid_out.grid.values):
        yield tag("p", f"All {len(laid_out.grid.values):,} are 0.")
        return
    header, *rows = laid_out.cells(_MOST_GRID_ROWS, _MOST_GRID_COLUMNS)
    lines = []
    for row, (label, *cells) in enumerate(rows):
        line = [tag("th", label)]
        for column, cell in enumerate(cells):
            shade, varies = laid_out.shade(row, column), is_open[laid_out.variables(row, column)]
            kind = (
                "zero" if shade is None else f"c{shade % _COLOURS}"
            ) + " open" * varies.any().item()
            line.append(tag("td", cell_words(cell), kind=kind))
        lines.append(tag("tr", *line))
    head = tag("thead", tag("tr", *(tag("th", label) for label in ["", *header[1:]])))
    yield tag("div", tag("table", head, *lines, kind="grid"), kind="wide")
    shape = len(laid_out.rows), len(laid_out.columns)
    if shape != (len(rows), len(header) - 1):
        yield tag(
            "p", f"The first part of {shape[0]:,} rows and {shape[1]:,} columns.", kind="muted"
        )


def alternatives(found: Alternatives) -> Iterator[Markup]:
    if not len(found):
        return
    yield tag("p", found.summary)
    if len(found) == 1:
        return
    rows = [
        (number, other.best, other.change_words(_MOST_TERMS) or "the answer")
        for number, other in enumerate(found, 1)
    ]
    yield table(["#", "Value", "What differs"], rows)
    if choices := found.choices:
        yield tag("h3", "Where there is a choice")
        yield bullets(choices, _MOST_TERMS)


def conflict(answer: Explanation, result: Result) -> Iterator[Markup]:
    if not result.conflict:
        return
    named, rows = set(result.conflict), {}
    for row in range(len(answer.rows)):
        if (name := answer.row_name(row)) in named:
            rows[name] = row
    yield tag(
        "p", f"These {len(result.conflict):,} cannot hold together; one of them must give way."
    )
    listed = [
        (name, _spelled_out(answer, rows[name]) if name in rows else "")
        for name in result.conflict[:_MOST_VALUES]
    ]
    yield table(["Constraint", "It says"], listed, len(result.conflict))


def binding(answer: Explanation, result: Result) -> Iterator[Markup]:
    if isinstance(answer.problem, BlackBox):
        yield from _binding_a_function(answer.problem, result)
        return
    slacks, rows = answer.slacks, answer.rows
    if not len(slacks):
        return
    is_equation = rows.lower == rows.upper
    broken, tight = np.flatnonzero(slacks < 0), np.flatnonzero((slacks == 0) & ~is_equation)
    counts = {
        "broken": len(broken),
        "tight": len(tight),
        "with room": (slacks > 0).sum(),
        "met as equations, which never have room": ((slacks == 0) & is_equation).sum(),
    }
    states = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    yield tag("p", f"Constraints: {states}.")
    if len(broken):
        yield _constraints(answer, "Broken", broken)
        return
    if len(slacks) <= MOST_ROWS:
        yield _constraints(answer, "Constraint", np.argsort(slacks > 0, kind="stable"))
    elif len(tight) <= MOST_ROWS:
        yield _constraints(answer, "Tight", tight)
    else:
        yield _by_family(answer, np.flatnonzero(~is_equation))
    if answer.knows_flips:
        yield from _blocked_gains(answer)


def _constraints(answer: Explanation, title: str, rows: np.ndarray) -> Markup:
    listed = []
    for row in rows[:MOST_ROWS].tolist():
        total, *bounds = answer.row_figures(row)
        room = float(answer.slacks[row])
        listed.append((answer.row_name(row), float(total), allowed_words(*bounds), room))
    return table([title, "Sum", "Must be", "Room"], listed, len(rows))


def _by_family(answer: Explanation, rows: np.ndarray) -> Markup:
    """Constraints whose names begin alike, those with the largest share of tight ones first."""
    families: dict[str, list[int]] = defaultdict(list)
    stated = len(answer.problem.known_terms.constraints)
    for row in rows.tolist():
        name = answer.row_name(row) if row < stated else "clauses"
        stem = _INDICES.split(name)[0].strip("_ ")
        families[stem.partition("_")[0] or "others"].append(row)
    listed = []
    for stem, own in families.items():
        if tight := [row for row in own if answer.slacks[row] == 0]:
            names = ", ".join(map(answer.row_name, tight[:3]))
            listed.append((stem, len(tight), len(own), names))
    listed.sort(key=lambda line: -line[1] / line[2])
    return table(["Constraints", "Tight", "Of", "Such as"], listed[:MOST_ROWS], len(listed))


def _blocked_gains(answer: Explanation) -> Iterator[Markup]:
    blocked = np.flatnonzero((answer.flip_costs < 0) & (answer.flip_breaks > 0))
    order = np.lexsort((answer.flip_breaks[blocked], answer.flip_costs[blocked]))
    listed = []
    for at in blocked[order[:_MOST_TERMS]].tolist():
        names = some(list(map(answer.row_name, answer.flip(at).breaks.tolist())), 3)
        listed.append((flip_words(answer, at), float(-answer.flip_costs[at]), names))
    if listed:
        yield tag("h3", "Single changes that would pay, but are not allowed")
        yield table(["Change", "Would gain", "But breaks"], listed, len(blocked))


def _binding_a_function(problem: BlackBox, result: Result) -> Iterator[Markup]:
    space, listed = problem.space.whole, []
    for text in problem.constraints:
        region = Region(space, [text])
        sums = region.matrix @ result.point
        room = float(np.minimum(sums - region.lower, region.upper - sums).min())
        listed.append((text, 0.0 if abs(room) <= _NEAR * np.abs(sums).max() else room))
    yield table(["Constraint", "Room"], listed[:_MOST_VALUES], len(listed))
    near = _NEAR * (space.upper - space.lower)
    is_at_bound = np.minimum(result.point - space.lower, space.upper - result.point) <= near
    is_at_bound &= space.of_type("integer", "real") & space.applies(result.point)
    names = [space.names[at] for at in np.flatnonzero(is_at_bound).tolist()]
    if names := [name for name in names if name not in problem.held]:
        yield tag("p", f"At a bound, so a wider range might do better: {', '.join(names)}.")


def _spelled_out(answer: Explanation, row: int) -> str:
    rows, names = answer.rows, answer.problem.known_terms.names
    entries = range(rows.starts[row], rows.starts[row + 1])
    terms = ""
    for at in entries[:_MOST_TERMS]:
        weight = float(rows.coefficients[at])
        factor = f"{abs(weight):.10g} " * (abs(weight) != 1)
        terms += f" {'−' if weight < 0 else '+'} {factor}{names[rows.variables[at]]}"
    terms += f" + {len(entries) - _MOST_TERMS:,} more" * (len(entries) > _MOST_TERMS)
    return f"{terms.removeprefix(' + ') or 0} {allowed_words(rows.lower[row], rows.upper[row])}"


def flip_words(answer: Explanation, at: int) -> str:
    return str(Change(answer.names[at], int(answer.values[at]), 1 - int(answer.values[at])))


def _are(count: int) -> str:
    return "is" if count == 1 else "are"
