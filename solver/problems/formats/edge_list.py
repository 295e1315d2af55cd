"""Edges without counts above them: `u v` or `u v weight`, where nodes are names or numbers."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.formats.cells import cells_of, is_numeric, separator_of
from solver.problems.formats.graph import EdgeList
from solver.problems.formats.source import UNDECODED, InstanceFile, without_comment
from solver.problems.formats.text import Text
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.polynomials import numbered_or_named
from solver.runtime.errors import InputError
from solver.runtime.tables import TABLE_SUFFIXES as _SHEETS
from solver.runtime.tables import Table

SUFFIXES = (".edges", ".edgelist", ".el", ".ncol", ".coo")
TABLE_SUFFIXES = (*SUFFIXES, *_SHEETS)
# networkx writes an edge's attributes as a dict.
_ATTRIBUTES = re.compile(r'"?\{.*\}"?\s*$')
_SPECIAL = re.compile(r'["#%/{]')
_WEIGHT = re.compile(r"""['"]weight['"]+: *(?:np\.\w+\()?([^,})]+)""")
_HEADINGS = re.compile(
    r"(source|src|from|tail|start|origin|u|i|row)\W(target|dst|dest\w*|to|head|end|v|j|col\w*)"
    r"|(\w{2,}?)[ _]?[1a]\W\3[ _]?[2b]"
)


def _cells(line: str, separator: str) -> list[str]:
    if attributes := "{" in line and _ATTRIBUTES.search(line):
        weight = _WEIGHT.search(attributes[0])
        return [*cells_of(line[: attributes.start()], separator), weight[1] if weight else "1"]
    return cells_of(line, separator)


def _separator(file: InstanceFile) -> str:
    return separator_of([_ATTRIBUTES.sub("", line) for _, line in file.opening])


def _is_edge(cells: list[str], width: int) -> bool:
    if len(cells) != width or not all(cells) or not all(map(is_numeric, cells[2:])):
        return False
    return not any(is_numeric(cell) and not cell.isdecimal() for cell in cells[:2])


def _opening_edges(file: InstanceFile) -> list[tuple[int, list[str]]]:
    """The first lines from where all are edges. Above may stand a title, but no damaged row."""
    separator = _separator(file)
    rows = [(number, _cells(line, separator)) for number, line in file.opening]
    width = len(rows[-1][1]) if rows else 0
    first = len(rows)
    while first and width in (2, 3) and _is_edge(rows[first - 1][1], width):
        first -= 1
    has_names = not all(is_numeric(cells[0]) for _, cells in rows[first:])
    for _, cells in rows[:first]:
        is_like_edge = has_names and separator != " " and len(cells) == 2 < width and first > 2
        if is_like_edge or 2 * sum(map(is_numeric, cells)) > len(cells):
            return []
    return rows[first:] if first <= 3 else []


def weighted(file: InstanceFile) -> bool | None:
    rows = [cells for _, cells in _opening_edges(file)]
    nodes = [node for cells in rows for node in cells[:2]]
    # Two words a line may be prose; in a graph, nodes come again.
    is_graph = len(set(nodes)) < len(nodes) or all(map(is_numeric, nodes))
    if not rows or not (is_graph or file.suffix in TABLE_SUFFIXES):
        return None
    return any(cells[2:] not in ([], ["1"]) for cells in rows)


def read(file: InstanceFile) -> EdgeList:
    opening = _opening_edges(file)
    nodes = [node for _, cells in opening for node in cells[:2]]
    if not file.is_small and nodes and all(map(_is_numbering, nodes)):
        with suppress(InputError):
            return _numbered(file, len(opening[0][1]))
    return _named(file, opening[0][0] if opening else 1)


def _is_numbering(node: str) -> bool:
    return node.isascii() and node.isdecimal() and len(node) < 16 and str(int(node)) == node


def _numbered(file: InstanceFile, width: int) -> EdgeList:
    """A large file of nothing but numbers, at numpy's speed."""
    ends, weights = [], []
    for rows in Text(file.blocks, dimacs=False).blocks():
        pairs = rows.matrix(width, "an edge")[:, :2]
        if ((pairs < 0) | (pairs >= EXACT_BELOW) | (pairs != np.rint(pairs))).any():
            raise InputError("has nodes that are names")
        ends.append(pairs.astype(np.min_scalar_type(int(pairs.max(initial=0)))))
        weights.append(rows.exact(slice(2, None, 3)) if width == 3 else np.ones(len(rows)))
    return EdgeList(*_renumbered(np.concatenate(ends)), np.concatenate(weights), "listed")


def _renumbered(ends: np.ndarray) -> tuple[Sequence[Any], np.ndarray]:
    """The nodes that appear, in order, and the edges between their positions."""
    if ends.max() < 4 * ends.size:
        appears = np.bincount(ends.ravel()) > 0
        nodes, edges = np.flatnonzero(appears), (np.cumsum(appears, dtype=np.int32) - 1)[ends]
    else:
        nodes, edges = np.unique(ends, return_inverse=True)
    checked_size(len(nodes))
    return numbered_or_named(nodes.tolist()), edges.reshape(-1, 2).astype(np.int32, copy=False)


def _named(file: InstanceFile, first_line: int) -> EdgeList:
    separator, width = _separator(file), 0
    # Each node's code, and each distinct weight's with the line on which it comes first.
    nodes: dict[str, int] = {}
    spellings: dict[str, int] = {}
    ends, weight_codes, weight_lines = array("i"), array("i"), list[int]()
    for number, line in islice(file.lines(), first_line - 1, None):
        is_plain = separator == " " and not _SPECIAL.search(line)
        cells = line.split() if is_plain else _cells(without_comment(line), separator)
        if not cells:
            continue
        width = width or (3 if len(cells) == 3 else 2)
        if len(cells) != width or "" in cells:
            raise InputError(f"expected an edge 'u v{' weight' * (width - 2)}'", place=number)
        ends.append(nodes.setdefault(cells[0], len(nodes)))
        ends.append(nodes.setdefault(cells[1], len(nodes)))
        if width == 3:
            weight_codes.append(spellings.setdefault(cells[2], len(spellings)))
            weight_lines += [number] * (len(spellings) - len(weight_lines))
    if not width:
        raise InputError("holds no edges")
    names, edges = list(nodes), np.array(ends, np.int32).reshape(-1, 2)
    if width == 2 and _is_heading(names, edges, first_line, separator):
        names, edges = names[2:], edges[1:] - 2
    if any(UNDECODED in name for name in names):
        raise InputError("is not UTF-8 text; save it as UTF-8")
    weights = np.ones(len(edges))
    if width == 3:
        table = Table([[cell] for cell in spellings], weight_lines, separator)
        weights = _weights(table)[np.array(weight_codes)]
    if all(map(_is_numbering, names)):
        return EdgeList(*_renumbered(np.array(list(map(int, names)))[edges]), weights, "listed")
    checked_size(len(names))
    return EdgeList(names, edges, weights, "listed")


def _is_heading(names: list[str], edges: np.ndarray, line: int, separator: str) -> bool:
    """Whether the first of rows of two cells names the columns. Then its words come only once."""
    if len(edges) < 2 or edges[0, 1] == 0 or edges[1:].min() < 2 or any(map(is_numeric, names[:2])):
        return False
    first = "|".join(names[:2]).lower()
    if first == "source|target" or all(map(is_numeric, names[2:])):
        return True
    # "node1 node2" is an edge among nodes that are all called so.
    if _HEADINGS.fullmatch(first) and not names[2].startswith(names[0][:-1] or "|"):
        return True
    if separator != " ":
        cause = "could be an edge or the columns' names; put 'source,target' as the first line"
        raise InputError(cause, place=line)
    return False


def _weights(table: Table) -> np.ndarray:
    everything = range(len(table.rows))
    weights = table.numbers(0, everything)
    if (bad := ~(np.abs(weights) <= MAX_MAGNITUDE)).any():
        raise table.error("expected a weight", int(bad.argmax()))
    if np.abs(weights).max() < EXACT_BELOW:
        return weights
    pairs = zip(table.cells(0, everything), weights.tolist(), strict=True)
    return np.array([int(c) if re.fullmatch("[-+]?[0-9]+", c) else w for c, w in pairs], object)
