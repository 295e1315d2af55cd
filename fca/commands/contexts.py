"""What the commands that read a context share: the options that say how, and the support."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import click

from fca.context.context import Context
from fca.context.formats import READ_FORMATS, detect_format, frequent, read_content
from fca.context.many_valued import AnyScale, ManyValuedContext
from fca.context.reading import KINDS, AnyContext, arranged_for_reading, column_names, table_content
from fca.context.scale_library import saved_scale
from fca.context.scaling import SCALES
from fca.diagram.document import Document, is_document
from solver.commands.parameters import PATH, bundled, combined, one_of
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.files import naming
from solver.tables.choices import Ambiguous
from solver.tables.reading import read_table

_COLUMN_SCALE = re.compile(rf"(.*?)=\s*((?:{'|'.join(SCALES)}|auto|saved)\s*(?::.*)?)", re.I)
_SETTLED_BY = {
    "kind": "--read-as or --separator",
    "header": "--header or --no-header",
    "names": "--names or --no-names",
    "blank_rows": "--blank-rows or --no-blank-rows",
    "number": "--context N",
    "name_column": "--name-column",
    "min_support": "--min-support",
    "sheet": "--sheet",
}

support_option = click.option(
    "--min-support",
    default="0",
    metavar="N|P%",
    help="Keep only what has at least N objects, or P% of them.",
)


@dataclass(frozen=True)
class ContextReader:
    """The reading options of a command."""

    format: str | None
    read_as: str | None
    header: bool | None
    names: bool | None
    blank_rows: bool | None
    number: int | None
    name_column: str | None
    sheet: str | None
    separator: str | None
    scales: tuple[str, ...]
    scales_from: Path | None
    dual: bool

    def content(self, path: Path) -> AnyContext:
        with _settling(path):
            if is_document(path):
                document = self.document(path)
                return document.table or document.context
            content = self._content(path)
            return Context.of(content).dual() if self.dual else content

    def with_support(self, path: Path, min_support: str) -> tuple[AnyContext, int]:
        content = self.content(path)
        return content, support_count(min_support, content)

    def context(self, path: Path, content: AnyContext, support: int) -> Context:
        with _settling(path):
            return frequent(content, support)

    def document(self, path: Path, min_support: str = "0") -> Document:
        """A saved lattice, with any scales that the options change, or a new one."""
        if not is_document(path):
            content = self.content(path)
            if isinstance(content, ManyValuedContext):
                return Document.of(content)
            return Document(self.context(path, content, support_count(min_support, content)))
        document = Document.load(path)
        with naming(path):
            if self.scales or self.scales_from:
                if not (table := document.table):
                    raise InputError("holds a cross table, which has no columns to scale")
                document = document.with_table(table.with_scales(self._scales(table.headings)))
        return Document(document.context.dual()) if self.dual else document

    def _content(self, path: Path) -> AnyContext:
        how = self.read_as, self.header, self.names, self.separator, self.sheet, self.name_column
        told_how = self.scales or self.scales_from or any(choice is not None for choice in how)
        format = self.format or ("table" if self.separator else detect_format(path))
        if told_how and format in ("cxt", "cex"):
            raise InputError("is not a table, so the options for tables do not apply")
        if self.number is not None and format != "cex":
            raise InputError("is not a ConExp file, so --context does not apply")
        if told_how or format == "table":
            return self._table(path)
        return read_content(path, format, blank_rows=self.blank_rows, number=self.number)

    def _table(self, path: Path) -> AnyContext:
        separator = "\t" if self.separator in ("tab", "\\t") else self.separator
        is_scaled = self.scales or self.scales_from
        if is_scaled and self.read_as not in (None, "many-valued"):
            raise InputError("--scale applies only to a many-valued table")
        kind = "many-valued" if is_scaled else self.read_as
        table, reading = arranged_for_reading(
            read_table(path, separator, self.sheet), kind, self.header, self.names, self.name_column
        )
        reading = replace(reading, scales=self._scales(column_names(table, reading)))
        content = table_content(table, reading, self.blank_rows)
        scales = content.scales if isinstance(content, ManyValuedContext) else {}
        click.echo(f"Read as: {reading.describe(scales)}.", err=True)
        return content

    def _scales(self, headings: tuple[str, ...]) -> dict[str, AnyScale]:
        scales: dict[str, AnyScale] = {}
        if self.scales_from:
            table = Document.load(self.scales_from).table
            theirs = {name.casefold(): s for name, s in (table.scales if table else {}).items()}
            scales |= {name: theirs[key] for name in headings if (key := name.casefold()) in theirs}
            if not scales:
                raise InputError("scales none of these columns", self.scales_from)
        return scales | dict(map(_column_scale, self.scales))


# Passes the command a `ContextReader` as `read`.
reads_context = combined(
    click.option(
        "--format",
        type=one_of(READ_FORMATS),
        help="The file's format, if its content leaves it open.",
    ),
    click.option("--read-as", type=one_of(KINDS), help="What kind of table it is."),
    click.option("--header/--no-header", default=None, help="Whether the first row is headings."),
    click.option("--names/--no-names", default=None, help="Whether the first column is names."),
    click.option(
        "--blank-rows/--no-blank-rows",
        default=None,
        help="Whether a blank row is an object, in a file that names none.",
    ),
    click.option(
        "--context",
        "number",
        type=click.IntRange(1),
        metavar="N",
        help="Which context of a ConExp file to take, from 1.",
    ),
    click.option("--name-column", metavar="COLUMN", help="The column that names the objects."),
    click.option("--sheet", help="Which sheet of a workbook to take."),
    click.option("--separator", help='The character between cells, or "tab".'),
    click.option(
        "--scale",
        "scales",
        multiple=True,
        metavar="COLUMN=SCALE[:VALUES]",
        help=f"Scale a column, or * for all others: {', '.join(SCALES)}, auto or saved:NAME.",
    ),
    click.option("--scales-from", type=PATH, help="Scale the columns as in this .lattice file."),
    click.option("--dual", is_flag=True, help="Swap objects and attributes."),
    bundled("read", ContextReader),
    # Looking through numba's objects as they load would double a short run.
    collector_paused(),
)


def support_count(text: str, context: AnyContext) -> int:
    number = text.strip().removesuffix("%").strip().replace(",", ".")
    if len(number) < 20 and number.replace(".", "", 1).isdecimal():
        if text.strip().endswith("%") and Fraction(number) <= 100:
            return math.ceil(Fraction(number) * len(context.objects) / 100)
        if text.strip().isdecimal():
            return int(text)
    raise InputError(f'--min-support takes a number of objects or a share such as 5%, not "{text}"')


@contextmanager
def offering_support(file: Path) -> Iterator[None]:
    """Name the file in any error, and the option that makes too large a lattice fit."""
    from fca.lattice.lattice import LatticeTooLarge

    try:
        with naming(file):
            yield
    except LatticeTooLarge as error:
        error.cause = f"{error.excess}; try --min-support {error.suggested_support}"
        raise


@contextmanager
def _settling(path: Path) -> Iterator[None]:
    """Name the option that answers a reader's question."""
    try:
        with naming(path):
            yield
    except Ambiguous as doubt:
        option = _SETTLED_BY[doubt.open_choice]
        raise InputError(f"{doubt.cause} (settle it with {option})", path, doubt.place) from doubt


def _column_scale(text: str) -> tuple[str, AnyScale]:
    if not (match := _COLUMN_SCALE.fullmatch(text)):
        kinds = ", ".join(SCALES)
        raise InputError(f'write a scale as COLUMN=SCALE, not "{text}"; the scales are {kinds}')
    kind, _, name = match[2].partition(":")
    is_saved = kind.strip().lower() == "saved"
    return match[1].strip(), saved_scale(name.strip()) if is_saved else match[2].strip()
