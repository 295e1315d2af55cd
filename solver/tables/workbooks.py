"""The cells of Excel and OpenDocument workbooks as text, through calamine."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from typing import Any

from solver.runtime.errors import InputError
from solver.runtime.files import MAX_FILE_BYTES, AnyPath

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"[^>]*[^/]>')


class AmbiguousSheet(InputError):
    """A workbook with data on several sheets; `candidates` are their names."""

    def __init__(self, candidates: Iterable[str], file: AnyPath | None = None) -> None:
        self.candidates = list(candidates)
        super().__init__(f"has several sheets; choose {' or '.join(self.candidates)}", file)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return AmbiguousSheet, (self.candidates, self.file)


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _COMPOUND_FILE))


def sheet_rows(content: bytes, sheet: str | None, most_cells: int) -> list[list[str]]:
    """The rows of the named sheet from its first, or of the only visible sheet that has data."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(_ZIP):
            _check_size(content, most_cells)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is None:
            shown = (one for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible)
            sheets = [book.get_sheet_by_name(one.name, load_merged_cells=False) for one in shown]
            sheets = [one for one in sheets if one.height]
        else:
            names = [name for name in book.sheet_names if name.casefold() == sheet.casefold()]
            if not names:
                raise InputError(f'has no sheet "{sheet}", only {", ".join(book.sheet_names)}')
            sheets = [book.get_sheet_by_name(names[0], load_merged_cells=False)]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"is not a workbook that can be read: {error}") from error
    if len(sheets) > 1:
        raise AmbiguousSheet(one.name for one in sheets)
    if not sheets or not sheets[0].start:
        return []
    rows = [list(map(_text, row)) for row in sheets[0].to_python(preserve_errors=True)]
    return [[] for _ in range(sheets[0].start[0])] + rows


def _check_size(content: bytes, most_cells: int) -> None:
    """calamine fills the whole rectangle around a sheet's cells, however few they are."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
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
    if isinstance(cell, datetime.timedelta):
        return _text(cell.total_seconds())
    # An error such as #DIV/0! has its text as a value.
    return str(getattr(cell, "value", cell))
