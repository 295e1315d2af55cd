"""Opening and saving contexts. Content decides the format before the file's name does."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from fca.context.burmeister import format_burmeister, parse_burmeister
from fca.context.conexp import format_conexp, parse_conexp
from fca.context.context import Context
from fca.context.fimi import format_fimi, looks_like_fimi, parse_fimi
from fca.context.many_valued import AnyScale, ManyValuedContext
from fca.context.oal import format_oal, looks_like_oal, parse_oal
from fca.context.reading import (
    AnyContext,
    Reading,
    arranged_for_reading,
    distinct_names,
    table_content,
)
from fca.context.sparse import SparseContext
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, decode, naming, plain_name, read_bytes
from solver.runtime.progress import Progress
from solver.runtime.saving import save_text
from solver.tables.reading import TABLE_SUFFIXES, load_table, parse_table, read_table
from solver.tables.saving import spreadsheet_cell
from solver.tables.workbooks import is_workbook

_READ_BY_SUFFIX = {
    ".cxt": "cxt", ".ctx": "cxt", ".cex": "cex", ".oal": "oal", ".dat": "fimi",
    **dict.fromkeys((*TABLE_SUFFIXES, ".txt", ".data"), "table"),
}  # fmt: skip
READ_FORMATS = tuple(dict.fromkeys(_READ_BY_SUFFIX.values()))
READ_SUFFIXES = tuple(_READ_BY_SUFFIX)
WRITE_FORMATS = {
    "cxt": ("Burmeister", ".cxt"),
    "cex": ("ConExp", ".cex"),
    "csv": ("CSV cross table", ".csv"),
    "pairs": ("CSV list of pairs", ".csv"),
    "oal": ("Object-attribute list", ".oal"),
    "fimi": ("FIMI", ".dat"),
}
_BY_SUFFIX = {".ctx": "cxt"} | {suffix: key for key, (_, suffix) in reversed(WRITE_FORMATS.items())}
_SNIFFED_BYTES = 2**16
_XML = re.compile(r"\s*<(\?xml|!|html|conceptualsystem)", re.IGNORECASE)
_CONEXP = re.compile(r"<(conceptualsystem|!doctype html|html)", re.IGNORECASE)
_BURMEISTER = re.compile(r"(?:\s*+#.*+)*+\s*+B[ \t]*+[\r\n]", re.IGNORECASE)
# JSON, ARFF, Galicia's and Colibri's sections, PDF, MatrixMarket and XML of other kinds.
_FOREIGN = re.compile(
    r"""\s*(\{\s*"|\[\s*[\[{"]|\[[\w ]+\]\s*\n|%PDF|%%MatrixMarket|<\w+(\s+\w+=[^>]*)?>\s*<)"""
    r"|(?:\s*+%.*+)*+\s*+@relation",
    re.IGNORECASE,
)
_UNKNOWN = f"is in an unknown format; contexts are read from {', '.join(READ_SUFFIXES)}"


def detect_format(path: AnyPath) -> str:
    return _detect(read_bytes(path), path)


def read_context(
    path: AnyPath,
    format: str | None = None,
    reading: Reading | None = None,
    *,
    min_support: int = 0,
    **choices: Any,
) -> Context:
    """The context in a file. Raises `Ambiguous` where an argument must settle how to read it.

    `format` is one of `READ_FORMATS`, and `reading` says how to read a table. With a
    `min_support`, a large list of items is read without its rarer attributes. The `choices` are
    `blank_rows` (whether a blank row is an object), `number` (which context of a ConExp file,
    from 1), `sheet`, `name_column` and `progress`.

    >>> read_context("instruments.cxt").closure(["bowed"])
    ('strings', 'bowed', 'portable')
    """
    with naming(path):
        return frequent(read_content(path, format, reading, **choices), min_support)


def read_many_valued(
    path: AnyPath,
    scales: Mapping[str, AnyScale] | None = None,
    *,
    sheet: str | None = None,
    name_column: str | None = None,
) -> ManyValuedContext:
    """A CSV file or a workbook's `sheet` as a table that keeps its values.

    `scales` maps headings, or "*" for all the others, to a `Scale`, its text, or "auto".

    >>> bikes = read_many_valued("bicycles.csv", {"*": "auto", "weight kg": "ordinal-down:10,15"})
    >>> bikes.context.extent(["weight kg ≤ 10", "comfort ≥ medium"])
    ('Gravel',)
    """
    table = read_table(path, sheet=sheet)
    table, reading = arranged_for_reading(table, "many-valued", name_column=name_column)
    return cast(ManyValuedContext, table_content(table, replace(reading, scales=scales or {})))


@collector_paused()
def read_content(
    path: AnyPath,
    format: str | None = None,
    reading: Reading | None = None,
    *,
    blank_rows: bool | None = None,
    number: int | None = None,
    sheet: str | None = None,
    name_column: str | None = None,
    progress: Progress | None = None,
) -> AnyContext:
    """As `read_context`, in the form that the file has."""
    content, progress = read_bytes(path), progress or Progress()
    format = format or ("table" if reading else _detect(content, path))
    with naming(path):
        if format not in READ_FORMATS:
            raise InputError(f'"{format}" is not a format; choose from {", ".join(READ_FORMATS)}')
        if not content.strip():
            raise InputError("is empty")
        if format == "cex":
            return parse_conexp(content, number, progress)
        if format == "table":
            told = {key: getattr(reading, key, None) for key in ("kind", "header", "names")}
            table = load_table(content, path, sheet=sheet)
            table, guessed = arranged_for_reading(table, **told, name_column=name_column)
            return table_content(table, reading or guessed, blank_rows, progress)
        text = decode(content, path)
        if format == "oal":
            return parse_oal(text, progress)
        if format == "cxt":
            return parse_burmeister(text, progress)
        return parse_fimi(text, blank_rows, progress)


def frequent(content: AnyContext, min_support: int) -> Context:
    """The context, perhaps without attributes that are too rare to matter at this support."""
    if isinstance(content, SparseContext):
        return content.frequent(min_support)
    return Context.of(content)


def write_context(context: Context, path: AnyPath, format: str | None = None) -> None:
    """Save a context in one of the `WRITE_FORMATS`; by default the one that the suffix names.

    >>> write_context(Context.from_sets({"duck": ["flies", "swims"]}), "birds.cxt")
    """
    with naming(path):
        if plain_name(path).name != plain_name(f"{path}.gz").name:
            raise InputError("contexts are saved uncompressed; choose another name")
        format = format or _BY_SUFFIX.get(plain_name(path).suffix.lower())
        if format not in _FORMATTERS:
            raise InputError(f"name a format, or end the file's name in {', '.join(_BY_SUFFIX)}")
        save_text(path, _FORMATTERS[format](Context.of(context)))


def _detect(content: bytes, path: AnyPath) -> str:
    suffix = plain_name(path).suffix.lower()
    named = _READ_BY_SUFFIX.get(suffix)
    if is_workbook(content):
        return "table"
    start = content[:_SNIFFED_BYTES].decode("utf-8-sig", "replace")
    if _XML.match(start) and (named == "cex" or _CONEXP.search(start)):
        return "cex"
    if _BURMEISTER.match(start):
        return "cxt"
    if named != "cex" and (_XML.match(start) or _FOREIGN.match(start)):
        raise InputError(_UNKNOWN, path)
    if suffix not in TABLE_SUFFIXES and named in (None, "table", "fimi"):
        whole_lines = start if len(content) <= _SNIFFED_BYTES else start.rpartition("\n")[0]
        if looks_like_fimi(start):
            return "fimi"
        if looks_like_oal(whole_lines):
            return "oal"
        if named == "fimi" and re.search("[,;]", start.rstrip().rpartition("\n")[2]):
            return "table"
        if not named and content.strip() and not _is_table(whole_lines):
            raise InputError(f"{_UNKNOWN}, or name its format", path)
    return named or "table"


def _is_table(text: str) -> bool:
    try:
        table = parse_table(text)
    except InputError:
        return False
    return table.width > 1 and len(table.rows) > max(1, table.lines[0])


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
    "oal": format_oal,
    "fimi": format_fimi,
}
