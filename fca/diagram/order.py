"""An order given by its cover edges, and the moves that keep a drawing of it in order.

Lengths are in points and y grows downwards. `edges` is (edges, 2): the upper node, the lower node.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

RADIUS = 6.0
CLEARANCE = RADIUS + 2.0
COLUMN = 44.0
ROW = 60.0
# An edge falls at least this far, so that it is plain which end is the upper.
LEAST_DROP = 2 * RADIUS


@dataclass(frozen=True, eq=False)
class Order:
    size: int
    edges: np.ndarray

    @cached_property
    def upper(self) -> np.ndarray:
        return np.ascontiguousarray(self.edges[:, 0], np.int64)

    @cached_property
    def lower(self) -> np.ndarray:
        return np.ascontiguousarray(self.edges[:, 1], np.int64)

    @cached_property
    def incidence(self) -> tuple[np.ndarray, np.ndarray]:
        """`starts, touching`: node n lies on the edges `touching[starts[n]:starts[n + 1]]`."""
        ends = np.column_stack([self.upper, self.lower]).ravel()
        return starts_of(ends, self.size), np.argsort(ends, kind="stable") // 2

    @cached_property
    def depths(self) -> np.ndarray:
        """The longest path down to each node."""
        return self.pushed_down(np.zeros(self.size, np.int64), 1)

    @cached_property
    def dual(self) -> "Order":
        return Order(self.size, self.edges[:, ::-1])

    def parents(self, node: int) -> np.ndarray:
        return self.upper[self.lower == node]

    def children(self, node: int) -> np.ndarray:
        return self.lower[self.upper == node]

    def ideal(self, node: int) -> np.ndarray:
        """A mask of the node and all below it."""
        seed = np.zeros(self.size, np.int64)
        seed[node] = 1
        return self.pushed_down(seed, 0) > 0

    def filter(self, node: int) -> np.ndarray:
        return self.dual.ideal(node)

    def pushed_down(self, heights: np.ndarray, drop: float | np.ndarray) -> np.ndarray:
        """The least increase of `heights` under which every edge falls by `drop`."""
        heights = heights.copy()
        while True:
            needed = heights[self.upper] + drop
            short = needed > heights[self.lower]
            if not short.any():
                return heights
            np.maximum.at(heights, self.lower[short], needed[short])

    def vertical_room(self, positions: np.ndarray, moving: np.ndarray) -> tuple[float, float]:
        """The least and greatest shift in y that keeps the order, if each node takes its share."""
        drops = positions[self.lower, 1] - positions[self.upper, 1]
        slack = np.maximum(drops - LEAST_DROP, 0)
        growth = np.subtract(moving[self.lower], moving[self.upper], dtype=float)
        up, down = (
            (slack[side] / np.abs(growth[side])).min(initial=np.inf)
            for side in (growth > 0, growth < 0)
        )
        return -up, down


def starts_of(groups: np.ndarray, count: int) -> np.ndarray:
    """Where each group begins once the items are sorted by group, and where the last ends."""
    return np.concatenate([[0], np.cumsum(np.bincount(groups, minlength=count))])
