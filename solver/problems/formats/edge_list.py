"""Edges without counts above them: `u v` or `u v weight`, where nodes are names or numbers."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.formats.cells import CellRows
from solver.problems.formats.graph import EdgeList
from solver.problems.formats.rows import GrowingArray
from solver.problems.formats.source import UNDECODED, InstanceFile
from solver.problems.formats.text import Line, Text
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.polynomials import numbered_or_named
from solver.runtime.errors import InputError
from solver.tables.columns import Column
from solver.tables.headers import EdgeMargins, edge_margins, guess_header_of_pairs, is_edge
from solver.tables.numbers import is_number, plain_text
from solver.tables.reading import TABLE_SUFFIXES as _SHEETS
from solver.tables.reading import Table

SUFFIXES = (".edges", ".edgelist", ".el", ".ncol", ".coo")
TABLE_SUFFIXES = (*SUFFIXES, *_SHEETS)
# In a smaller graph, a first edge often looks like counts by chance.
_FEWEST_COUNTED = 5


def _top(file: InstanceFile) -> EdgeMargins:
    return edge_margins(file.once(CellRows).opening)


def weighted(file: InstanceFile) -> bool | None:
    top = file.once(_top)
    rows = [cells for _, cells in top.edges]
    if top.columns:
        return len(top.columns) > 2 or max(map(len, rows), default=0) > 2
    width = len(rows[-1]) if rows else 0
    edges = [cells for cells in rows if is_edge(cells, width)]
    # If the name says so, one bad row leaves a list of edges, whose reader names it.
    spared = len(rows) > 3 and file.suffix in TABLE_SUFFIXES
    if width not in (2, 3) or len(edges) < max(1, len(rows) - spared):
        return None
    nodes = [node for cells in edges for node in cells[:2]]
    # Two words a line may be prose; in a graph, nodes come again.
    is_graph = len(set(nodes)) < len(nodes) or all(map(is_number, nodes))
    if not (is_graph or file.suffix in TABLE_SUFFIXES):
        return None
    return any(cells[2:] not in ([], ["1"]) for cells in edges)


def read(file: InstanceFile, may_be_counted: bool = True) -> EdgeList:
    """`may_be_counted` is false in a format that never opens with a line of counts."""
    top = file.once(_top)
    if not top.edges:
        raise InputError("holds no edges")
    graph, (line, first) = _edges(file, top), top.edges[0]
    if may_be_counted and len(first) == 3 and all(map(_is_numbering, first)) and not top.columns:
        # As in "n m 1" and "n n m": as many as the other rows, beside the number of vertices.
        size, *counts = map(int, first)
        if len(graph.edges) - 1 in counts and size >= max(graph.size - 1, _FEWEST_COUNTED):
            raise InputError("could be an edge or counts; write counts as 'n m'", place=line)
    return graph


def _edges(file: InstanceFile, top: EdgeMargins) -> EdgeList:
    width = 3 if len(top.edges[-1][1]) > 2 else 2
    nodes = [node for _, cells in top.edges for node in cells[:2]]
    is_plain = top.columns in (None, list(range(width))) and all(map(_is_numbering, nodes))
    if is_plain and not file.is_handmade:
        with suppress(InputError):
            return _numbered(file, width, top.edges[0][0])
    return _named(file.once(CellRows), top, width)


def _is_numbering(node: str) -> bool:
    return node.isascii() and node.isdecimal() and len(node) < 16 and str(int(node)) == node


def _numbered(file: InstanceFile, width: int, first_line: int) -> EdgeList:
    """A large file of nothing but numbers, at numpy's speed."""
    ends, weights = GrowingArray(np.int64), GrowingArray(np.float64)
    for rows in Text(file.blocks, dimacs=False).blocks(Line(first_line - 1, [])):
        pairs = rows.matrix(width, "an edge")[:, :2]
        if ((pairs < 0) | (pairs >= EXACT_BELOW) | (pairs != np.rint(pairs))).any():
            raise InputError("has nodes that are names")
        ends.extend(pairs)
        weights.extend(rows.exact(slice(2, None, 3)) if width == 3 else np.ones(len(rows)))
    return EdgeList(*_renumbered(ends.array()), weights.array(), "listed")


def _renumbered(ends: np.ndarray) -> tuple[Sequence[Any], np.ndarray]:
    """The nodes that appear, in order, and the edges between their positions."""
    if ends.max() < 4 * ends.size:
        appears = np.bincount(ends.ravel()) > 0
        nodes, edges = np.flatnonzero(appears), (np.cumsum(appears, dtype=np.int32) - 1)[ends]
    else:
        nodes, edges = np.unique(ends, return_inverse=True)
    checked_size(len(nodes))
    return numbered_or_named(nodes.tolist()), edges.reshape(-1, 2).astype(np.int32, copy=False)


def _named(rows: CellRows, top: EdgeMargins, width: int) -> EdgeList:
    columns = _columns(top, width)
    first_line, picked, needed = top.edges[0][0], itemgetter(*columns), max(columns) + 1
    most = len(top.titles[-1][1]) if top.columns else width
    # Each node's code, and each distinct weight's with the line on which it comes first.
    nodes: dict[str, int] = {}
    spellings: dict[str, int] = {}
    ends, weight_codes, weight_lines = array("i"), array("i"), list[int]()
    for number, row in rows:
        if number < first_line:
            continue
        if not needed <= len(row) <= most or "" in (cells := picked(row)):
            cause = f"expected an edge 'u v{' weight' * len(columns[2:])}'"
            square = ", or a row of a square matrix" * (len(row) > most and not top.columns)
            raise InputError(cause + square, place=number)
        ends.append(nodes.setdefault(cells[0], len(nodes)))
        ends.append(nodes.setdefault(cells[1], len(nodes)))
        if len(cells) == 3:
            weight_codes.append(spellings.setdefault(cells[2], len(spellings)))
            weight_lines += [number] * (len(spellings) - len(weight_lines))
    for number, cells in top.titles:
        if not top.columns and 1 < len(cells) <= 3 and any(cell in nodes for cell in cells[:2]):
            raise InputError(f"expected an edge 'u v{' weight' * (width - 2)}'", place=number)
    names, edges = list(nodes), np.array(ends, np.int32).reshape(-1, 2)
    if not top.columns and width == 2 and _is_heading(names, edges, first_line, rows.separator):
        names, edges = names[2:], edges[1:] - 2
    weights = np.ones(len(edges))
    if spellings:
        table = Table([[cell] for cell in spellings], weight_lines, rows.separator)
        weights = _weights(table.under_blank_header().column(0))[np.array(weight_codes)]
    if all(map(_is_numbering, names)):
        return EdgeList(*_renumbered(np.array(list(map(int, names)))[edges]), weights, "listed")
    _check_names(names, is_typed=rows.is_table)
    return EdgeList(names, edges, weights, "listed")


def _columns(top: EdgeMargins, width: int) -> list[int]:
    """Under a header that names no weight, a lone further column of numbers is one."""
    if not top.columns:
        return list(range(width))
    line, header = top.titles[-1]
    weights = top.columns[2:] or [
        at
        for at, heading in enumerate(header)
        if at not in top.columns
        and heading.lower() not in ("", "id", "index", "key")
        and any(is_number("".join(cells[at : at + 1])) for _, cells in top.edges)
    ]
    if len(weights) > 1:
        choices = " or ".join(f'"{header[at]}"' for at in weights)
        raise InputError(f'{choices} could be the weight; call one column "weight"', place=line)
    return top.columns[:2] + weights


def _is_heading(names: list[str], edges: np.ndarray, line: int, separator: str) -> bool:
    """Whether the first of rows of two cells names the columns. Then its words come only once."""
    if len(edges) < 2 or edges[0, 1] == 0 or edges[1:].min() < 2 or any(map(is_number, names[:2])):
        return False
    nodes = Column.of("", names[2:])
    guess = guess_header_of_pairs([replace(nodes, name=name) for name in names[:2]])
    if guess.doubt and separator != " ":
        cause = "could be an edge or the columns' names; put 'source,target' as the first line"
        raise InputError(cause, place=line)
    return bool(guess.answer and not guess.doubt)


def _check_names(names: list[str], is_typed: bool) -> None:
    checked_size(len(names))
    if any(UNDECODED in name for name in names):
        raise InputError("is not UTF-8 text; save it as UTF-8")
    spelled: dict[str, str] = {}
    for name in names if is_typed else ():
        key = plain_text(name).casefold().removesuffix(".")
        if sum(map(str.isalpha, key)) > 2 and spelled.setdefault(key, name) != name:
            cause = f'"{spelled[key]}" and "{name}" could be one node or two'
            raise InputError(f"{cause}; spell them alike, or further apart")


def _weights(column: Column) -> np.ndarray:
    weights = column.values
    if (bad := ~(np.abs(weights) <= MAX_MAGNITUDE)).any():
        cell = column.cell(int(bad.argmax()))
        raise InputError(f'expected a weight, found "{cell}"', place=column.line_of(cell))
    if np.abs(weights).max() < EXACT_BELOW:
        return weights
    pairs = zip(column.cells(), weights.tolist(), strict=True)
    return np.array([int(c) if re.fullmatch("[-+]?[0-9]+", c) else w for c, w in pairs], object)
