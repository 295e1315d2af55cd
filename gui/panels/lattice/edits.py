"""Edits of a cross table. Each gives a new context."""

import csv
import io
from collections.abc import Sequence
from itertools import count, islice

import numpy as np

from fca.context.context import Context, check_size, numbered
from solver.runtime.errors import InputError
from solver.tables.headers import pasted_margins
from solver.tables.numbers import cross_value
from solver.tables.saving import spreadsheet_cell

OBJECTS, ATTRIBUTES = 0, 1
NOUNS = ("object", "attribute")


def names_of(context: Context, axis: int) -> tuple[str, ...]:
    return context.attributes if axis == ATTRIBUTES else context.objects


def with_cells(context: Context, cells: np.ndarray, value: bool) -> Context:
    incidence = np.where(cells, value, context.incidence)
    return Context(context.objects, context.attributes, incidence, context.name)


def with_added(context: Context, axis: int, names: Sequence[str]) -> Context:
    sides = [context.objects, context.attributes]
    sides[axis] += tuple(names)
    check_size(*map(len, sides))
    incidence = np.zeros([len(side) for side in sides], bool)
    incidence[: context.shape[0], : context.shape[1]] = context.incidence
    return Context(sides[0], sides[1], incidence, context.name)


def without(context: Context, axis: int, places: Sequence[int]) -> Context:
    kept = np.ones(context.shape[axis], bool)
    kept[list(places)] = False
    return context.sub(attributes=kept) if axis == ATTRIBUTES else context.sub(objects=kept)


def renamed(context: Context, axis: int, place: int, name: str) -> Context:
    sides = [list(context.objects), list(context.attributes)]
    if name != sides[axis][place] and name in sides[axis]:
        raise InputError(f'There is already an {NOUNS[axis]} "{name}".')
    sides[axis][place] = name
    return Context(sides[0], sides[1], context.incidence, context.name)


def fresh_names(context: Context, axis: int, number: int) -> list[str]:
    taken = set(names_of(context, axis))
    names = (f"{NOUNS[axis]} {place}" for place in count(len(taken) + 1))
    return list(islice((name for name in names if name not in taken), number))


def copied_text(rows: list[list[str]], names: tuple[Sequence[str], Sequence[str]] | None) -> str:
    """Cells for a spreadsheet's clipboard, with the rows' and columns' names if given."""
    if names:
        named = zip(names[0], rows, strict=True)
        rows = [["", *names[1]], *([name, *cells] for name, cells in named)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(spreadsheet_cell, cells) for cells in rows)
    return text.getvalue()


def pasted(context: Context, block: list[list[str]], corner: tuple[int, int]) -> Context | None:
    """The context with a block of cells pasted in, or None if the block is no cross table.

    Rows and columns that come with names go to those names; others start at the `corner` cell.
    The table grows as needed.
    """
    has_header, has_names = pasted_margins(block)
    values = [list(map(cross_value, cells[has_names:])) for cells in block[has_header:]]
    if any(None in cells for cells in values):
        return None
    shape = len(values), len(block[0]) - has_names
    given = (
        [cells[0] for cells in block[has_header:]] if has_names else None,
        block[0][has_names:] if has_header else None,
    )
    places = []
    for axis, names in enumerate(given):
        context, found = _make_room(context, axis, names, corner[axis], shape[axis])
        places.append(found)
    incidence = context.incidence.copy()
    incidence[np.ix_(*places)] = np.array(values, bool).reshape(shape)
    return Context(context.objects, context.attributes, incidence, context.name)


def _make_room(
    context: Context, axis: int, names: list[str] | None, start: int, length: int
) -> tuple[Context, np.ndarray]:
    if names is None:
        missing = max(0, start + length - context.shape[axis])
        grown = with_added(context, axis, fresh_names(context, axis, missing))
        return grown, np.arange(start, start + length)
    spare = iter(fresh_names(context, axis, names.count("")))
    wanted = numbered(name or next(spare) for name in names)
    present = set(names_of(context, axis))
    grown = with_added(context, axis, [name for name in wanted if name not in present])
    place = {name: index for index, name in enumerate(names_of(grown, axis))}
    return grown, np.array([place[name] for name in wanted], int)
