"""Opening and saving contexts. Content decides the format before the file's name does."""

import csv
import io
import re
from collections.abc import Callable, Iterable

import numpy as np

from fca.context.burmeister import format_burmeister, parse_burmeister
from fca.context.conexp import format_conexp, parse_conexp
from fca.context.context import Context
from fca.context.fimi import format_fimi, looks_like_fimi, parse_fimi
from fca.context.reading import (
    Reading,
    distinct_names,
    guess_reading,
    table_context,
    with_names_first,
)
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, decode, naming, plain_name, read_bytes
from solver.runtime.saving import save_text, spreadsheet_cell
from solver.runtime.tables import parse_table

READ_FORMATS = ("cxt", "cex", "fimi", "table")
READ_SUFFIXES = (".cxt", ".ctx", ".cex", ".csv", ".tsv", ".txt", ".data", ".dat")
WRITE_FORMATS = {
    "cxt": ("Burmeister", ".cxt"),
    "cex": ("ConExp", ".cex"),
    "csv": ("CSV cross table", ".csv"),
    "pairs": ("CSV list of pairs", ".csv"),
    "fimi": ("FIMI", ".dat"),
}
_BY_SUFFIX = {".cxt": "cxt", ".ctx": "cxt", ".cex": "cex", ".csv": "csv", ".dat": "fimi"}
_SNIFFED_BYTES = 2**16
_XML = re.compile(r"\s*<(\?xml|!|html|conceptualsystem)", re.IGNORECASE)
_BURMEISTER = re.compile(r"(?:\s*+#.*+)*+\s*+B[ \t]*+[\r\n]", re.IGNORECASE)


def detect_format(path: AnyPath) -> str:
    return _detect(read_bytes(path), path)


@collector_paused()
def read_context(
    path: AnyPath,
    format: str | None = None,
    reading: Reading | None = None,
    *,
    blank_rows: bool | None = None,
    number: int | None = None,
) -> Context:
    """Raises `Ambiguous` where the content leaves open what an argument would settle.

    `reading` says how to read a table, `blank_rows` whether a blank row without a name is an
    object, and `number` which context of a ConExp document to take, from 1.
    """
    content = read_bytes(path)
    format = format or ("table" if reading else _detect(content, path))
    with naming(path):
        if format not in READ_FORMATS:
            raise InputError(f'"{format}" is not a format; choose from {", ".join(READ_FORMATS)}')
        if not content.strip():
            raise InputError("is empty")
        if format == "cex":
            return parse_conexp(content, number)
        text = decode(content, path)
        if format == "table":
            table = with_names_first(parse_table(text, path))
            return table_context(table, reading or guess_reading(table), blank_rows)
        return parse_burmeister(text) if format == "cxt" else parse_fimi(text, blank_rows)


def write_context(context: Context, path: AnyPath, format: str | None = None) -> None:
    with naming(path):
        if plain_name(path).name != plain_name(f"{path}.gz").name:
            raise InputError("contexts are saved uncompressed; choose another name")
        format = format or _BY_SUFFIX.get(plain_name(path).suffix.lower())
        if format not in _FORMATTERS:
            raise InputError(f"name a format, or end the file's name in {', '.join(_BY_SUFFIX)}")
        save_text(path, _FORMATTERS[format](context))


def _detect(content: bytes, path: AnyPath) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("is a workbook or an archive; save the sheet as CSV (UTF-8)", path)
    start = content[:_SNIFFED_BYTES].decode("utf-8-sig", "replace")
    suffix = plain_name(path).suffix.lower()
    if _XML.match(start):
        return "cex"
    if _BURMEISTER.match(start):
        return "cxt"
    if suffix not in (".csv", ".tsv") and looks_like_fimi(start):
        return _BY_SUFFIX.get(suffix, "fimi")
    if suffix == ".dat" and re.search("[,;]", start.rstrip().rpartition("\n")[2]):
        return "table"
    return _BY_SUFFIX.get(suffix, "table").replace("csv", "table")


def _csv(rows: Iterable[Iterable[object]]) -> str:
    # Quoting every name keeps a semicolon or tab inside one from passing for the separator.
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(rows)
    return text.getvalue()


def _format_cross_table(context: Context) -> str:
    header = ["name", *map(spreadsheet_cell, context.attributes)]
    rows = zip(context.objects, context.incidence.view(np.uint8), strict=True)
    return _csv([header]) + _csv([spreadsheet_cell(name), *row.tolist()] for name, row in rows)


def _format_pairs(context: Context) -> str:
    if "" in context.objects + context.attributes:
        raise InputError("a list of pairs cannot hold a blank name")
    for names in (context.objects, context.attributes):
        distinct, indices = distinct_names(names)
        if twin := next((name for name in names if distinct[indices[name]] != name), None):
            raise InputError(
                f'a list of pairs cannot tell "{twin}" from "{distinct[indices[twin]]}"'
            )
    unused = context.attribute_names(context.incidence.sum(axis=0) == 0)
    pairs = [("object", "attribute")]
    for name, row in zip(context.objects, context.incidence, strict=True):
        pairs += [(name, attribute) for attribute in context.attribute_names(row) or [""]]
    pairs += [("", attribute) for attribute in unused]
    return _csv(map(spreadsheet_cell, pair) for pair in pairs)


_FORMATTERS: dict[str | None, Callable[[Context], str]] = {
    "cxt": format_burmeister,
    "cex": format_conexp,
    "csv": _format_cross_table,
    "pairs": _format_pairs,
    "fimi": format_fimi,
}
