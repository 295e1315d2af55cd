"""Edges without counts above them: `u v` or `u v weight`, where nodes are names or numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.formats.cells import cells_of, is_numeric, separator_of
from solver.problems.formats.graph import EdgeList
from solver.problems.formats.source import InstanceFile, check_decoded, without_comment
from solver.problems.formats.text import Text
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.tables import TABLE_SUFFIXES as _SHEETS
from solver.runtime.tables import Table

SUFFIXES = (".edges", ".edgelist", ".el", ".ncol", ".coo")
TABLE_SUFFIXES = (*SUFFIXES, *_SHEETS)
# networkx writes an edge's attributes as a dict.
_ATTRIBUTES = re.compile(r'"?\{.*\}"?\s*$')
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
    nodes = np.unique(ends)
    checked_size(len(nodes))
    if nodes[-1] - nodes[0] == len(nodes) - 1:
        return range(int(nodes[0]), int(nodes[-1]) + 1), (ends - nodes[0]).astype(np.int32)
    return nodes.tolist(), np.searchsorted(nodes, ends).astype(np.int32)


@collector_paused()
def _named(file: InstanceFile, first_line: int) -> EdgeList:
    separator, rows, lines = _separator(file), [], []
    for number, line in file.lines():
        if number >= first_line and (cells := _cells(without_comment(line), separator)):
            rows.append(cells)
            lines.append(number)
    if not rows:
        raise InputError("holds no edges")
    width = 3 if len(rows[0]) == 3 else 2
    for cells, number in zip(rows, lines, strict=True):
        if len(cells) != width or not all(cells):
            raise InputError(f"expected an edge 'u v{' weight' * (width - 2)}'", place=number)
    counts = Counter(node for cells in rows for node in cells[:2])
    if width == 2 and _is_heading(rows, counts, lines[0], separator):
        for heading in rows.pop(0):
            del counts[heading]
        del lines[0]
    try:
        check_decoded("".join(counts))
    except InputError as error:
        raise InputError(error.cause) from None
    weights = _weights(Table(rows, lines, separator)) if width == 3 else np.ones(len(rows))
    is_numbered = all(map(_is_numbering, counts))
    codes = {node: int(node) if is_numbered else at for at, node in enumerate(counts)}
    ends = np.array([codes[node] for cells in rows for node in cells[:2]]).reshape(-1, 2)
    names, edges = _renumbered(ends)
    return EdgeList(names if is_numbered else list(counts), edges, weights, "listed")


def _is_heading(rows: list[list[str]], counts: Counter[str], line: int, separator: str) -> bool:
    """Whether the first of rows of two cells names the columns. Then its words come only once."""
    first = rows[0]
    if len(rows) < 2 or any(counts[cell] > 1 or is_numeric(cell) for cell in first):
        return False
    if sum(map(is_numeric, counts)) == len(counts) - 2:
        return True
    if _HEADINGS.fullmatch("|".join(first).lower()) and not re.search(r"\d", rows[1][0]):
        return True
    if separator == " ":
        return False
    cause = "could be an edge or the columns' names; put 'source,target' as the first line"
    if [cell.lower() for cell in first] != ["source", "target"]:
        raise InputError(cause, place=line)
    return True


def _weights(table: Table) -> np.ndarray:
    everything = range(len(table.rows))
    weights = table.numbers(2, everything)
    if (bad := ~(np.abs(weights) <= MAX_MAGNITUDE)).any():
        raise table.error("expected a weight", int(bad.argmax()))
    if np.abs(weights).max() < EXACT_BELOW:
        return weights
    pairs = zip(table.cells(2, everything), weights.tolist(), strict=True)
    return np.array([int(c) if re.fullmatch("[-+]?[0-9]+", c) else w for c, w in pairs], object)
