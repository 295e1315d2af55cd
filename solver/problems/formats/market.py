"""MatrixMarket files, sparse or dense."""

import numpy as np

from solver.problems.formats.graph import EdgeList, Listing, numbered_edges
from solver.problems.formats.source import InstanceFile
from solver.problems.formats.text import check_count
from solver.problems.limits import checked_size
from solver.runtime.errors import InputError


def _banner(file: InstanceFile) -> list[str]:
    """Its words: "matrixmarket", "matrix", the storage, the kind of entry, the symmetry."""
    line = file.start[:200].partition("\n")[0].lower()
    return line.lstrip("% ").split() if line.startswith("%") else []


def weighted(file: InstanceFile) -> bool | None:
    banner = _banner(file)
    return "pattern" not in banner if banner[:1] == ["matrixmarket"] else None


def read(file: InstanceFile) -> EdgeList:
    banner, header = _banner(file), file.text.first
    if "complex" in banner or not {"general", "symmetric"} & set(banner):
        raise InputError("must be a real, integer or pattern matrix, general or symmetric", None, 1)
    size = checked_size(header.whole(0, "the number of rows"), header.number)
    if header.whole(1, "the number of columns") != size:
        raise InputError("the matrix must be square", place=header.number)
    listing: Listing = "symmetric" if "symmetric" in banner else "matrix"
    if "array" not in banner:
        graph = numbered_edges(file.text.blocks(header), size, listing, base=1)
        check_count(header.whole(2, "the number of entries"), len(graph.edges), "entries", header)
        return graph
    # Entries run down the columns; a symmetric matrix gives each from the diagonal on.
    values = np.concatenate([[], *(rows.exact(slice(None)) for rows in file.text.blocks(header))])
    lengths = np.arange(size, 0, -1) if listing == "symmetric" else np.full(size, size)
    check_count(int(lengths.sum()), len(values), "entries", header)
    columns = np.repeat(np.arange(size, dtype=np.int32), lengths)
    row_numbers = np.concatenate([np.arange(size - n, size, dtype=np.int32) for n in lengths])
    kept = values != 0
    edges = np.column_stack([columns[kept], row_numbers[kept]])
    return EdgeList(range(1, size + 1), edges, values[kept], listing)
