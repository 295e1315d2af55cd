"""A table of variables, a row each: in a file, or as the rows of text that the window edits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from solver.problems.space import Space, Value, Variable
from solver.runtime.errors import InputError
from solver.tables.headers import heading_key
from solver.tables.numbers import cross_value, is_missing, is_number, parse_number
from solver.tables.reading import Table

# Text by column; a column that is left out is empty.
VariableRow = Mapping[str, str]

MAX_ROWS = 20_000
HEADINGS = {
    "name": ("name", "variable", "parameter", "var", "param"),
    "type": ("type", "kind", "dtype"),
    "lower": ("lower", "lower bound", "low", "lo", "lb", "min", "minimum", "from"),
    "upper": ("upper", "upper bound", "high", "hi", "ub", "max", "maximum", "to"),
    "choices": ("choices", "choice", "options", "values", "levels", "categories"),
    "log": ("log", "log scale", "logarithmic", "scale"),
    "start": ("start", "start value", "initial", "initial value", "init", "x0", "guess", "default"),
    "when": ("when", "condition", "only if", "if", "applies when"),
}
_HEADING_WORDS = [word for words in HEADINGS.values() for word in words]
_TYPE_WORDS = {
    "bit": ("bit", "binary", "bool", "boolean", "switch", "flag"),
    "choice": ("choice", "categorical", "category", "enum", "nominal"),
    "integer": ("integer", "int", "whole"),
    "real": ("real", "float", "continuous", "double", "number"),
}
_TYPES = {word: name for name, words in _TYPE_WORDS.items() for word in words}
_SCALES = {"log": True, "logarithmic": True, "linear": False, "lin": False}
_CONSTANTS = {"true": True, "false": False}
# Not 007, which is a code.
_PLAIN_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.I | re.ASCII)
_QUOTED = r"""\s*(?<![^\s,;|])(?:"[^"]*"|'[^']*')"""
_WITH_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]")
_INTEGER = re.compile(r"[-+]?(0|[1-9]\d*)", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?(0|[1-9]\d*),\d+(e[-+]?\d+)?", re.I | re.ASCII)
_FRACTION = re.compile(r"[-+]?0,\d*[1-9].*")
_BRACKETED = re.compile(r"\[([^][]*)\]|\(([^()]*)\)|\{([^{}]*)\}")


def describes_variables(table: Table) -> bool:
    """Whether it has types or bounds, and is not a plain list of names."""
    table = _without_units(table)
    has_heading = any(table.find_column(*HEADINGS[key]) is not None for key in ("type", "lower"))
    return table.width > 1 and (has_heading or any(map(is_number, table.rows[-1][1:])))


def variable_rows(table: Table) -> list[dict[str, str]]:
    """Without a header the columns are name, lower, upper and start, or the last three."""
    table = _without_units(table).headed(_HEADING_WORDS)
    columns = {key: table.find_column(*words) for key, words in HEADINGS.items()}
    if not any(table.rows[0]):
        order = ["name", "lower", "upper", "start"][is_number(table.rows[1][0]) :]
        columns = dict(zip(order, range(table.width), strict=False))
    elif columns["name"] is None and 0 not in columns.values():
        columns["name"] = 0
    found = {key: column for key, column in columns.items() if column is not None}
    if not ("type" in found or {"lower", "upper"} <= found.keys()) or len(table.rows) < 2:
        raise table.error("needs the columns name, type, lower, upper and perhaps choices", 0)
    if "type" in found and (step := table.find_column("step", "step size")) is not None:
        for at, cells in enumerate(table.rows[1:], 1):
            is_whole = _TYPES.get(cells[found["type"]].casefold()) != "real"
            if not (is_missing(cells[step]) or (is_whole and cells[step] == "1")):
                raise table.error("a step cannot be kept; list the values as a choice", at)
    if len(table.rows) > MAX_ROWS + 1:
        raise table.error(f"has more than {MAX_ROWS:,} variables")

    def cell(row: int, key: str) -> str:
        text = table.rows[row][found[key]]
        is_choice = "choices" in found and not is_missing(table.rows[row][found["choices"]])
        if key == "name" or (key == "start" and is_choice):
            return text
        if key in ("lower", "upper", "start") and is_number(text):
            return repr(table.number(row, found[key])).removesuffix(".0")
        return "" if is_missing(text) else text

    rows = [{key: cell(row, key) for key in found} for row in range(1, len(table.rows))]
    for at, row in enumerate(rows):
        try:
            _variable(row, at, "type" in found)
        except InputError as error:
            raise table.error(error.cause, at + 1) from error
    return rows


def _without_units(table: Table) -> Table:
    """A heading such as "min (mm)" is "min". Numbers are taken as they stand, so in one unit."""
    known = {heading_key(word): key for key, words in HEADINGS.items() for word in words}
    header, units = list(table.rows[0]), set()
    for at, cell in enumerate(header):
        if (found := _WITH_UNIT.fullmatch(cell)) and (key := known.get(heading_key(found[1]))):
            header[at] = found[1]
            units |= {found[2].strip()} if key in ("lower", "upper") else set()
    if len(units) > 1:
        raise table.error(f"the bounds are in {' and '.join(sorted(units))}; use one unit", 0)
    return replace(table, rows=[header, *table.rows[1:]])


def space_from(rows: Sequence[VariableRow], for_program: bool = False) -> Space:
    """With any type stated the function gets a dict by name, and otherwise an array of reals.

    A program is handed text, so for one the choices true and false keep their spelling.
    """
    has_types = any(row.get("type", "").strip() for row in rows)
    if not rows:
        raise InputError("give at least one variable")
    return Space(
        (_variable(row, at, has_types, for_program) for at, row in enumerate(rows)), has_types
    )


def _variable(row: VariableRow, at: int, has_types: bool, for_program: bool = False) -> Variable:
    cells = {key: row.get(key, "").strip() for key in HEADINGS}
    name, given = cells["name"] or f"x{at}", dict[str, Any]()
    kind = _TYPES.get(cells["type"].casefold(), cells["type"]) if has_types else "real"
    try:
        if not kind:
            raise InputError("give its type: bit, choice, integer or real")
        for bound in ("lower", "upper"):
            if cells[bound] and kind != "choice":
                given[bound] = parse_number(cells[bound], None if "," in cells[bound] else ".")
            elif kind in ("integer", "real"):
                raise InputError(f"give its {bound} bound")
        if (log := _SCALES.get(cells["log"].casefold(), cross_value(cells["log"]))) is None:
            raise InputError(f'log must be yes or no, not "{cells["log"]}"')
        choices = _listed(cells["choices"], for_program)
        if cells["when"]:
            parent, equals, values = re.sub(r"==| in ", "=", cells["when"], count=1).partition("=")
            given["when"] = parent.strip(), _listed(values, for_program) if equals else [1]
    except InputError as error:
        raise InputError(f"{name}: {error.cause}") from error
    start = cells["start"] or None
    return Variable(name, kind, choices=choices, log=log, start=start, **given)  # type: ignore[arg-type]


def _listed(cell: str, for_program: bool) -> list[Value]:
    if _BRACKETED.fullmatch(cell := cell.strip()):
        cell = cell[1:-1]
    separator = next((mark for mark in ";|" if mark in re.sub(_QUOTED, "", cell)), ",")
    # A spreadsheet's cell may also hold a value a line.
    found = map(str.strip, re.findall(rf"(?:{_QUOTED})?[^{separator}\n]*", cell))
    words = [word for word in found if word]
    commas = [word for word in words if _DECIMAL_COMMA.fullmatch(word)]
    if commas and all(word in commas or _INTEGER.fullmatch(word) for word in words):
        # Alone, "64,64" could be two layers' sizes; beside "0,5" it is a number.
        if not any(map(_FRACTION.fullmatch, commas)):
            number = commas[0].replace(",", ".")
            raise InputError(f'write {number} if {commas[0]} is a number, or "{commas[0]}" if text')
        return [parse_number(word, ",") if word in commas else int(word) for word in words]
    return [
        word if for_program and word.casefold() in _CONSTANTS else _typed(word) for word in words
    ]


def _typed(word: str) -> Value:
    """What Python would make of it, where it is a number or a constant; quotes keep it text."""
    if _PLAIN_NUMBER.fullmatch(word):
        return int(word) if word.lstrip("-+").isdecimal() else float(word)
    if word[0] == word[-1] in "\"'" and word[1:]:
        return word[1:-1]
    # In any case, as spreadsheets write TRUE; but "none" is often the name of an option.
    return None if word == "None" else _CONSTANTS.get(word.casefold(), word)
