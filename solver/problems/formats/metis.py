"""METIS graphs: `n m [code [weights]]`, then a line of neighbours for each vertex."""

import numpy as np

from solver.problems.formats.graph import EdgeList
from solver.problems.formats.source import InstanceFile, without_comment
from solver.problems.formats.text import check_count
from solver.problems.limits import checked_size
from solver.runtime.errors import InputError

SUFFIXES = (".graph", ".metis")


def _flags(file: InstanceFile) -> tuple[bool, bool, bool]:
    """Whether the lines hold vertex sizes, vertex weights and edge weights."""
    code = "".join(file.text.first.words[2:3]).zfill(3)
    return code[-3] == "1", code[-2] == "1", code[-1] == "1"


def weighted(file: InstanceFile) -> bool | None:
    first, *below = [line.words for line in file.text.head] or [[]]
    if not (below and 2 <= len(first) <= 4 and all(map(str.isdecimal, first))):
        return None
    if "".join(first[2:3]).strip("01") or not all(words[0].isdecimal() for words in below):
        return None
    is_ragged = len({len(words) for words in below}) > 1
    is_named = file.suffix in SUFFIXES
    if not (is_named or is_ragged or len(below[0]) > 3):
        return None
    size, edges, (has_sizes, has_costs, has_weights) = int(first[0]), int(first[1]), _flags(file)
    lines = numbers = 0
    for rows in file.text.blocks(file.text.first):
        lines, numbers = lines + len(rows), numbers + len(rows.values)
    expected = size * (has_sizes + has_costs) + 2 * edges * (1 + has_weights)
    # A damaged file is still METIS if its name says so and it is no list of edges.
    fits = lines <= size and (numbers == expected or (is_named and is_ragged))
    return has_weights if fits else None


def read(file: InstanceFile) -> EdgeList:
    header = file.text.first
    size = checked_size(header.whole(0, "the number of vertices"), header.number)
    has_sizes, has_costs, has_weights = _flags(file)
    if header.words[3:] not in ([], ["0"], ["1"]):
        raise InputError("has several weights for each vertex; keep one", place=header.number)
    rows = file.text.rows(header)
    owners = np.arange(size)
    if len(rows) < size:
        # A blank line is a vertex without neighbours, and a comment is none.
        comments = [n for n, line in file.lines() if line.strip() and not without_comment(line)]
        skipped = np.searchsorted(comments, rows.lines) - np.searchsorted(comments, header.number)
        owners = rows.lines - header.number - 1 - skipped
        rows.refuse_rows(owners >= size, f"is past the header's {size:,} vertices")
    leading, step = has_sizes + has_costs, 1 + has_weights
    degrees, odd = np.divmod(rows.widths - leading, step)
    rows.refuse_rows((degrees < 0) | (odd > 0), "does not hold what the header's code promises")
    columns = np.arange(len(rows.values)) - np.repeat(rows.starts[:-1], rows.widths) - leading
    is_neighbour = (columns >= 0) & (columns % step == 0)
    outside = (rows.values < 1) | (rows.values > size) | (rows.values != np.rint(rows.values))
    rows.refuse_values(is_neighbour & outside, f"is not a vertex from 1 to {size:,}")
    at = np.flatnonzero(is_neighbour)
    check_count(2 * header.whole(1, "the number of edges"), len(at), "neighbours", header)
    edges = np.column_stack([np.repeat(owners, degrees), rows.values[at] - 1]).astype(np.int32)
    weights = rows.exact(at + 1) if has_weights else np.ones(len(at))
    if has_costs:
        check_count(size, len(rows), "vertices", header)
    costs = rows.exact(rows.starts[:-1] + has_sizes) if has_costs else None
    graph = EdgeList(range(1, size + 1), edges, weights, "matrix", costs)
    if len(edges) and not graph.is_mirrored():
        raise InputError("lists an edge under only one of its two vertices")
    return graph
