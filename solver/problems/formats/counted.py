"""Edges below a header that counts them: `n m`, or DIMACS's and PACE's `p edge n m`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from solver.problems.formats import edge_list
from solver.problems.formats.graph import EdgeList, numbered_edges
from solver.problems.formats.parsing import is_number
from solver.problems.formats.rows import Rows
from solver.problems.formats.source import InstanceFile
from solver.problems.formats.text import Line, check_count
from solver.problems.limits import checked_size
from solver.runtime.errors import InputError

_KINDS = ("edge", "edges", "col", "td", "tw", "vc")
_EDGE, _VERTEX = np.inf, -np.inf


def dimacs_kind(file: InstanceFile) -> str | None:
    words = file.text.head[0].words if file.text.head else []
    return words[1] if words[:1] == ["p"] and words[1:2] and words[1] in _KINDS else None


def weighted(file: InstanceFile) -> bool | None:
    if not file.text.head:
        return None
    first, *below = (line.words for line in file.text.head)
    edges = [words[words[0] == "e" :] for words in below if words[0] != "n"]
    has_weights = not edges or len(edges[-1]) != 2
    if dimacs_kind(file):
        return bool(edges) and has_weights
    if (
        sum(map(is_number, first)) != 2
        or not all(map(is_number, first[:2]))
        or "{" in "".join(first)
    ):
        return None
    # Above pairs, two numbers may as well be the first edge of a list without a header.
    return has_weights if has_weights or _is_header(file) else None


def _is_header(file: InstanceFile) -> bool:
    """A header that fits its rows is one. So is one that has lost some, unless the name differs."""
    header, count, largest = file.text.first, 0, 0.0
    size, promised = map(float, header.words[:2])
    try:
        for rows in _without_letters(file, header, []):
            count, largest = count + len(rows), rows.values.max(initial=largest)
    except InputError:
        return file.suffix not in edge_list.TABLE_SUFFIXES and size > 1 and promised > 1
    if file.suffix in edge_list.TABLE_SUFFIXES:
        is_cut_short = size - 1 <= largest and size + 1 < promised
        return largest <= size < promised and (count == promised or is_cut_short)
    return size > 0 and (count == promised or largest <= size)


def read(file: InstanceFile) -> EdgeList:
    header = file.text.first
    at = 2 if dimacs_kind(file) else 0
    if len(header.words) < at + 2 or any(map(is_number, header.words[at + 2 :])):
        raise InputError("expected the numbers of vertices and edges", place=header.number)
    size = checked_size(header.whole(at, "the number of vertices"), header.number)
    promised = header.whole(at + 1, "the number of edges")
    vertex_blocks: list[Rows] = []
    graph = numbered_edges(_without_letters(file, header, vertex_blocks), size, "counted")
    check_count(promised, len(graph.edges), "edges", header)
    if not len(vertices := Rows.joined(vertex_blocks)):
        return graph
    numbers = vertices.matrix(2, "a vertex 'n v weight'")[:, 0] - graph.names[0]
    outside = (numbers < 0) | (numbers >= size) | (numbers != np.rint(numbers))
    vertices.refuse_rows(outside, "names no vertex of the graph")
    given = vertices.exact(slice(1, None, 2))
    weights = np.ones(size, given.dtype)
    weights[numbers.astype(np.int64)] = given
    return replace(graph, vertex_weights=weights)


def _without_letters(file: InstanceFile, header: Line, vertices: list[Rows]) -> Iterator[Rows]:
    """The rows of edges; those of vertex weights are added to `vertices`."""
    for rows in file.text.blocks(header, marks={"e": _EDGE, "n": _VERTEX}):
        firsts = rows.values[rows.starts[:-1]]
        if np.isfinite(firsts).all():
            yield rows
            continue
        is_vertex, is_value = np.repeat(firsts == _VERTEX, rows.widths), np.isfinite(rows.values)
        vertices.append(rows.keeping(is_value & is_vertex))
        yield rows.keeping(is_value & ~is_vertex)
