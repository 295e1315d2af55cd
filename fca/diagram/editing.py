"""Arranging a diagram by hand: the grid, alignment, and the drag that keeps edges parallel."""

from collections.abc import Sequence

import numpy as np

from fca.diagram.diagram import Diagram
from fca.diagram.order import LEAST_DROP, Order

GRID = LEAST_DROP
ALIGNMENTS = {"row": "In a row", "column": "In a column", "even": "Evenly spaced"}


def onto_grid(diagram: Diagram, node: int, dx: float, dy: float) -> tuple[float, float]:
    """The nearest shift that leaves the node on the grid."""
    start = diagram.positions[node]
    dx, dy = np.round((start + np.array([dx, dy])) / GRID) * GRID - start
    return dx, dy


def snapped(diagram: Diagram) -> Diagram:
    def snap(order: Order, positions: np.ndarray) -> np.ndarray:
        positions = np.round(positions / GRID) * GRID
        return np.column_stack([positions[:, 0], order.pushed_down(positions[:, 1], GRID)])

    return diagram.mapped(snap)


def additive_shares(order: Order, node: int) -> np.ndarray:
    """How much of a node's shift each node gets, if the layout is to stay additive.

    The shift is shared among the vectors of the lowest meet-irreducible nodes at or above it.
    """
    irreducible = np.bincount(order.lower, minlength=order.size) == 1
    ideals = {
        int(top): order.ideal(int(top)) for top in np.flatnonzero(irreducible & order.filter(node))
    }
    lowest = [below for below in ideals.values() if below[list(ideals)].sum() == 1]
    return np.asarray(np.mean(lowest, axis=0)) if lowest else np.ones(order.size)


def aligned(diagram: Diagram, nodes: Sequence[int], how: str) -> Diagram:
    """The nodes in line with the first of them, or evenly spaced, as far as the order allows."""
    if len(nodes) < 2:
        return diagram
    axis, points = int(how == "row"), diagram.positions[list(nodes)]
    targets = np.full(len(nodes), points[0, axis])
    if how == "even":
        axis = int(np.ptp(points, axis=0).argmax())
        steps = np.linspace(points[:, axis].min(), points[:, axis].max(), len(nodes))
        targets[np.argsort(points[:, axis], kind="stable")] = steps
    masks = np.arange(len(diagram.part)) == np.array(nodes)[:, None]
    # The same inner node of several ovals stands for those ovals.
    ovals = bool(diagram.linked(masks[0])[list(nodes)].all())
    for node, mask, target in zip(nodes, masks, targets, strict=True):
        shift = np.eye(2)[axis] * (target - diagram.positions[node, axis])
        diagram = diagram.dragged(diagram.linked(mask, ovals), *shift)
    return diagram
