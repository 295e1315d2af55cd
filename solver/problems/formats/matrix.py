"""A square matrix, with or without names or numbers along its top and side."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from solver.problems.formats.cells import cells_of, is_numeric, separator_of
from solver.problems.formats.graph import EdgeList
from solver.problems.formats.source import OPENING_LINES, InstanceFile, without_comment
from solver.problems.formats.text import Text
from solver.problems.limits import checked_size
from solver.runtime.errors import InputError


class _Top(NamedTuple):
    separator: str
    # The first rows of numbers, by line, and the names above their columns.
    rows: dict[int, list[str]]
    columns: list[str]
    has_row_names: bool


def _top(file: InstanceFile) -> _Top | None:
    separator = separator_of([line for _, line in file.opening])
    lines = {number: cells_of(line, separator) for number, line in file.opening}
    margin = min((_blanks(cells) for cells in lines.values() if len(cells) > 1), default=0)
    rows = {number: cells[min(margin, _blanks(cells)) :] for number, cells in lines.items()}
    width, above = len(next(reversed(rows.values()), [])), list[str]()
    for number, cells in list(rows.items()):
        if len(cells) >= max(2, width - 1) and cells[0] and all(map(is_numeric, cells[1:9])):
            break
        # Of numbers, only the size may stand above.
        if len(cells) > 1 and all(map(is_numeric, cells)):
            return None
        above = rows.pop(number)
    if not rows:
        return None
    first = next(iter(rows.values()))
    has_corner = len(above) == len(first) > 1 and not above[0]
    has_row_names = has_corner or not is_numeric(first[0])
    count = len(first) - has_row_names
    is_heading = len(above) in (count, count + has_row_names) and (separator != " " or count > 3)
    return _Top(separator, rows, above[-count:] if is_heading else [], has_row_names)


def _blanks(cells: list[str]) -> int:
    return next((at for at, cell in enumerate(cells) if cell), 0)


def weighted(file: InstanceFile) -> bool | None:
    """None unless the first lines are those of a square matrix."""
    top = file.once(_top)
    widths = {len(cells) - top.has_row_names for cells in top.rows.values()} if top else set()
    if top is None or len(widths) > 1:
        return None
    width, count, first = widths.pop(), len(top.rows), next(iter(top.rows.values()))
    has_numbers = not top.has_row_names and (
        (count == width + 1 and _is_numbering(first))
        or (count == width - 1 and _is_numbering([cells[0] for cells in top.rows.values()]))
    )
    is_cut_off = len(file.opening) == OPENING_LINES and width >= count - 1
    if not (count == width or has_numbers or is_cut_off) or width < 2:
        return None
    return any(cell not in ("0", "1") for cells in top.rows.values() for cell in cells[1:])


def _is_numbering(cells: Iterable[Any]) -> bool:
    texts = [cell if isinstance(cell, str) else f"{cell:.15g}" for cell in cells]
    return any(texts == list(map(str, range(base, base + len(texts)))) for base in (0, 1))


def read_square(file: InstanceFile) -> tuple[Sequence[Any], np.ndarray]:
    """The names of the rows, and the numbers."""
    top = file.once(_top)
    if top is None:
        raise InputError("expected a square matrix of numbers")
    row_names: dict[int, str] = {}

    def numbers() -> Iterator[str]:
        first, block, length = min(top.rows), [], 0
        for number, given in file.lines():
            line = without_comment(given) if number >= first else ""
            if top.has_row_names and line.strip(' \t,;"|'):
                cells = cells_of(line, top.separator)
                row_names[number], *cells = cells[_blanks(cells) :]
                line = top.separator.join(cells)
            block.append(line + "\n")
            if (length := length + len(line)) > 2**18:
                yield "".join(block)
                block, length = [], 0
        yield "".join(block)

    blocks, width = [], 0
    for rows in filter(len, Text(numbers, dimacs=False).blocks()):
        width = width or int(rows.widths[0])
        rows.refuse_rows(rows.widths != width, f"expected {width:,} numbers; write 0 for a blank")
        blocks.append(rows.exact(slice(None)).reshape(-1, width))
    if not blocks:
        raise InputError("holds no numbers")
    matrix, numbering = np.concatenate(blocks), range(1, 1)
    if len(matrix) == width + 1 and not row_names and _is_numbering(matrix[0]):
        numbering, matrix = range(int(matrix[0, 0]), 0), matrix[1:]
    if len(matrix) == width - 1 and not row_names and _is_numbering(matrix[:, 0]):
        numbering, matrix = range(int(matrix[0, 0]), 0), matrix[:, 1:]
    size = checked_size(len(matrix))
    if matrix.shape[1] != size:
        raise InputError(f"has {size:,} rows of {matrix.shape[1]:,} numbers, but must be square")
    names = list(row_names.values()) or top.columns[-size:]
    if row_names and top.columns and names != top.columns and set(names) & set(top.columns):
        if sorted(names) != sorted(top.columns):
            raise InputError("its rows and columns must have the same names")
        places = {name: at for at, name in enumerate(top.columns)}
        matrix = matrix[:, [places[name] for name in names]]
    if names and not _is_numbering(names):
        return names, matrix
    first = int(names[0]) if names else numbering.start
    return range(first, first + size), matrix


def read(file: InstanceFile) -> EdgeList:
    names, matrix = read_square(file)
    return EdgeList(names, np.argwhere(matrix).astype(np.int32), matrix[matrix != 0], "matrix")


def has_diagonal(file: InstanceFile) -> bool:
    """Whether the first rows show more than zeros there, as a graph's matrix does not."""
    top = file.once(_top)
    rows = list(top.rows.values()) if top else []
    cells = [row[at + top.has_row_names :][:1] for at, row in enumerate(rows) if top]
    return any(cell and cell[0].strip("+-0.,e") for cell in cells)


def read_distance_matrix(file: InstanceFile) -> np.ndarray:
    return checked_distances(read_square(file)[1].astype(float))


def checked_distances(matrix: np.ndarray) -> np.ndarray:
    for bad, cause in (
        (~(matrix >= 0), "a distance must be a finite number, 0 or more"),
        (~np.isclose(matrix, matrix.T), "the distance must be the same in both directions"),
    ):
        if bad.any():
            row, column = np.argwhere(bad)[0] + 1
            raise InputError(cause, place=f"row {row}, column {column} of the distances")
    return matrix
