"""The cells of Excel and OpenDocument workbooks as text, through calamine."""

import datetime
import io
import re
import zipfile
import zlib
from functools import partial
from itertools import product
from typing import Any
from xml.etree.ElementTree import ParseError

from solver.runtime.errors import InputError
from solver.runtime.files import MAX_FILE_BYTES
from solver.tables import markup
from solver.tables.choices import Ambiguous
from solver.tables.numbers import AmbiguousNumber, decimal_mark, is_number, number_readings

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"[^>]*[^/]>')
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
    *(ParseError, KeyError, StopIteration, ValueError),
)


class AmbiguousSheet(Ambiguous):
    """A workbook with data on several sheets; the `options` are their names."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def sheet_rows(content: bytes, sheet: str | None, most_cells: int) -> tuple[list[list[str]], bool]:
    """The rows of the named sheet from its first, or of the only visible sheet that has data.

    Also says whether it has merged cells, each of which now has its value in every part.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
        members = archive.namelist() if archive else []
        if archive:
            _check_size(archive, most_cells)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        load = partial(book.get_sheet_by_name, load_merged_cells="content.xml" not in members)
        if sheet is None:
            shown = (one for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible)
            sheets = [found for one in shown if (found := load(one.name)).height]
        else:
            sheets = [
                load(name) for name in book.sheet_names if name.casefold() == sheet.casefold()
            ]
            if not sheets:
                raise InputError(f'has no sheet "{sheet}", only {", ".join(book.sheet_names)}')
        if len(sheets) > 1:
            names = {one.name: one.name for one in sheets}
            cause = f"has several sheets; choose {' or '.join(names)}"
            raise AmbiguousSheet(cause, open_choice="sheet", options=names)
        if not sheets or not (start := sheets[0].start):
            return [], False
        if archive and "content.xml" in members:
            merges = markup.open_document_merges(archive, sheets[0].name)
        else:
            merges = sheets[0].merged_cell_ranges
        if archive and "xl/workbook.xml" in members:
            markup.check_excel(archive, sheets[0].name)
        markup.check_old_excel(content)
    except InputError:
        raise
    except (CalamineError, *_DAMAGE) as error:
        raise InputError(f"is not a workbook that can be read: {error}") from error
    cells = sheets[0].to_python(preserve_errors=True)
    rows = [list(map(_text, row)) for row in cells]
    _keep_numbers_apart(cells, rows, start[0] + 1)
    _fill_merges(rows, merges, start)
    return [[] for _ in range(start[0])] + rows, bool(merges)


def _keep_numbers_apart(cells: list[list[Any]], rows: list[list[str]], first_line: int) -> None:
    """Beside text such as "2,5", the numeric cell 1.125 is written so that it cannot be 1125."""
    texts = {cell.strip() for row in cells for cell in row if isinstance(cell, str)}
    typed = {text for text in texts if ("," in text or text.count(".") > 1) and is_number(text)}
    if not typed:
        return
    # Nor do numeric cells show what the comma in the text "1,250" means.
    is_open = decimal_mark(typed | {text for text in texts if "." in text}) is None
    for column in range(len(rows[0])):
        fractions = [
            row for row, own in zip(rows, cells, strict=True)
            if isinstance(own[column], float) and "." in row[column]
        ]  # fmt: skip
        for line, row in enumerate(rows if is_open and fractions else (), first_line):
            if row[column] in typed and len(number_readings(row[column])) > 1:
                raise AmbiguousNumber(AmbiguousNumber.of(row[column]).cause, place=line)
        for row in fractions:
            row[column] += "0" * (len(number_readings(row[column])) > 1)


def _fill_merges(rows: list[list[str]], merges: list[markup.Merge], start: tuple[int, int]) -> None:
    """A row or column that only makes merged cells larger stays blank."""
    used_rows = list(map(any, rows)) if merges else []
    used_columns = list(map(any, zip(*rows, strict=True))) if merges else []
    banners = []
    for (top, left), (bottom, right) in merges:
        down = range(top - start[0], min(bottom - start[0] + 1, len(used_rows)))
        across = range(left - start[1], min(right - start[1] + 1, len(used_columns)))
        if not (down and across) or min(down[0], across[0]) < 0:
            continue
        if across[0] == 0 and len(across) > 1 and not any(rows[down[0]][1:]):
            banners.append(down[0])
            continue
        for row, column in product(down, across):
            if used_rows[row] and used_columns[column]:
                rows[row][column] = rows[down[0]][across[0]]
    # Text across the table is its title, or below that a section's name or a note.
    for row in filter(None, banners):
        rows[row][0] = f"# {rows[row][0]}" if rows[row][0] else ""


def _check_size(archive: zipfile.ZipFile, most_cells: int) -> None:
    """calamine fills the whole rectangle around a sheet's cells, however few they are."""
    if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
        raise InputError(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MiB, unpacked")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                rows, columns = int(cell[2]), max(columns, _column_number(cell[1]))
            if rows * columns > most_cells:
                raise InputError(f"has more cells than the limit of {most_cells:,}")


def _column_number(letters: bytes) -> int:
    return letters[-1] - 64 + (26 * _column_number(letters[:-1]) if len(letters) > 1 else 0)


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        # The digits that a spreadsheet shows and keeps.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e15 else f"{cell:.15g}"
    if isinstance(cell, datetime.date) and cell.year == 1900 and cell.month <= 2:
        # A day or more in a format such as h:mm:ss comes as a date, counted from this one.
        cell = datetime.datetime.fromisoformat(cell.isoformat()) - datetime.datetime(1899, 12, 31)
    # An error such as #DIV/0! has its text as a value.
    return str(getattr(cell, "value", cell))
