"""The layered layout: layers with short edges, barycentre sweeps, then annealing on a grid.

Edges stay straight, so the annealing counts the crossings of the drawing itself. It cuts each edge
into one piece for every gap between layers that it spans; only pieces in one gap can cross.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fca.diagram.order import CLEARANCE, COLUMN, ROW, Order, starts_of
from solver.runtime.kernel import inner, kernel
from solver.runtime.random import random_below, random_state, random_unit

# Nodes sit on a grid, with an empty cell between any two of a layer. Wide layers close up.
_CELL_SIZES = {10: COLUMN / 2, 60: COLUMN / 3}
_EMPTY = -1
_WORK = 2_200_000_000
_TOUCH_COST = 6.0


class _Grid(NamedTuple):
    cells: np.ndarray  # (layers, columns): the node in each, or _EMPTY
    column: np.ndarray  # (nodes)
    layer: np.ndarray  # (nodes)
    heights: np.ndarray  # (layers), in cells
    upper: np.ndarray
    lower: np.ndarray
    starts: np.ndarray
    touching: np.ndarray
    edge_starts: np.ndarray  # (edges + 1) into `edge_pieces`, which lists them from the top
    edge_pieces: np.ndarray
    gap_starts: np.ndarray  # (layers + 1): pieces are sorted by gap
    pieces: np.ndarray  # (3, pieces): x at the top, x at the bottom, width blocked at the top
    clearance: float  # in cells
    length_cost: float


def layered(
    order: Order, level: Sequence[list[int]] = (), moves_per_node: int = 800, effort: float = 1.0
) -> np.ndarray:
    """Positions (nodes, 2), the same for the same order. `effort` caps a large one's work.

    Each group in `level`, whose nodes have the same upper neighbours, shares a layer.
    """
    if not len(order.edges):
        return np.column_stack([np.arange(order.size) * COLUMN, np.zeros(order.size)])
    layer = _layers(order)
    for group in level:
        layer[group] = layer[group].min()
    widest = int(np.bincount(layer).max())
    columns = 2 * int(widest * 1.5) + 7
    cell = float(np.interp(widest, [*_CELL_SIZES], [*_CELL_SIZES.values()]))
    heights = _heights(layer.max(), columns, cell)
    random = np.random.default_rng(0)
    restarts = max(1, min(4, 200 // order.size))
    best_cost, best = np.inf, np.zeros(0)
    for restart in range(restarts):
        column = _barycentre(order, layer, columns, random)
        grid = _grid(order, layer, heights, column, columns, cell)
        pieces_in_gap = np.diff(grid.gap_starts)
        work_per_move = 8 * float(pieces_in_gap @ (pieces_in_gap + 100)) / order.size
        work = _WORK * max(1, order.size / 1500) / restarts
        moves = min(moves_per_node * order.size, effort * work / work_per_move)
        heat = max(1.5, len(order.edges) / 150) * min(1, moves / order.size / 300)
        cost = _anneal(grid, int(moves), float(heat), random_state(restart))
        if cost < best_cost:
            best_cost, best = cost, grid.column
    return np.column_stack([best - best.min(), heights[layer]]) * cell


def _layers(order: Order) -> np.ndarray:
    """The better of two layerings, built from the top and from the bottom."""
    from_bottom = order.depths.max() - order.dual.depths
    options = [_shortened(order, layer.copy()) for layer in (order.depths, from_bottom)]
    return min(options, key=lambda layer: (layer[order.lower] - layer[order.upper]).sum())


def _shortened(order: Order, layer: np.ndarray) -> np.ndarray:
    """Move each node towards the side on which it has more edges, until none can move."""
    pull = np.bincount(order.upper, minlength=order.size)
    pull -= np.bincount(order.lower, minlength=order.size)
    while True:
        before = layer
        lowest = np.full(order.size, layer.max())
        np.minimum.at(lowest, order.upper, layer[order.lower] - 1)
        layer = np.where(pull > 0, lowest, layer)
        highest = np.zeros(order.size, np.int64)
        np.maximum.at(highest, order.lower, layer[order.upper] + 1)
        layer = np.where(pull < 0, highest, layer)
        if np.array_equal(layer, before):
            return layer


def _heights(gaps: int, columns: int, cell: float) -> np.ndarray:
    """Wide layers lie further apart, or flat edges would graze the nodes beside their ends."""
    gap = max(ROW / cell, 0.6 * columns / max(gaps, 5), 0.06 * columns)
    return np.arange(gaps + 1) * gap


def _barycentre(
    order: Order, layer: np.ndarray, columns: int, random: np.random.Generator
) -> np.ndarray:
    """Columns that put each node near the mean of its neighbours."""
    ends, others = np.r_[order.upper, order.lower], np.r_[order.lower, order.upper]
    degree = np.maximum(np.bincount(ends, minlength=order.size), 1)
    counts, starts = np.bincount(layer), starts_of(layer, layer.max() + 1)
    spacing = np.maximum(2, 0.8 * columns / np.sqrt(counts * counts.max()))
    x = random.random(order.size)
    for _ in range(40):
        for _ in range(3):
            x = (x + np.bincount(ends, x[others], order.size) / degree) / 2
        rank = np.empty(order.size)
        rank[np.lexsort((x, layer))] = np.arange(order.size)
        x = (rank - starts[layer] - (counts[layer] - 1) / 2) * spacing[layer]
    return np.floor(x + columns // 2 + 1e-6).astype(np.int64)


def _grid(
    order: Order,
    layer: np.ndarray,
    heights: np.ndarray,
    column: np.ndarray,
    columns: int,
    cell: float,
) -> _Grid:
    cells = np.full((len(heights), columns), _EMPTY)
    cells[layer, column] = np.arange(order.size)
    spans = layer[order.lower] - layer[order.upper]
    edge_starts = np.r_[0, np.cumsum(spans)]
    gaps = np.repeat(layer[order.upper] - edge_starts[:-1], spans) + np.arange(edge_starts[-1])
    # Uneven by a hair, so that no crossing hides exactly on a layer.
    uneven = heights * (1 + 1e-3 * np.sin(np.arange(len(heights))))
    return _Grid(
        cells, column, layer, uneven, order.upper, order.lower, *order.incidence,
        edge_starts, np.argsort(np.argsort(gaps, kind="stable")), starts_of(gaps, len(heights)),
        np.zeros((3, len(gaps)), np.float32), (CLEARANCE + 2) / cell, 0.6 / columns,
    )  # fmt: skip


@kernel
def _anneal(grid: _Grid, moves: int, heat: float, state: np.ndarray) -> float:
    """Move or swap nodes within their layers, and return the final cost."""
    nodes, columns = len(grid.column), grid.cells.shape[1]
    for node in range(nodes):
        _put(grid, node, grid.column[node])
    for move in range(moves):
        cooled = move / moves
        node = random_below(state, nodes)
        reach = 2 + int(columns * 0.4 * random_unit(state) ** 2 * (1.1 - cooled))
        target = grid.column[node] + random_below(state, 2 * reach + 1) - reach
        if 0 < target < columns - 1 and target != grid.column[node]:
            allowance = -heat * 0.005**cooled * np.log(1 - random_unit(state))
            _try_move(grid, node, target, allowance)
    cost = 0.0
    for node in range(nodes):
        cost += _cost(grid, node)
    return cost


@inner
def _try_move(grid: _Grid, node: int, target: int, allowance: float) -> None:
    row, home = grid.cells[grid.layer[node]], grid.column[node]
    other = _EMPTY
    for column in range(target - 1, target + 2):
        if row[column] != _EMPTY and row[column] != node:
            other = row[column]
    if other == _EMPTY:
        if _change(grid, node, target) > allowance:
            _put(grid, node, home)
        return
    target = grid.column[other]
    if _change(grid, node, target) + _change(grid, other, home) > allowance:
        _put(grid, node, home)
        _put(grid, other, target)


@inner
def _change(grid: _Grid, node: int, column: int) -> float:
    before = _cost(grid, node)
    _put(grid, node, column)
    return _cost(grid, node) - before


@inner
def _put(grid: _Grid, node: int, column: int) -> None:
    row = grid.cells[grid.layer[node]]
    if row[grid.column[node]] == node:
        row[grid.column[node]] = _EMPTY
    row[column], grid.column[node] = node, column
    for edge in grid.touching[grid.starts[node] : grid.starts[node + 1]]:
        _cut(grid, edge)


@inner
def _cut(grid: _Grid, edge: int) -> None:
    upper, lower = grid.upper[edge], grid.lower[edge]
    layer, x = grid.layer[upper], float(grid.column[upper])
    slope = (grid.column[lower] - x) / (grid.heights[grid.layer[lower]] - grid.heights[layer])
    blocked = 0.0
    for piece in grid.edge_pieces[grid.edge_starts[edge] : grid.edge_starts[edge + 1]]:
        grid.pieces[0, piece], grid.pieces[2, piece] = x, blocked
        x += slope * (grid.heights[layer + 1] - grid.heights[layer])
        layer += 1
        grid.pieces[1, piece] = grid.column[lower] if layer == grid.layer[lower] else x
        blocked = grid.clearance * np.sqrt(1 + slope * slope)


@inner
def _cost(grid: _Grid, node: int) -> float:
    """The part of the drawing's cost that depends on where this node is."""
    touched = _edges_through(grid, node)
    crossed, length = 0, 0.0
    for edge in grid.touching[grid.starts[node] : grid.starts[node + 1]]:
        gap = grid.layer[grid.upper[edge]]
        for piece in grid.edge_pieces[grid.edge_starts[edge] : grid.edge_starts[edge + 1]]:
            crossed += _crossed(grid, piece, gap)
            touched += _nodes_under(grid, piece, gap)
            length += (grid.pieces[1, piece] - grid.pieces[0, piece]) ** 2
            gap += 1
    return crossed + _TOUCH_COST * touched + grid.length_cost * length


@inner
def _crossed(grid: _Grid, piece: int, gap: int) -> int:
    first, last = grid.gap_starts[gap], grid.gap_starts[gap + 1]
    tops, bottoms = grid.pieces[0, first:last], grid.pieces[1, first:last]
    top, bottom = grid.pieces[0, piece], grid.pieces[1, piece]
    count = np.int32(0)
    for other in range(len(tops)):
        count = np.int32(count + ((tops[other] - top) * (bottoms[other] - bottom) < 0))
    return int(count)


@inner
def _edges_through(grid: _Grid, node: int) -> int:
    first, last = grid.gap_starts[grid.layer[node]], grid.gap_starts[grid.layer[node] + 1]
    tops, blocked = grid.pieces[0, first:last], grid.pieces[2, first:last]
    x = np.float32(grid.column[node])
    count = np.int32(0)
    for piece in range(len(tops)):
        count = np.int32(count + (abs(tops[piece] - x) < blocked[piece]))
    return int(count)


@inner
def _nodes_under(grid: _Grid, piece: int, layer: int) -> int:
    x, blocked = grid.pieces[0, piece], grid.pieces[2, piece]
    count = 0
    if blocked > 0:
        end = min(grid.cells.shape[1], int(x + blocked) + 1)
        for column in range(max(0, int(x - blocked + 1)), end):
            count += grid.cells[layer, column] != _EMPTY
    return count
