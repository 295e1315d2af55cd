"""What calamine does not tell of a sheet: formulas without a value, and OpenDocument's merges."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import count, islice, takewhile
from operator import not_
from xml.etree import ElementTree

from solver.runtime.errors import InputError

# The first and last cell, each as a row and a column from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_RECALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_LONGEST_SHEET = 2**20
# xlwt signs a file as "None", and gives each formula an empty text as its value.
_XLWT_AUTHOR = b"\x5c\x00\x70\x00None  "
_XLWT_FORMULA = re.compile(rb"\x06\x00.{8}\x03\x00{5}\xff\xff", re.DOTALL)


def never_calculated(cell: str = "") -> InputError:
    advice = "open the workbook in Excel or LibreOffice, recalculate it and save it"
    cause = f"has formulas that were never calculated; {advice}"
    return InputError(cause, place=cell and f"cell {cell}")


def check_old_excel(content: bytes) -> None:
    if _XLWT_AUTHOR in content and _XLWT_FORMULA.search(content):
        raise never_calculated()


def check_excel(archive: zipfile.ZipFile, sheet: str) -> None:
    """A program that writes formulas stores no value for them, or 0 and a wish to recalculate."""
    book = archive.read("xl/workbook.xml")
    markup = archive.read(_member(archive, book, sheet))
    if not _FORMULA.search(markup):
        return
    zeros: dict[str, str] = {}
    calculated = set()
    for row in _elements(markup, "}row"):
        for cell in (cell for cell in row if cell.find("{*}f") is not None):
            value, place = cell.findtext("{*}v"), cell.get("r", "")
            if value is None or not (value or cell.get("t") == "str"):
                raise never_calculated(place)
            column = place.rstrip("0123456789")
            if value == "0":
                zeros.setdefault(column, place)
            else:
                calculated.add(column)
    if _RECALCULATED.search(book):
        for column in (column for column in zeros if column not in calculated):
            raise never_calculated(zeros[column])


def _member(archive: zipfile.ZipFile, book: bytes, sheet: str) -> str:
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    entry = next(each for each in sheets if each.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _elements(markup: bytes, tag: str) -> Iterator[ElementTree.Element]:
    """Each is cleared after its turn, so that a large sheet is never held whole."""
    for _, element in ElementTree.iterparse(io.BytesIO(markup)):
        if element.tag.endswith(tag):
            yield element
            element.clear()


def open_document_merges(archive: zipfile.ZipFile, sheet: str) -> list[Merge]:
    """Refuses a formula without a value, too."""
    markup = archive.read("content.xml")
    if b"-spanned" not in markup and b":formula" not in markup:
        return []
    tables = _elements(markup, f"{_TABLE}table")
    table = next(each for each in tables if each.get(f"{_TABLE}name") == sheet)
    spans, filled, top = [], set(), 0
    for row in table.iter(f"{_TABLE}table-row"):
        left = 0
        for cell in row:
            if len(cell) or any(key.endswith("value") for key in cell.attrib):
                filled.add((top, left))
            elif cell.get(f"{_TABLE}formula"):
                raise never_calculated()
            height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if height > 1 or width > 1:
                spans.append((top, left, height, width))
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")
    # pandas marks no covered cells, and overstates its spans: each ends before the next value.
    stops = set() if b"covered-table-cell" in markup else filled
    return [
        (
            (top, left),
            (
                _last(top, height, ((at, left) in stops for at in count(top + 1))),
                _last(left, width, ((top, at) in stops for at in count(left + 1))),
            ),
        )
        for top, left, height, width in spans
    ]


def _last(first: int, length: int, stops: Iterator[bool]) -> int:
    free = takewhile(not_, islice(stops, min(max(length - 1, 0), _LONGEST_SHEET)))
    return first + len(list(free))


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
