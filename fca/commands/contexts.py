"""What the commands that read a context share: the options that say how, and the support."""

import functools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from fca.context.choices import Ambiguous
from fca.context.context import Context
from fca.context.formats import READ_FORMATS, detect_format, read_context
from fca.context.reading import KINDS, column_names, guess_reading, table_context, with_names_first
from fca.context.scaling import SCALES, Scale
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.files import naming
from solver.runtime.tables import read_table

_OPTIONS = (
    click.option(
        "--format",
        type=click.Choice(READ_FORMATS, case_sensitive=False),
        help="The file's format, if its content leaves it open.",
    ),
    click.option(
        "--read-as",
        type=click.Choice(list(KINDS), case_sensitive=False),
        help="What kind of table it is.",
    ),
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
    click.option("--separator", help='The character between cells, or "tab".'),
    click.option(
        "--scale",
        "scales",
        multiple=True,
        metavar="COLUMN=SCALE[:VALUES]",
        help=f"Scale a column, or * for all others: {', '.join(SCALES)}.",
    ),
    click.option("--dual", is_flag=True, help="Swap objects and attributes."),
)
_KEYS = (
    "format", "read_as", "header", "names", "blank_rows", "number", "separator", "scales", "dual",
)  # fmt: skip
_SETTLED_BY = {
    "kind": "--read-as or --separator",
    "header": "--header or --no-header",
    "names": "--names or --no-names",
    "blank_rows": "--blank-rows or --no-blank-rows",
    "number": "--context N",
}

support_option = click.option(
    "--min-support",
    default="0",
    metavar="N|P%",
    help="Keep only what has at least N objects, or P% of them.",
)


def reads_context(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading options, and pass the command `read(path) -> Context` in their place."""

    @functools.wraps(command)
    def with_reader(**options: Any) -> None:
        chosen = {key: options.pop(key) for key in _KEYS}
        # Looking through numba's objects as they load would double a short run.
        with collector_paused():
            command(read=functools.partial(_read, **chosen), **options)

    return functools.reduce(lambda inner, option: option(inner), _OPTIONS[::-1], with_reader)


def support_count(text: str, context: Context) -> int:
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


def _read(
    path: Path,
    format: str | None,
    dual: bool,
    blank_rows: bool | None,
    number: int | None,
    **how: Any,
) -> Context:
    told_how = any(choice not in (None, ()) for choice in how.values())
    format = format or detect_format(path)
    if told_how and format in ("cxt", "cex"):
        raise InputError("is not a table, so the options for tables do not apply", path)
    if number is not None and format != "cex":
        raise InputError("is not a ConExp file, so --context does not apply", path)
    with naming(path):
        try:
            if told_how or format == "table":
                context = _read_table(path, blank_rows, **how)
            else:
                context = read_context(path, format, blank_rows=blank_rows, number=number)
        except Ambiguous as doubt:
            doubt.cause += f" (settle it with {_SETTLED_BY[doubt.open_choice]})"
            raise
        return context.dual() if dual else context


def _read_table(
    path: Path,
    blank_rows: bool | None,
    read_as: str | None,
    header: bool | None,
    names: bool | None,
    separator: str | None,
    scales: tuple[str, ...],
) -> Context:
    table = with_names_first(read_table(path, "\t" if separator in ("tab", "\\t") else separator))
    if scales and read_as not in (None, "many-valued"):
        raise InputError("--scale applies only to a many-valued table")
    reading = guess_reading(table, "many-valued" if scales else read_as, header, names)
    chosen = dict(map(_column_scale, scales))
    if "*" in chosen:
        chosen = dict.fromkeys(column_names(table, reading), chosen.pop("*")) | chosen
    reading = replace(reading, scales=chosen)
    context = table_context(table, reading, blank_rows)
    click.echo(f"Read as: {reading.describe()}.", err=True)
    return context


def _column_scale(text: str) -> tuple[str, Scale]:
    column, equals, scale = text.rpartition("=")
    if not equals:
        raise InputError(f'write a scale as COLUMN=SCALE, not "{text}"')
    return column.strip(), Scale.parse(scale)
