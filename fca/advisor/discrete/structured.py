"""Race instances with the structure that users' models have, beside the ordinary generators'."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator as Random

from solver.problems import families
from solver.problems.generators import generate
from solver.problems.problem import Clauses, Problem

_COLOURS = 4


def _graph(random: Random, size: int, degree: float) -> np.ndarray:
    edges = random.integers(size, size=(round(size * degree / 2), 2))
    return edges[edges[:, 0] != edges[:, 1]]


def _cut(random: Random, size: int, degree: float) -> Problem:
    edges = _graph(random, size, degree)
    return families.max_cut(size, edges, np.ones(len(edges)))


def _qubo(random: Random, size: int) -> Problem:
    edges = np.column_stack(np.triu_indices(size))
    return families.qubo(size, edges, random.integers(-100, 101, len(edges)) * 1.0, "min")


def _tour(random: Random, size: int) -> Problem:
    """Cities in a square. Variable c · size + t is 1 if city c is visited at time t."""
    points = random.integers(1000, size=(size, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2).round()
    same, penalty = np.eye(size), 4 * distances.max()
    steps = np.kron(distances, np.roll(same, 1, 0) + np.roll(same, -1, 0))
    clashes = np.kron(same, 1 - same) + np.kron(1 - same, same) - np.eye(size**2)
    matrix = np.triu(steps + penalty * clashes)
    return families.qubo(size**2, np.argwhere(matrix), matrix[matrix != 0], "min")


def _packing(random: Random, size: int) -> Problem:
    """An independent set, with each edge as a penalty."""
    edges, loops = _graph(random, size, 8), np.arange(size).repeat(2).reshape(-1, 2)
    weights = np.repeat([-2.0, 1.0], [len(edges), size])
    return families.qubo(size, np.vstack([edges, loops]), weights, "max")


def _colouring(random: Random, size: int) -> Problem:
    """Hard clauses give each vertex one colour, and soft ones want an edge's ends to differ."""
    literals = np.arange(1, size * _COLOURS + 1).reshape(size, _COLOURS)
    clauses: list[tuple[list[int], float | None]] = [(own, None) for own in literals.tolist()]
    clauses += [([*pair], None) for own in (-literals).tolist() for pair in combinations(own, 2)]
    for edge in _graph(random, size, 12):
        weight = float(random.integers(1, 20))
        clauses += [(pair, weight) for pair in (-literals[edge].T).tolist()]
    return Problem(size=literals.size, sense="min", family="maxsat", clauses=Clauses.of(clauses))


_KINDS: dict[str, Callable[..., Problem]] = {
    "cut": _cut,
    "qubo": _qubo,
    "tour": _tour,
    "packing": _packing,
    "colouring": _colouring,
}


def race_instance(kind: str, seed: int, **parameters: Any) -> Problem:
    if kind not in _KINDS:
        return generate(kind, seed, prove=False, **parameters)
    name = "-".join(map(str, [kind, *parameters.values(), f"seed{seed}"]))
    random = np.random.default_rng(list(name.encode()))
    return replace(_KINDS[kind](random, **parameters), name=name)
