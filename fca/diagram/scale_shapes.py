"""The customary drawings of the commonest scales, which need no search."""

import numpy as np

from fca.diagram.order import COLUMN, ROW
from fca.diagram.part import Part


def customary_positions(part: Part) -> np.ndarray | None:
    """A chain for an ordinal scale, and for a nominal one a row of its values in their order."""
    depths = part.order.depths
    widths = np.bincount(depths)
    if widths[0] != 1 or part.is_neighbourhood or (widths.max() > 1 and not _is_one_row(part)):
        return None
    positions = np.column_stack([np.zeros(len(part)), depths * ROW])
    if widths.max() > 1:
        row = np.flatnonzero(depths == 1)
        firsts = (part.intents[row] & ~part.intents[0]).argmax(axis=1)
        positions[row[np.argsort(firsts)], 0] = (np.arange(len(row)) - (len(row) - 1) / 2) * COLUMN
        # A long row stands further off, or its edges would graze the nodes beside their ends.
        positions[:, 1] *= max(1, len(row) * COLUMN / ROW / 4)
    return positions


def _is_one_row(part: Part) -> bool:
    """Whether all nodes lie between the top and a bottom, side by side."""
    order = part.order
    has_one_bottom = order.depths.max() == 2 and np.count_nonzero(order.depths == 2) == 1
    return has_one_bottom and len(order.edges) == 2 * (order.size - 2)
