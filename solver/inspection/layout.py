"""Where to draw the variables of a graph, so that those that interact lie close."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solver.runtime.progress import Progress

PIVOTS = 30
# A part of the graph with no more variables than this is drawn as a ring.
LARGEST_RING = 6
# Refinement looks at every pair of a part's variables.
MOST_REFINED = 500
REFINEMENTS = 30
GAP = 0.9


def lay_out(graph: sparse.csr_array, progress: Progress) -> np.ndarray:
    """(variables, 2) places. Each connected part is drawn alone, and packed on shelves."""
    count, parts = csgraph.connected_components(graph, directed=False)
    sizes, order = np.bincount(parts), np.argsort(parts, kind="stable")
    starts = np.cumsum(sizes) - sizes
    turns = (np.argsort(order) - starts[parts]) / sizes[parts]
    places = np.column_stack([np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns)])
    by_part = graph[order][:, order]
    for part in np.flatnonzero(sizes > LARGEST_RING):
        progress.check()
        span = slice(starts[part], starts[part] + sizes[part])
        places[order[span]] = _lay_out_part(by_part[span, span], progress)
    radii = np.sqrt(sizes - 1) / 2
    return places * radii[parts, None] + _shelve(radii)[parts] if count > 1 else places


def _lay_out_part(graph: sparse.csr_array, progress: Progress) -> np.ndarray:
    """Within the square from −1 to 1."""
    size = graph.shape[0]
    if graph.nnz == size * (size - 1):
        angles = 2 * np.pi * np.arange(size) / size
        return np.column_stack([np.sin(angles), np.cos(angles)])
    random = np.random.default_rng(0)
    refined = size <= MOST_REFINED
    pivots = np.arange(size) if refined else random.choice(size, PIVOTS, replace=False)
    distances = csgraph.dijkstra(graph, indices=pivots, unweighted=True).astype(np.float32)
    places = _project(distances[random.permutation(len(pivots))[:PIVOTS]])
    # Variables that no distance tells apart would stay on top of each other.
    places += random.normal(0, 0.01 if refined else 0.1, places.shape)
    for _ in range(REFINEMENTS if refined else 0):
        progress.check()
        places = _refine(places, distances)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    return places / float(np.abs(places).max())


def _project(distances: np.ndarray) -> np.ndarray:
    """Pivot multidimensional scaling of (pivots, variables) distances."""
    centred = distances**2 - (distances**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    directions = np.linalg.eigh(centred @ centred.T)[1][:, [-1, -2]]
    places: np.ndarray = centred.T @ directions
    return places * distances.max() / (2 * np.abs(places).max() or 1)


def _refine(places: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """One step of stress majorisation, in which near pairs count most."""
    x, y = places.T
    apart = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2) + 1e-6
    weights = 1 / np.maximum(distances, 1) ** 2
    pushes = weights * distances / apart
    moved = weights @ places + pushes.sum(axis=1)[:, None] * places - pushes @ places
    return moved / weights.sum(axis=1)[:, None]


def _shelve(radii: np.ndarray) -> np.ndarray:
    """The centres of squares, by next-fit decreasing shelf packing into about a square."""
    sides = 2 * radii + GAP
    width = max(math.sqrt((sides**2).sum()), sides.max()) * 1.001
    centres = np.empty((len(sides), 2))
    left, top, height = 0.0, 0.0, sides.max()
    for part in np.argsort(-sides, kind="stable").tolist():
        side = sides[part]
        if left + side > width:
            left, top, height = 0.0, top + height, side
        centres[part] = left + side / 2, -top - side / 2
        left += side
    return centres
