"""Where to draw the variables of an instance, so that those that interact lie close."""

from typing import NamedTuple

import numpy as np

from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress

PIVOTS = 30
GAP_BETWEEN_PARTS = 8
MOST_EDGES = 3000
# Refinement looks at every pair of variables.
MOST_REFINED = 500
REFINEMENTS = 30


class Drawing(NamedTuple):
    places: np.ndarray  # (variables, 2)
    edges: np.ndarray  # (at most MOST_EDGES, 2)
    edge_count: int


def draw_graph(problem: AnyProblem, progress: Progress) -> Drawing:
    from solver.problems.distances import distances_between, interaction_graph

    graph, size = interaction_graph(problem), problem.size
    random = np.random.default_rng(0)
    refined = size <= MOST_REFINED
    pivots = np.arange(size) if refined else np.sort(random.choice(size, PIVOTS, replace=False))
    pairs = np.repeat(pivots, size), np.tile(np.arange(size), len(pivots))
    distances = distances_between(graph, *pairs).reshape(-1, size).astype(np.float32)
    distances[distances == size] = distances[distances < size].max() + GAP_BETWEEN_PARTS
    places = _project(distances[random.permutation(len(pivots))[:PIVOTS]])
    # Variables that no distance tells apart would stay on top of each other.
    places += random.normal(0, 0.01, places.shape)
    for _ in range(REFINEMENTS if refined else 0):
        progress.check()
        places = _refine(places, distances)
    ends = len(graph.neighbours)
    sample = random.choice(ends, min(ends, 2 * MOST_EDGES), replace=False)
    edges = np.column_stack(
        [graph.starts.searchsorted(sample, "right") - 1, graph.neighbours[sample]]
    )
    return Drawing(places, edges[edges[:, 0] < edges[:, 1]], ends // 2)


def _project(distances: np.ndarray) -> np.ndarray:
    """Pivot multidimensional scaling of (pivots, variables) distances."""
    centred = distances**2 - (distances**2).mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    directions = np.linalg.eigh(centred @ centred.T)[1][:, [-1, -min(2, len(centred))]]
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
