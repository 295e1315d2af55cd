"""A square matrix, with or without names or numbers along its top and side."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from solver.problems.formats.cells import CellRows
from solver.problems.formats.graph import EdgeList
from solver.problems.formats.rows import GrowingArray
from solver.problems.formats.source import OPENING_LINES, InstanceFile
from solver.problems.formats.text import Line, Text
from solver.problems.limits import checked_size
from solver.runtime.errors import InputError
from solver.tables.headers import Margins, is_counting, leading_blanks, matrix_margins
from solver.tables.numbers import is_number, plain_text

_BLOCK_CELLS = 2**18


def _top(file: InstanceFile) -> Margins | None:
    lines = file.once(CellRows)
    return matrix_margins(lines.opening, spaced=lines.separator == " ")


def weighted(file: InstanceFile) -> bool | None:
    """None unless the first lines are those of a square matrix."""
    if file.array is not None:
        return not np.isin(file.array[:OPENING_LINES], (0, 1)).all()
    top = file.once(_top)
    if top is None:
        return None
    rows = [cells[top.has_row_names :] for cells in top.rows.values()]
    width, count = max(map(len, rows)), len(rows)
    whole = sum(len(row) == width and all(map(is_number, row[:9])) for row in rows)
    has_numbers = not top.has_row_names and (
        (count == width + 1 and _is_numbering(rows[0]))
        or (count == width - 1 and _is_numbering(row[0] for row in rows))
    )
    is_cut_off = len(file.once(CellRows).opening) == OPENING_LINES and width >= count - 1
    is_square = count == width or has_numbers or is_cut_off
    # In a spreadsheet, a few bad rows leave a matrix, whose reader names them.
    is_damaged = width > 3 and file.once(CellRows).is_table and 2 * whole >= count
    if width < 2 or not (is_square and (whole == count or is_damaged)):
        return None
    return any(cell not in ("0", "1") for row in rows for cell in row[1:])


def _is_numbering(cells: Iterable[Any]) -> bool:
    return is_counting([cell if isinstance(cell, str) else f"{cell:.15g}" for cell in cells])


def read_square(file: InstanceFile) -> tuple[Sequence[Any], np.ndarray]:
    """The names of the rows, and the numbers."""
    if file.array is not None:
        return range(len(file.array)), file.array
    top = file.once(_top)
    if top is None:
        raise InputError("expected a square matrix of numbers")
    row_names: dict[int, str] = {}

    lines, first = file.once(CellRows), min(top.rows)

    def numbers() -> Iterator[str]:
        """Blocks of the lines without their names."""
        block, last = list[str](), 0
        for number, cells in (row for row in lines if row[0] >= first):
            if top.has_row_names:
                row_names[number], *cells = cells[leading_blanks(cells) :]
            if lines.is_table:
                _check_cells(cells if top.has_row_names else cells[leading_blanks(cells) :], number)
                cells = [plain_text(cell).replace(" ", "") for cell in cells]
            block += (
                "\n" * (number - last - 1),
                (";" if lines.separator == ";" else " ").join(cells),
                "\n",
            )
            last = number
            if len(block) * len(cells) > _BLOCK_CELLS:
                yield "".join(block)
                block = []
        yield "".join(block)

    # Splitting a large file into cells costs as much as parsing them.
    is_plain = not (top.has_row_names or file.is_handmade)
    text = Text(file.blocks if is_plain else numbers, dimacs=False)
    entries, width = GrowingArray(np.float64), 0
    for rows in filter(len, text.blocks(Line(first - 1, []))):
        width = width or int(rows.widths[0])
        rows.refuse_rows(rows.widths != width, f"expected {width:,} numbers; write 0 for a blank")
        entries.extend(rows.exact(slice(None)))
    if not width:
        raise InputError("holds no numbers")
    matrix, numbering = entries.array().reshape(-1, width), range(1, 1)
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


def _check_cells(cells: list[str], line: int) -> None:
    """Among lines of numbers, a blank would vanish and #DIV/0! would start a comment."""
    for cell in cells:
        if not cell or cell.startswith("#"):
            found = f', found "{cell}"' if cell else "; write 0 for a blank"
            raise InputError(f"expected a number{found}", place=line)


def read(file: InstanceFile) -> EdgeList:
    names, matrix = read_square(file)
    return EdgeList(names, np.argwhere(matrix).astype(np.int32), matrix[matrix != 0], "matrix")


def has_names_twice(file: InstanceFile) -> bool:
    top = file.once(_top)
    return top is not None and top.columns == [cells[0] for cells in top.rows.values()]


def has_diagonal(file: InstanceFile) -> bool:
    """Whether the first rows show more than zeros there, as a graph's matrix does not."""
    if file.array is not None:
        return bool(file.array.diagonal().any())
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
