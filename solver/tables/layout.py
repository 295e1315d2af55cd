"""Finding the table among a sheet's rows: without titles, comments, summaries and blank edges."""

from collections import Counter

from solver.runtime.errors import InputError
from solver.tables.numbers import cross_value, is_word
from solver.tables.stacked import joined_header
from solver.tables.summaries import summary_rows

# The line on which a row starts, and its cells.
NumberedRow = tuple[int, list[str]]


def find_table(
    given: list[NumberedRow],
    has_comments: bool,
    has_merges: bool = False,
    of_variables: bool = False,
) -> tuple[list[list[str]], list[int], str, tuple[int, ...]]:
    """The table's rows at one width, their lines, its title, and the lines of its blank rows."""
    rows = [row for row in given if any(row[1])]
    if of_variables:
        widest = max((len(cells) for _, cells in rows), default=0)
        rows = [
            (line, cells + [""] * (widest - len(cells)) * (len(cells) > 1)) for line, cells in rows
        ]
    width = _usual_width(rows)
    blanks = [row for row in given if not any(row[1])] if len(rows) < len(given) else []
    if has_comments:
        rows = [row for row in rows if not _is_comment(row[1], width)]
    if not rows:
        raise InputError("is empty")
    titles = _count_titles(rows, width)
    title = next(filter(None, rows[0][1])) if titles else ""
    after_titles = rows[titles - 1][0] if titles else 0
    blank_lines = tuple(
        line for line, cells in blanks if line > after_titles and (len(cells) or 1) >= width
    )
    rows = rows[titles:]
    cells = _without_blank_edges(_aligned(rows, width))
    lines = [line for line, _ in rows]
    header, height, spanning = joined_header(cells, has_merges)
    cells[:height], lines[:height] = [header], lines[height - 1 : height]
    if height > 1:
        # pandas leaves a blank row under a header of several rows.
        blank_lines = tuple(line for line in blank_lines if line > lines[1])
    if not of_variables and (summaries := summary_rows(cells, lines)):
        kept = [at for at in range(len(cells)) if at not in summaries]
        cells, lines = [cells[at] for at in kept], [lines[at] for at in kept]
    return cells, lines, title or spanning, blank_lines


def _usual_width(rows: list[NumberedRow]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _is_comment(cells: list[str], width: int) -> bool:
    """A row that starts with # and does not fill the table's width, as the object "#1" does."""
    return cells[0].startswith("#") and len(cells) != width


def _count_titles(rows: list[NumberedRow], width: int) -> int:
    """How many rows stand above the table: short ones, and a lone first cell over a full row."""
    for index, (_, cells) in enumerate(rows[:-1]):
        filled = sum(map(bool, cells))
        if len(cells) >= width - 1 and filled > 1 and len(cells) > 1:
            above_a_header = len(cells) < width and _is_header(rows[index + 1][1], width)
            if not above_a_header or all(map(is_word, rows[-1][1][1:])):
                return index
        elif len(cells) >= width:
            below = next((row for _, row in rows[index + 1 : index + 20] if any(row[1:])), [])
            if not cells[0] or not _is_header(below, width):
                return index
        elif filled > 2 and len(cells) * 2 > width:
            return index
    return len(rows) - 1 if len(rows[-1][1]) >= width else 0


def _is_header(cells: list[str], width: int) -> bool:
    named = [cell for cell in cells[1:] if cell]
    return (
        len(cells) >= width
        and len(named) * 2 >= width
        and any(cross_value(cell) is None for cell in named)
        and (not cells[0] or any(map(is_word, named)))
    )


def _aligned(rows: list[NumberedRow], width: int) -> list[list[str]]:
    """The rows at one width. A short row is refused: its missing cells may have been crosses."""
    first = rows[0][1]
    if len(first) == width - 1 and len(rows) > 1:
        # Either the rows end in a spare separator, or R left out the heading of the names.
        spare = not any(any(cells[width - 1 :]) for _, cells in rows)
        first.insert(len(first) if spare else 0, "")
    width = len(first)
    if not first[-1]:
        width = min(width, max(_filled_width(cells) for _, cells in rows))
    for line, cells in rows:
        if len(cells) == width:
            continue
        if len(cells) < width or any(cells[width:]):
            cause = f"has {len(cells)} cells where line {rows[0][0]} has {width}"
            raise InputError(f"the row {cause}", place=line)
        del cells[width:]
    return [cells for _, cells in rows]


def _filled_width(cells: list[str]) -> int:
    return next(width for width in range(len(cells), 0, -1) if cells[width - 1])


def _without_blank_edges(rows: list[list[str]]) -> list[list[str]]:
    start = next(column for column in range(len(rows[0])) if any(row[column] for row in rows))
    return [row[start:] for row in rows] if start else rows
