"""The additive layout, in which a node's position is a sum of vectors.

There is a vector for each meet-irreducible node above it and for each join-irreducible node that
is not below it (a set representation in the sense of Ganter and Wille). The vectors are annealed on
a grid, from the layered layout and, where the lattice is symmetric, in mirrored pairs.
"""

import numpy as np

from fca.diagram.annealing import Shifts, annealed
from fca.diagram.layered import layered
from fca.diagram.measures import touches
from fca.diagram.order import ROW, Order
from fca.diagram.symmetry import mirrors

# Tests of a pair of edges or nodes, which bound the time for a large lattice.
_MOST_PAIR_TESTS = 800_000_000
_MOVES_PER_VECTOR = 2500
_STEP = _LEAST_DROP = ROW / 2
_TRIES = 3
# A lattice of so few nodes is drawn as the user clicks, and so gets no more moves than these.
_FEW_NODES = 30
_MOST_QUICK_MOVES = 36_000
# What a symmetric drawing may cost more than another, for each edge.
_SYMMETRY_WORTH = 0.4
# Drawings within this cost an edge of the best are left for the labels to choose among.
_TOLERATED_COST = 0.15


def additive(order: Order) -> list[np.ndarray]:
    """Drawings (nodes, 2) that are about equally good, best first; the same for the same order."""
    target = layered(order, moves_per_node=100, effort=0.3)
    edges = len(order.edges)
    if not edges:
        return [target]
    attributes = _below_irreducibles(order)
    members = np.ascontiguousarray(np.vstack([attributes, _objects_lacking(order)]))
    work_per_move = edges * (edges / 2 + order.size) + order.size**2
    moves = int(min(_MOVES_PER_VECTOR * len(members), _MOST_PAIR_TESTS / work_per_move))
    if order.size <= _FEW_NODES:
        moves = min(moves, _MOST_QUICK_MOVES)
    # Whole steps give equal slopes, but only a thorough search can repair the rounding.
    if moves < 100 * len(members):
        start = _fitted_positions(order, members, target, _STEP / 8)
        return [annealed(order, start, Shifts(members, (_STEP / 2,) * 2, _LEAST_DROP), moves, 0)[0]]
    shifts, heat = Shifts(members, (_STEP, _STEP), _LEAST_DROP), max(2.0, edges / 45)
    start = _fitted_positions(order, members, target, _STEP)
    tries = _TRIES if moves > 1000 * len(members) else 1
    drawings = [annealed(order, start, shifts, moves // tries, heat, seed) for seed in range(tries)]
    kinds = np.arange(len(members)) < len(attributes)
    for seed, mirror in enumerate(mirrors(members, kinds, 2)):
        sides = np.sign(mirror - np.arange(len(mirror))) * (
            1 + np.minimum(mirror, mirror[mirror]) % 3
        )
        start = members.T @ np.column_stack([sides, np.ones(len(sides))]) * _STEP
        mirrored = shifts._replace(mirror=mirror)
        positions, cost = annealed(order, start, mirrored, moves // (2 * tries), heat, seed)
        if not touches(order, positions):
            drawings.append((positions, cost - _SYMMETRY_WORTH * edges))
    drawings.sort(key=lambda drawing: drawing[1])
    best, least = drawings[0]
    if touches(order, best):
        return [annealed(order, best, shifts._replace(stride=(_STEP / 8,) * 2), moves // 3, 0)[0]]
    return [positions for positions, cost in drawings if cost <= least + _TOLERATED_COST * edges]


def _fitted_positions(
    order: Order, members: np.ndarray, target: np.ndarray, step: float
) -> np.ndarray:
    vectors = np.round(_fitted(members, target * (1.3, 1)) / step) * step
    return members.T @ _descending(order, members, vectors, step)


def _objects_lacking(order: Order) -> np.ndarray:
    # An iceberg has no bottom, so its join-irreducibles say nothing.
    is_lattice = np.count_nonzero(order.dual.depths == 0) == 1
    return ~_below_irreducibles(order.dual) if is_lattice else np.zeros((0, order.size), bool)


def _below_irreducibles(order: Order) -> np.ndarray:
    irreducible = np.flatnonzero(np.bincount(order.lower, minlength=order.size) == 1)
    below = np.zeros((order.size, len(irreducible)), bool)
    below[irreducible, np.arange(len(irreducible))] = True
    for upper, lower in order.edges[np.argsort(order.depths[order.upper])].tolist():
        below[lower] |= below[upper]
    return below.T


def _fitted(members: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Least squares, with no vector pointing upwards."""
    centred = members - members.mean(axis=1, keepdims=True)
    gram = centred @ centred.T + 0.01 * np.eye(len(members))
    goal = centred @ target
    across = np.linalg.solve(gram, goal[:, 0])
    down = np.zeros(len(members))
    for _ in range(max(3, min(100, 4000 // len(members)))):
        for index, row in enumerate(gram):
            down[index] = max(0, down[index] + (goal[index, 1] - row @ down) / row[index])
    return np.column_stack([across, down])


def _descending(order: Order, members: np.ndarray, vectors: np.ndarray, step: float) -> np.ndarray:
    """Lengthen vectors until every edge falls far enough."""
    heights = vectors[:, 1] @ members
    for upper, lower in order.edges[heights[order.lower] - heights[order.upper] < _LEAST_DROP]:
        added = np.flatnonzero(members[:, lower] & ~members[:, upper])
        while vectors[added, 1].sum() < _LEAST_DROP:
            vectors[added[vectors[added, 1].argmin()], 1] += step
    return vectors
