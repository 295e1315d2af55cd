"""Spacing nodes out for their labels."""

from collections.abc import Sequence

import numpy as np

from fca.diagram.labels import Label
from fca.diagram.order import COLUMN, ROW, Order

_WIDEST_FAN_RADIANS = 0.85 * np.pi


def fanned(order: Order) -> np.ndarray:
    """One node's neighbours on arcs above and below it, in the order of their numbers."""
    positions = np.zeros((order.size, 2))
    centre = int(np.bincount(order.edges.ravel(), minlength=1).argmax())
    for nodes, side in ((order.parents(centre), -1), (order.children(centre), 1)):
        radius = max(1.6 * ROW, len(nodes) * COLUMN / _WIDEST_FAN_RADIANS)
        angles = (np.arange(len(nodes)) - (len(nodes) - 1) / 2) * COLUMN / radius
        positions[nodes] = radius * np.column_stack([np.sin(angles), side * np.cos(angles)])
    return positions


def with_room_for(labels: Sequence[Label], positions: np.ndarray) -> np.ndarray:
    """Each layer spread in its present order, at most to the width of the whole drawing."""
    widths = np.zeros((len(positions), 2))
    for label in labels:
        widths[label.node, int(label.below)] = label.size[0] + label.text_size / 2
    positions, room = positions.copy(), np.ptp(positions[:, 0])
    for height in np.unique(positions[:, 1]):
        row = np.flatnonzero(positions[:, 1] == height)
        row = row[np.argsort(positions[row, 0])]
        if len(row) > 1:
            least = np.diff(positions[row, 0]).min()
            extra = np.maximum((widths[row[:-1]] + widths[row[1:]]).max(axis=1) / 2 - least, 0)
            extra *= min(1, max(0, room - least * (len(row) - 1)) / max(extra.sum(), 1))
            packed = np.r_[0, np.cumsum(least + extra)]
            positions[row, 0] = packed + _rising(positions[row, 0] - packed)
    return positions


def _rising(values: np.ndarray) -> np.ndarray:
    """The nearest sequence that never falls, by pooling adjacent violators."""
    pools: list[tuple[float, int]] = []
    for value in values.tolist():
        total, count = value, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier = pools.pop()
            total, count = total + earlier[0], count + earlier[1]
        pools.append((total, count))
    return np.repeat([total / count for total, count in pools], [count for _, count in pools])
