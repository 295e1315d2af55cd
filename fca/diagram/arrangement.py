"""Where nodes and labels were, remembered by intent so that it outlives edits of the context."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fca.diagram.labels import Label
from fca.diagram.order import COLUMN, LEAST_DROP, ROW, Order
from fca.diagram.part import Part

_MOST_COMPARISONS = 200_000_000
# Past so many nodes, nudging and annealing would delay the redraw.
_MOST_NODES_NUDGED = 1000
_MOST_NODES_ANNEALED = 150
_MOVES_PER_NODE = 600
# Tests of a pair of edges: so few that a redraw follows an edit at once.
_MOST_PAIR_TESTS = 100_000_000
_TIGHT_DROP = 1.5 * LEAST_DROP


@dataclass(frozen=True, eq=False)
class Arrangement:
    """`intents` is (nodes, attributes) and `positions` (nodes, 2).

    `labels` is (nodes, 2, 4): offset and size of the upper and of the lower label, NaN for none.
    """

    attributes: tuple[str, ...]
    intents: np.ndarray
    positions: np.ndarray
    labels: np.ndarray
    text_size: float
    by_hand: bool = False

    def match(self, part: Part) -> np.ndarray:
        """For each node of the part, the remembered node that it continues, or -1."""
        old_columns, new_columns = _common_columns(self.attributes, part.context.attributes)
        old, new = self.intents[:, old_columns], part.intents[:, new_columns]
        sources = np.full(len(new), -1)
        unclaimed: dict[bytes, list[int]] = {}
        for node, intent in enumerate(np.packbits(old, axis=1)):
            unclaimed.setdefault(intent.tobytes(), []).append(node)
        for node, intent in enumerate(np.packbits(new, axis=1)):
            if claimants := unclaimed.get(intent.tobytes()):
                sources[node] = claimants.pop(0)
        _match_nearest(old, new, sources)
        return sources

    def continued(self, part: Part, sources: np.ndarray) -> np.ndarray:
        """Matched nodes stay, unless the order forces them apart; new ones go between them."""
        from fca.diagram.clearing import cleared
        from fca.diagram.measures import touches

        order, known = part.order, sources >= 0
        positions = self.positions[sources]
        before = positions[:, 1].copy()
        positions[:, 1] = _heights(order, before, known)
        if not known.all():
            positions[:, 0] = _among_neighbours(order, positions[:, 0], known)
            positions = _with_new_nodes_annealed(order, positions, ~known)
            positions = cleared(order, positions, ~known, 2 * COLUMN)
        if (pushed := known & (positions[:, 1] != before)).any():
            positions = cleared(order, positions, pushed, COLUMN)
        is_same = known.all() and np.array_equal(self.intents[sources], part.intents)
        if not is_same and order.size <= _MOST_NODES_NUDGED and touches(order, positions):
            # A new edge runs through an old node.
            positions = cleared(order, positions, np.ones(order.size, bool), COLUMN / 4)
        return positions

    def offsets(self, labels: Sequence[Label], sources: np.ndarray) -> np.ndarray:
        """The remembered offset of each label that has kept its size, otherwise NaN."""
        offsets = np.full((len(labels), 2), np.nan)
        for index, label in enumerate(labels):
            if sources[label.node] >= 0:
                dx, dy, width, height = self.labels[sources[label.node], int(label.below)]
                if abs(width - label.size[0]) + abs(height - label.size[1]) < 0.1:
                    offsets[index] = dx, dy
        return offsets


def _common_columns(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """Attributes pair up by name; a name that gave way to another in its place was renamed."""
    old_column, new_names = {name: column for column, name in enumerate(old)}, set(new)
    pairs = [
        (old_column.get(name, column), column)
        for column, name in enumerate(new)
        if name in old_column or (len(old) == len(new) and old[column] not in new_names)
    ]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _match_nearest(old: np.ndarray, new: np.ndarray, sources: np.ndarray) -> None:
    """A concept that gained or lost an attribute or two takes the place of its former self."""
    vacant, homeless = np.setdiff1d(np.arange(len(old)), sources), np.flatnonzero(sources < 0)
    if len(vacant) * len(homeless) * max(old.shape[1], 50) > _MOST_COMPARISONS:
        return
    ours, theirs = new[homeless].astype(np.float32), old[vacant].astype(np.float32)
    distances = ours @ (1 - theirs.T) + (1 - ours) @ theirs.T
    taken: set[int] = set()
    for distance in (1, 2):
        for row, column in np.argwhere(distances == distance).tolist():
            if sources[homeless[row]] < 0 and column not in taken:
                sources[homeless[row]] = vacant[column]
                taken.add(column)


def _heights(order: Order, heights: np.ndarray, known: np.ndarray) -> np.ndarray:
    drops = heights[order.lower] - heights[order.upper]
    sound = known[order.upper] & known[order.lower] & (drops >= LEAST_DROP - 0.1)
    row = max(ROW, float(np.median(drops[sound]))) if sound.any() else ROW
    least = np.where(sound, np.minimum(drops, _TIGHT_DROP) - 1e-6, _TIGHT_DROP)

    def pushed(along: Order, old: np.ndarray) -> np.ndarray:
        return along.pushed_down(np.where(known, old, old[known].min() - row), least)

    # Where there is no room between old nodes, either those below give way or those above.
    ways = pushed(order, heights), -pushed(order.dual, -heights)
    kept = min(ways, key=lambda new: np.abs(new - heights)[known].sum())
    highest, lowest = pushed(order, kept), -pushed(order.dual, -kept)
    return np.where(known, kept, (highest + lowest) / 2)


def _with_new_nodes_annealed(order: Order, positions: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Each new node shifts alone, or with the new ones below it."""
    from fca.diagram.annealing import Shifts, annealed

    if order.size > _MOST_NODES_ANNEALED or not len(order.edges):
        return positions
    nodes = np.flatnonzero(new).tolist()
    members = [np.arange(order.size) == node for node in nodes]
    members += [order.ideal(node) & new for node in nodes]
    drop = min(_TIGHT_DROP, (positions[order.lower, 1] - positions[order.upper, 1]).min()) - 0.01
    shifts = Shifts(np.array(members), (COLUMN / 2, ROW / 4), drop, balance=0.1)
    moves = min(_MOVES_PER_NODE * len(nodes), _MOST_PAIR_TESTS // len(order.edges) ** 2)
    return annealed(order, positions, shifts, moves, 1.5)[0]


def _among_neighbours(order: Order, across: np.ndarray, known: np.ndarray) -> np.ndarray:
    ends, others = np.r_[order.upper, order.lower], np.r_[order.lower, order.upper]
    degree = np.maximum(np.bincount(ends, minlength=order.size), 1)
    across = np.where(known, across, across[known].mean())
    for _ in range(20):
        across = np.where(known, across, np.bincount(ends, across[others], order.size) / degree)
    return across
