"""Pasting cells into a cross table."""

import numpy as np

from fca.context.context import Context, numbered
from gui.panels.lattice.table_editor import fresh_names
from solver.tables.headers import pasted_margins
from solver.tables.numbers import cross_value

NOUNS = ("object", "attribute")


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
    present, count = set(context.names(axis)), context.shape[axis]
    spare = fresh_names(NOUNS[axis], present)
    if names is None:
        places = [*range(count), *[-1] * (start + length - count)]
        return context.taken(axis, places, spare), np.arange(start, start + length)
    wanted = numbered(name or next(spare) for name in names)
    new = [name for name in wanted if name not in present]
    grown = context.taken(axis, [*range(count), *[-1] * len(new)], new)
    place = {name: index for index, name in enumerate(grown.names(axis))}
    return grown, np.array([place[name] for name in wanted], int)
