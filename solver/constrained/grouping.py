"""Turning rows of entries into lists by entry, by counting sort."""

import numpy as np

from solver.problems.rows import starts_of
from solver.runtime.kernel import kernel


def grouped(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Key k stands at the places `places[starts[k]:starts[k + 1]]`, in rising order."""
    starts = starts_of(np.bincount(keys, minlength=count))
    places = np.empty(len(keys), np.int32)
    _scatter(keys.astype(np.int32, copy=False), starts[:-1].copy(), places)
    return starts, places


def adjacency(edges: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Vertex v's neighbours are `neighbours[starts[v]:starts[v + 1]]`."""
    ends = edges.astype(np.int32).ravel()
    starts, places = grouped(ends, size)
    return starts, ends[places ^ 1]


@kernel
def _scatter(keys: np.ndarray, ends: np.ndarray, places: np.ndarray) -> None:
    for place in range(len(keys)):
        places[ends[keys[place]]] = place
        ends[keys[place]] += 1
