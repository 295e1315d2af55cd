"""Branch and bound on bitsets, bounded by greedy clique covers, one component at a time.

It is the colouring method for maximum cliques (Tomita; San Segundo), on the complement.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from solver.constrained.bounds import Bounds
from solver.constrained.covers.graph import ConflictGraph
from solver.runtime.bits import ONE, lowest_bit
from solver.runtime.kernel import inline, kernel
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "branch and bound"
# Of a component. A larger one is hopeless, and its search tree would take much memory.
_MOST_VERTICES = 1024
# Places in `counters`.
_DEPTH, _BEST_WEIGHT, _WORDS = range(3)


class _Tree(NamedTuple):
    adjacent: np.ndarray  # uint64 (vertices, words)
    weights: np.ndarray
    # Per depth: the vertices that could still be added, and the weight chosen above.
    candidates: np.ndarray
    chosen_weights: np.ndarray
    # The candidates to branch on, from the last; each with a bound for it and those before.
    orders: np.ndarray
    ceilings: np.ndarray
    remaining: np.ndarray
    # For the cover: what each vertex still lacks, those that lack any, and one clique's options.
    uncovered: np.ndarray
    sets: np.ndarray
    clique: np.ndarray
    best: np.ndarray
    counters: np.ndarray


def branch_on_components(bounds: Bounds) -> Steps:
    """Solves the small components, smallest first, and gives a proof if there are no others."""
    graph = bounds.graph
    labels = np.full(graph.size, -1, np.int32)
    _label_components(graph, labels)
    sizes = np.bincount(labels)
    components = np.split(np.lexsort((labels, sizes[labels])), np.cumsum(np.sort(sizes))[:-1])
    yield costs.GRAPH_READ * len(graph.neighbours) + costs.COMPONENT_VERTEX * graph.size
    solved, values = np.zeros(graph.size, np.bool_), np.zeros(graph.size, np.uint8)
    offered_at = 64
    for vertices in components:
        if len(vertices) > _MOST_VERTICES:
            break
        if len(vertices) > offered_at:
            # The next may take long. An offer reads the whole graph, so there are only a few.
            offered_at = 2 * len(vertices)
            bounds.offer(np.where(solved, values, bounds.best), METHOD)
        vertices = vertices[np.argsort(np.diff(graph.starts)[vertices], kind="stable")]
        values[vertices] = yield from _solve(bounds, graph, vertices)
        solved[vertices] = True
    if solved.any():
        bounds.offer(np.where(solved, values, bounds.best), METHOD)
    if solved.all():
        bounds.close()


def _solve(
    bounds: Bounds, graph: ConflictGraph, vertices: np.ndarray
) -> Generator[float, None, np.ndarray]:
    size, words = len(vertices), (len(vertices) + 63) // 64
    lists = [graph.neighbours[graph.starts[v] : graph.starts[v + 1]] for v in vertices]
    rising = np.argsort(vertices)
    columns = rising[np.searchsorted(vertices[rising], np.concatenate(lists))]
    matrix = np.zeros((size + 1, 64 * words), np.bool_)
    matrix[np.repeat(np.arange(size), [len(one) for one in lists]), columns] = True
    matrix[size, :size] = True
    rows = np.packbits(matrix, axis=1, bitorder="little").view(np.uint64)
    tree = _Tree(
        rows[:size],
        graph.weights[vertices],
        np.tile(rows[size], (size + 1, 1)),
        np.zeros(size + 1, np.int64),
        np.zeros((size + 1, size), np.int32),
        np.zeros((size + 1, size), np.int64),
        np.full(size + 1, -1),
        np.zeros(size, np.int64),
        np.zeros((2, words), np.uint64),
        np.zeros(size, np.int32),
        np.zeros(size, np.uint8),
        np.zeros(3, np.int64),
    )
    while tree.counters[_DEPTH] >= 0:
        if (known := tree.weights @ bounds.best[vertices]) > tree.counters[_BEST_WEIGHT]:
            tree.counters[_BEST_WEIGHT], tree.best[:] = known, bounds.best[vertices]
        tree.counters[_WORDS] = 0
        _branch(tree, int(bounds.step_nanoseconds / costs.BITSET_WORD))
        yield costs.COMPONENT + costs.BITSET_WORD * int(tree.counters[_WORDS])
    return tree.best


@kernel
def _label_components(graph: ConflictGraph, labels: np.ndarray) -> None:
    stack, label = np.empty(len(labels), np.int32), 0
    for first in range(len(labels)):
        if labels[first] >= 0:
            continue
        labels[first], stack[0], height = label, first, 1
        while height:
            height -= 1
            vertex = stack[height]
            for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
                if labels[other] < 0:
                    labels[other], stack[height] = label, other
                    height += 1
        label += 1


@kernel
def _branch(tree: _Tree, budget: int) -> None:
    counters = tree.counters
    while counters[_DEPTH] >= 0 and counters[_WORDS] < budget:
        depth = counters[_DEPTH]
        if tree.remaining[depth] < 0:
            _keep_if_best(tree, depth)
            _cover_by_cliques(tree, depth)
        last = tree.remaining[depth] - 1
        if last < 0 or tree.ceilings[depth, last] <= counters[_BEST_WEIGHT]:
            counters[_DEPTH] -= 1
            continue
        vertex, tree.remaining[depth] = tree.orders[depth, last], last
        tree.candidates[depth, vertex >> 6] ^= ONE << np.uint64(vertex & 63)
        for word in range(tree.adjacent.shape[1]):
            tree.candidates[depth + 1, word] = (
                tree.candidates[depth, word] & ~tree.adjacent[vertex, word]
            )
        tree.chosen_weights[depth + 1] = tree.chosen_weights[depth] + tree.weights[vertex]
        tree.remaining[depth + 1], counters[_DEPTH] = -1, depth + 1


@inline
def _keep_if_best(tree: _Tree, depth: int) -> None:
    if tree.chosen_weights[depth] > tree.counters[_BEST_WEIGHT]:
        tree.counters[_BEST_WEIGHT] = tree.chosen_weights[depth]
        tree.best[:] = 0
        for above in range(depth):
            tree.best[tree.orders[above, tree.remaining[above]]] = 1


@inline
def _cover_by_cliques(tree: _Tree, depth: int) -> None:
    """Each clique pays the least that any member lacks; a set gains at most that from it."""
    lacking, options, words = tree.sets[0], tree.sets[1], tree.sets.shape[1]
    count, listed, ceiling = 0, 0, tree.chosen_weights[depth]
    for word in range(words):
        lacking[word] = rest = tree.candidates[depth, word]
        while rest:
            vertex = 64 * word + lowest_bit(rest)
            tree.uncovered[vertex], rest, count = tree.weights[vertex], rest & rest - ONE, count + 1
    while listed < count:
        for word in range(words):
            options[word] = lacking[word]
        members, least = 0, 1 << 62
        for word in range(words):
            while options[word]:
                vertex = 64 * word + lowest_bit(options[word])
                tree.clique[members], members = vertex, members + 1
                least = min(least, tree.uncovered[vertex])
                for later in range(word, words):
                    options[later] &= tree.adjacent[vertex, later]
        ceiling += least
        for vertex in tree.clique[:members]:
            tree.uncovered[vertex] -= least
            if not tree.uncovered[vertex]:
                lacking[vertex >> 6] ^= ONE << np.uint64(vertex & 63)
                tree.orders[depth, listed], tree.ceilings[depth, listed] = vertex, ceiling
                listed += 1
        tree.counters[_WORDS] += (members + 1) * (words + 4)
    tree.remaining[depth] = count
    tree.counters[_WORDS] += 10
