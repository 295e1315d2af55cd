"""A lattice as the product of its columns' scales: each node is a sum of one point a scale."""

import math

import numpy as np

from fca.context.columns import columns_of
from fca.diagram.measures import crossings, touches
from fca.diagram.order import COLUMN, ROW, Order
from fca.diagram.part import Part

# With fewer of the product's nodes, its shape no longer shows.
_LEAST_SHARE = 0.7
_MOST_NODES = 150
# Tests of a pair of edges, for the whole search.
_MOST_PAIR_TESTS = 100_000_000
_MOST_TRIES = 3000
# Costs are in crossings an edge. This one is for a drawing that is e times as large.
_SIZE_COST = 1.6
# For an edge through a node, or two nodes with no room for their labels.
_TOUCH_COST = 1.0
# For an edge close to every node; in a nested diagram it would cut the oval.
_GRAZING_COST = 1.5
# For two directions that differ by less than the eye can follow, in radians.
_BLURRING_COST = 2.0
_PLAIN_TURN = 0.2
# For a top that stands at one side.
_LEANING_COST = 1.0
_STEPS = np.array([COLUMN / 2, ROW / 2])


def _scales(part: Part) -> list[np.ndarray]:
    """Each column's attributes, as their places."""
    places = {name: at for at, name in enumerate(part.context.attributes)}
    groups = columns_of(part.context).values()
    return [np.array([places[name] for name in names]) for names in groups]


def level_groups(part: Part) -> list[list[int]]:
    """The nodes of one column's values that have the same upper neighbours."""
    nodes = {name: node for node, names in part.attribute_names.items() for name in names}
    groups: dict[tuple[str, frozenset[int]], list[int]] = {}
    for column, names in columns_of(part.context).items():
        for node in {nodes[name] for name in names if name in nodes} if len(names) > 1 else ():
            groups.setdefault((column, frozenset(part.order.parents(node))), []).append(node)
    return [group for group in groups.values() if len(group) > 1]


def levelled(order: Order, positions: np.ndarray, groups: list[list[int]]) -> np.ndarray:
    """Each group at one height. A node takes all below it along, so parallel edges stay so."""
    positions = positions.copy()
    for group in groups:
        lowest = positions[group, 1].max()
        for node in group:
            positions[order.ideal(node), 1] += lowest - positions[node, 1]
    return positions


def product_positions(part: Part) -> np.ndarray | None:
    """None unless the concepts are most of the product of several scales."""
    scales, inhabited = _scales(part), part.supports > 0
    if len(part) > _MOST_NODES or not inhabited.any() or all(len(each) < 2 for each in scales):
        return None
    factors = [_factor(part.intents[inhabited][:, scale]) for scale in scales]
    factors = [(points, count) for points, count in factors if count > 1]
    if len(factors) < 2 or inhabited.sum() < _LEAST_SHARE * math.prod(n for _, n in factors):
        return None
    return _searched(part.order, np.array([points for points, _ in factors]), inhabited)


def _factor(intents: np.ndarray) -> tuple[np.ndarray, int]:
    """Each node's place in its row of the scale's own diagram and that row; the scale's size."""
    own, codes = np.unique(~intents, axis=0, return_inverse=True)
    above = (own[:, None] >= own).all(axis=2) & ~np.eye(len(own), dtype=bool)
    depths = Order(len(own), np.argwhere(above)).depths
    across = np.zeros(len(own))
    for depth in range(depths.max() + 1):
        count = np.count_nonzero(depths == depth)
        across[depths == depth] = np.arange(count) - (count - 1) / 2
    return np.column_stack([across, depths])[codes], len(own)


def _searched(order: Order, points: np.ndarray, inhabited: np.ndarray) -> np.ndarray:
    """Anneal each scale's spread, slant and drop. `points` is (scales, inhabited nodes, 2)."""

    def drawn(shapes: np.ndarray) -> np.ndarray:
        spread, slant, drop = shapes.T
        sums = [spread @ points[..., 0] + slant @ points[..., 1], drop @ points[..., 1]]
        positions = np.zeros((order.size, 2))
        positions[inhabited] = placed = np.column_stack(sums) * _STEPS
        # The concept without objects closes the drawing, far enough down for its fan of edges.
        low, high = placed.min(axis=0), placed.max(axis=0)
        positions[~inhabited] = (low[0] + high[0]) / 2, high[1] + ROW + (high[0] - low[0]) / 6
        return positions

    def cost(shapes: np.ndarray) -> float:
        positions = drawn(shapes)
        gaps = np.abs(positions[:, None] - positions)
        crowded = np.count_nonzero((gaps < (COLUMN, ROW / 2)).all(axis=2)) - order.size
        faults = crossings(order, positions) / len(order.edges)
        faults += _TOUCH_COST * (np.sqrt(touches(order, positions)) + np.sqrt(crowded))
        faults += _GRAZING_COST * touches(order, positions, COLUMN / 2) / order.size
        spans = (positions[order.lower] - positions[order.upper])[inhabited[order.lower]]
        turns = np.diff(np.sort(np.arctan2(*spans.T)))
        faults += _BLURRING_COST * (1 - turns[turns > 1e-6] / _PLAIN_TURN).clip(0).sum()
        left, right = positions[:, 0].min(), positions[:, 0].max()
        faults += _LEANING_COST * abs(left + right) / (right - left + COLUMN)
        return float(faults + _SIZE_COST * np.log(np.ptp(positions, axis=0).max()))

    random = np.random.default_rng(0)
    # At first the smallest scale is innermost, and each further one spans copies of the earlier.
    widths = 1 + np.ptp(points[..., 0], axis=1).astype(int)
    shapes, width = np.zeros((len(points), 3), int), 2
    for turn, scale in enumerate(np.argsort(widths, kind="stable")):
        shapes[scale] = width, 2 * (-1) ** turn * (widths[scale] == 1), 2 + turn
        width = width * widths[scale] + 2
    best = shapes
    present = least = cost(shapes)
    tries = min(_MOST_TRIES, _MOST_PAIR_TESTS // len(order.edges) ** 2)
    for heat in np.geomspace(0.4, 0.01, tries):
        changed = shapes.copy()
        changed[random.integers(len(shapes))] += (random.normal(size=3) * 2).round().astype(int)
        changed = np.maximum(changed, (2, changed.min(), 2))
        if (new := cost(changed)) < present + heat * random.exponential():
            shapes, present = changed, new
        if present < least:
            best, least = shapes, present
    return drawn(best)
