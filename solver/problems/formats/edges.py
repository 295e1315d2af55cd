"""Files that list edges: spin glasses, max-cut, QUBO, and DIMACS or PACE graphs."""

import math
from dataclasses import replace

import numpy as np

from solver.problems.families import max_cut, qubo, spin_glass, vertex_cover
from solver.problems.formats.text import Line, Rows, Text, check_count, is_number
from solver.problems.limits import checked_size
from solver.problems.problem import Problem
from solver.runtime.errors import InputError

GRAPH_HEADERS = ("edge", "edges", "col", "td", "tw", "vc")
_EDGE, _VERTEX = np.inf, -np.inf


def has_ground_state(text: Text) -> bool:
    """Whether the file opens with an energy and a bit string, then a count of edges."""
    widths = [len(line.words) for line in text.head[:2]]
    return widths == [2, 1] and not text.head[0].words[1].strip("01")


def has_energy_per_spin(text: Text) -> bool:
    return [len(line.words) for line in text.head[:3]] == [1, 1, 3]


def read_ising(text: Text) -> Problem:
    if has_ground_state(text):
        return _with_ground_state(text)
    if has_energy_per_spin(text):
        return _with_energy_per_spin(text)
    return spin_glass(*_listed_once(text))


def read_max_cut(text: Text) -> Problem:
    return max_cut(*_listed_once(text))


def read_qubo(text: Text) -> Problem:
    header = text.head[0]
    if header.words[:2] == ["p", "qubo"]:
        size = checked_size(header.whole(3, "the number of variables"), header.number)
        rows = text.rows(header)
        promised = header.whole(4, "the number of nodes") + header.whole(
            5, "the number of couplers"
        )
        edges, weights = _weighted_edges(rows, size, base=0)
        check_count(promised, len(rows), "entries", header)
        return qubo(size, edges, weights, "min")
    size, edges, weights = _edge_list(text)
    # One triangle stands for the whole symmetric matrix.
    apart = edges[:, 0] != edges[:, 1]
    if not _is_mirrored(size, edges, weights):
        if np.isin(edges[apart] @ [size, 1], edges[apart] @ [1, size]).any():
            raise InputError("gives neither one triangle of Q nor all of a symmetric Q")
        weights = weights * (1 + apart)
    return qubo(size, edges, weights, "min")


def read_vertex_cover(text: Text) -> Problem:
    header, size, promised = _counts(text)
    rows, vertices = _graph_rows(text, header)
    rows.refuse_rows(rows.widths != 2, "expected an edge 'u v'")
    edges, _ = _weighted_edges(rows, size)
    check_count(promised, len(rows), "edges", header)
    costs = np.ones(size)
    if len(vertices):
        vertex_costs = vertices.matrix(2, "a vertex 'n v weight'")
        vertices.refuse_rows(_outside(vertex_costs[:, 0], size, 1), "names no vertex of the graph")
        costs[vertex_costs[:, 0].astype(np.int64) - 1] = vertex_costs[:, 1]
    return vertex_cover(size, edges, costs)


def _with_ground_state(text: Text) -> Problem:
    first, second = text.head[:2]
    energy = first.value(0, "the ground energy")
    state = np.frombuffer(first.words[1].encode(), np.uint8) - ord("0")
    size = checked_size(len(state), first.number)
    rows = text.rows(second)
    problem = spin_glass(size, *_weighted_edges(rows, size, base=0))
    check_count(second.whole(0, "the number of edges"), len(rows), "edges", second)
    actual = problem.evaluate(state)
    if not math.isclose(actual, energy, rel_tol=1e-5, abs_tol=1e-9):
        cause = f"states the energy {energy:.12g}, but its ground state has {actual:.12g}"
        raise InputError(cause, place=first.number)
    return replace(problem, optimum=actual)


def _with_energy_per_spin(text: Text) -> Problem:
    first, second = text.head[:2]
    size = checked_size(first.whole(0, "the number of spins"), first.number)
    energy = second.value(0, "the ground energy per spin") * size
    rows = text.rows(second)
    edges, couplings = _weighted_edges(rows, size)
    if energy > 0:
        raise InputError("expected a ground energy per spin, below 0", place=second.number)
    if len(rows) not in (2 * size, 3 * size):
        check_count(2 * size, len(rows), "edges (two a spin)", first)
    # Only whole couplings let a rounded figure give back the exact energy.
    optimum = float(round(energy)) if (couplings == np.rint(couplings)).all() else None
    return replace(spin_glass(size, edges, couplings), optimum=optimum)


def _counts(text: Text) -> tuple[Line, int, int]:
    """The header `n m` or `p edge n m`, and its two counts."""
    header = text.head[0]
    words = header.words
    at = 2 if words[0] == "p" and words[1:2] and words[1] in GRAPH_HEADERS else 0
    if len(words) < at + 2 or any(map(is_number, words[at + 2 :])):
        raise InputError("expected the numbers of vertices and edges", place=header.number)
    size = checked_size(header.whole(at, "the number of vertices"), header.number)
    return header, size, header.whole(at + 1, "the number of edges")


def _graph_rows(text: Text, header: Line) -> tuple[Rows, Rows]:
    """The rows of edges and the rows of vertex weights, without DIMACS's letters."""
    rows = text.rows(header, marks={"e": _EDGE, "n": _VERTEX})
    firsts = rows.values[rows.starts[:-1]]
    starts = rows.starts - np.append(0, np.cumsum(np.isinf(firsts)))
    rows = Rows(rows.values[np.isfinite(rows.values)], starts, rows.lines)
    return rows.where(firsts != _VERTEX), rows.where(firsts == _VERTEX)


def _edge_list(text: Text) -> tuple[int, np.ndarray, np.ndarray]:
    header, size, promised = _counts(text)
    rows, vertices = _graph_rows(text, header)
    vertices.refuse_rows(vertices.widths >= 0, "only a vertex cover has vertex weights")
    edges, weights = _weighted_edges(rows, size)
    check_count(promised, len(rows), "edges", header)
    return size, edges, weights


def _listed_once(text: Text) -> tuple[int, np.ndarray, np.ndarray]:
    size, edges, weights = _edge_list(text)
    if _is_mirrored(size, edges, weights):
        raise InputError("lists every edge in both directions, which may count twice; keep one")
    return size, edges, weights


def _is_mirrored(size: int, edges: np.ndarray, weights: np.ndarray) -> bool:
    """Whether there are edges between different vertices, each of them in both directions."""
    up, down = edges[:, 0] < edges[:, 1], edges[:, 0] > edges[:, 1]
    if not 0 < up.sum() == down.sum():
        return False
    upper = np.sort(edges[up] @ [size, 1] + 1j * weights[up])
    return bool((upper == np.sort(edges[down] @ [1, size] + 1j * weights[down])).all())


def _weighted_edges(
    rows: Rows, size: int, base: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Rows `i j w`, or all `i j`. Without a `base`, they count from 1 unless a 0 appears."""
    weighted = not len(rows) or rows.widths[0] != 2 or base is not None
    table = rows.matrix(3, "an edge 'i j weight'") if weighted else rows.matrix(2, "an edge 'i j'")
    ends = table[:, :2]
    if base is None:
        base = 0 if len(rows) and ends.min() == 0 and ends.max() < size else 1
    bad = np.zeros(table.shape, np.bool_)
    bad[:, :2] = _outside(ends, size, base)
    rows.refuse_values(bad.ravel(), f"is not a variable from {base} to {size - 1 + base:,}")
    return ends.astype(np.int64) - base, table[:, 2] if weighted else np.ones(len(rows))


def _outside(indices: np.ndarray, size: int, base: int) -> np.ndarray:
    return (indices < base) | (indices >= size + base) | (indices != np.rint(indices))
