"""Problems on a graph or a matrix in any layout: vertex cover, max-cut, spin glass and QUBO."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from solver.problems.building import folded
from solver.problems.families import max_cut, qubo, spin_glass, vertex_cover
from solver.problems.formats import counted, matrix, metis
from solver.problems.formats import layouts as layout
from solver.problems.formats.entry import AmbiguousFormat, FormatFit, InstanceFormat
from solver.problems.formats.graph import EdgeList, numbered_edges
from solver.problems.formats.parsing import is_number
from solver.problems.formats.source import InstanceFile
from solver.problems.formats.text import check_count
from solver.problems.limits import checked_size
from solver.problems.problem import Problem
from solver.runtime.errors import InputError


def _fit(file: InstanceFile, weighted: bool | None) -> FormatFit:
    """Possible if the file is a graph with weights, without, or (None) either."""
    found = file.once(layout.layouts_of)
    if _is_qbsolv(file) or _has_ground_state(file) or _has_energy_per_spin(file):
        return FormatFit.NO
    if list(found) == [layout.MATRIX] and matrix.has_diagonal(file):
        return FormatFit.NO
    return FormatFit(any(weighted in (None, has_weights) for has_weights in found.values()))


def _vertex_cover_fit(file: InstanceFile) -> FormatFit:
    kind = counted.dimacs_kind(file)
    is_metis = any(each.name == "metis" for each in file.once(layout.layouts_of))
    # Clique and colouring files look the same, and mean neither of our problems.
    is_other = kind == "col" or file.suffix in (".clq", ".col")
    if _fit(file, weighted=False) and (kind or is_metis) and not is_other:
        return FormatFit.USUAL
    return FormatFit.POSSIBLE if kind else _fit(file, weighted=False)


def _matrix_fit(file: InstanceFile) -> FormatFit:
    return FormatFit.NO if counted.dimacs_kind(file) else _fit(file, weighted=True)


def _qubo_fit(file: InstanceFile) -> FormatFit:
    if _is_qbsolv(file):
        return FormatFit.CERTAIN
    return (
        FormatFit.NO if list(file.once(layout.layouts_of)) == [layout.MATRIX] else _matrix_fit(file)
    )


def _graph(file: InstanceFile) -> EdgeList:
    found = list(file.once(layout.layouts_of))
    if found:
        return found[0].read(file)
    # The likelier reader says what is wrong.
    has_counts = any(sum(map(is_number, line.words)) == 2 for line in file.text.head[:1])
    return counted.read(file) if has_counts else layout.LIST.read(file)


def _undirected(build: Callable[..., Problem], file: InstanceFile) -> Problem:
    graph = _graph(file)
    if graph.vertex_weights is not None:
        raise InputError("only a vertex cover has vertex weights")
    graph = graph.undirected()
    return replace(build(graph.size, graph.edges, graph.weights), names=graph.names)


def _read_vertex_cover(file: InstanceFile) -> Problem:
    graph = _graph(file)
    return replace(vertex_cover(graph.size, graph.edges, graph.vertex_weights), names=graph.names)


def _read_ising(file: InstanceFile) -> Problem:
    if _has_ground_state(file):
        return _with_ground_state(file)
    if _has_energy_per_spin(file):
        return _with_energy_per_spin(file)
    return _undirected(spin_glass, file)


def _read_qubo(file: InstanceFile) -> Problem:
    if not _is_qbsolv(file):
        if list(file.once(layout.layouts_of)) == [layout.MATRIX]:
            return _read_matrix(file)
        if len(file.once(layout.layouts_of)) > 1:
            raise AmbiguousFormat(
                {"matrix": MATRIX.description, "coo": "A list of entries 'i j q'"}
            )
        return _qubo(_graph(file))
    header = file.text.first
    size = checked_size(header.whole(3, "the number of variables"), header.number)
    promised = header.whole(4, "the number of nodes") + header.whole(5, "the number of couplers")
    graph = numbered_edges(file.text.blocks(header), size, "listed", base=0)
    check_count(promised, len(graph.edges), "entries", header)
    return _qubo(graph)


def _read_matrix(file: InstanceFile) -> Problem:
    names, square = matrix.read_square(file)
    edges, weights = folded(square)
    del square
    return replace(qubo(len(names), edges, weights, "min"), names=names)


def _qubo(graph: EdgeList) -> Problem:
    if graph.vertex_weights is not None:
        raise InputError("only a vertex cover has vertex weights")
    names, edges, weights = graph.names, graph.edges, graph.coefficients()
    del graph
    return replace(qubo(len(names), edges, weights, "min"), names=names)


def _is_qbsolv(file: InstanceFile) -> bool:
    return any(line.words[:2] == ["p", "qubo"] for line in file.text.head[:1])


def _has_ground_state(file: InstanceFile) -> bool:
    """Whether the file opens with an energy and a bit string, then a count of edges."""
    head = [line.words for line in file.text.head[:3]]
    has_shape = list(map(len, head)) in ([2, 1], [2, 1, 3]) and is_number(head[0][0])
    return has_shape and not head[0][1].strip("01") and file.suffix not in metis.SUFFIXES


def _has_energy_per_spin(file: InstanceFile) -> bool:
    return [len(line.words) for line in file.text.head[:3]] == [1, 1, 3]


def _with_ground_state(file: InstanceFile) -> Problem:
    first, second = file.text.head[:2]
    energy = first.value(0, "the ground energy")
    state = np.frombuffer(first.words[1].encode(), np.uint8) - ord("0")
    size = checked_size(len(state), first.number)
    graph = numbered_edges(file.text.blocks(second), size, "listed", base=0)
    check_count(second.whole(0, "the number of edges"), len(graph.edges), "edges", second)
    problem = spin_glass(size, graph.edges, graph.weights)
    actual = problem.evaluate(state)
    if not math.isclose(actual, energy, rel_tol=1e-5, abs_tol=1e-9):
        cause = f"states the energy {energy:.12g}, but its ground state has {actual:.12g}"
        raise InputError(cause, place=first.number)
    return replace(problem, optimum=actual)


def _with_energy_per_spin(file: InstanceFile) -> Problem:
    first, second = file.text.head[:2]
    size = checked_size(first.whole(0, "the number of spins"), first.number)
    energy = second.value(0, "the ground energy per spin") * size
    graph = numbered_edges(file.text.blocks(second), size, "listed")
    if energy > 0:
        raise InputError("expected a ground energy per spin, below 0", place=second.number)
    if len(graph.edges) not in (2 * size, 3 * size):
        check_count(2 * size, len(graph.edges), "edges (two a spin)", first)
    problem = spin_glass(size, graph.edges, graph.weights)
    # Only whole couplings let a rounded figure give back the exact energy.
    optimum = None if (graph.weights % 1).any() else float(round(energy))
    return replace(problem, optimum=optimum, names=graph.names)


VERTEX_COVER = InstanceFormat(
    name="vertexcover",
    description="Vertex cover: the fewest vertices that touch every edge",
    suffixes=(".gph", ".gr", *metis.SUFFIXES),
    titles=r".*vertex[-_ ]?cover.*",
    fit=_vertex_cover_fit,
    read=_read_vertex_cover,
)
MAX_CUT = InstanceFormat(
    name="maxcut",
    description="Max-cut: maximise the weight of the cut edges",
    suffixes=(".maxcut", ".mc", ".rud", ".rudy"),
    # As in the Gset and Biq Mac libraries.
    titles=r"g\d{1,2}|(g05|pm1[sd]|p?w0[159])_\d+\.\d|(t[23]g\d+|ising\d\.\d-\d+)_\d{4}"
    r"|.*max[-_ ]?cut.*",
    fit=lambda file: _fit(file, weighted=None),
    read=lambda file: _undirected(max_cut, file),
)
ISING = InstanceFormat(
    name="ising",
    description="Spin glass: minimise −Σ J·s_i·s_j",
    suffixes=(".ising",),
    fit=lambda file: (
        FormatFit.CERTAIN
        if _has_ground_state(file) or _has_energy_per_spin(file)
        else _matrix_fit(file)
    ),
    read=_read_ising,
)
QUBO = InstanceFormat(
    name="qubo",
    description="QUBO: minimise x'Qx, or maximise it on request",
    suffixes=(".qubo", ".sparse"),
    titles=r".*qubo.*",
    fit=_qubo_fit,
    read=_read_qubo,
    options=("maximize",),
)
MATRIX = InstanceFormat(
    name="matrix",
    description="QUBO as a square matrix: minimise x'Qx, or maximise it on request",
    suffixes=QUBO.suffixes,
    titles=QUBO.titles,
    fit=lambda file: FormatFit(layout.MATRIX in file.once(layout.layouts_of)),
    read=_read_matrix,
    options=("maximize",),
)
