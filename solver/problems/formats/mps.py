"""MPS, free or in fixed columns, with the sections that CPLEX and Gurobi add."""

import math
import re
from collections.abc import Callable, Iterator
from itertools import chain, pairwise

import numpy as np

from solver.problems.decimals import plus
from solver.problems.formats.draft import Draft, model_number, unsupported
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.parsing import quoted
from solver.problems.formats.source import InstanceFile, check_decoded
from solver.problems.helper_variables import without_helpers
from solver.problems.linear import OBJECTIVE, LinearModel, as_problem
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError

Lines = Iterator[list[str]]

_ROWS = re.compile(r"^ROWS[ \t]*\n(?:\*.*\n|\s)*[NLGE][ \t]", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r"^\*.*", re.MULTILINE)
# PuLP states a maximisation only in a comment, since the first MPS had no way to.
_MAXIMISE_REMARK = re.compile(r"^\*[ \t]*SENSE:[ \t]*Maximi[sz]e[ \t]*$", re.I | re.MULTILINE)
_SENSE = re.compile(r"(min|max)(imi[sz]e|imum)?", re.IGNORECASE)
# Where each field of a fixed line begins, and the places between the fields.
_FIELD_STARTS = (0, 4, 14, 24, 39, 49, 72)
_GAPS = (0, 3, 12, 13, 22, 23, 37, 38, 47, 48)
# A row of type N that is not the objective.
_FREE_ROW = -2
_WITH_ARGUMENT = ("OBJSENSE", "OBJSENS", "OBJNAME", "QSECTION", "QCMATRIX", "LAZYCONS", "SCENARIOS")
_UNSUPPORTED = {
    "SOS": "SOS constraints",
    "SETS": "SOS constraints",
    "INDICATORS": "indicator constraints",
    "GENCONS": "general constraints",
    "PWLOBJ": "piecewise-linear functions",
    "PWLNAM": "piecewise-linear functions",
    "CSECTION": "conic constraints",
    "SCENARIOS": "scenarios",
}
_BOUNDS_WITH_VALUE = ("UP", "LO", "FX", "UI", "LI")
_BOUNDS_WITHOUT = ("BV", "FR", "MI", "PL")
# Bounds the memory that a file of all different numbers takes.
_MOST_REMEMBERED_NUMBERS = 500_000


def _fit(file: InstanceFile) -> FormatFit:
    is_mps = _ROWS.search(file.start) or file.suffix in MPS.suffixes
    return FormatFit.CERTAIN if is_mps else FormatFit.NO


@collector_paused()
def read_model(file: InstanceFile) -> LinearModel:
    """Fixed columns matter only where names have spaces, and then the free reading fails."""
    failures = []
    for split in (str.split, _fixed_fields):
        parser = _Parser(file, split)
        try:
            return parser.read()
        except InputError as error:
            failures.append(
                (parser.line, InputError(error.cause, place=error.place or parser.line))
            )
    raise max(failures, key=lambda failure: failure[0])[1]


def _fixed_fields(line: str) -> list[str]:
    if not line.startswith(" ") or "'MARKER'" in line:
        return line.split()
    if any(line[gap : gap + 1].strip() for gap in _GAPS):
        raise InputError("has a field outside its columns")
    return list(filter(None, (line[start:end].strip() for start, end in pairwise(_FIELD_STARTS))))


class _Numbers(dict[str, float]):
    def __missing__(self, word: str) -> float:
        if len(self) > _MOST_REMEMBERED_NUMBERS:
            self.clear()
        return self.setdefault(word, model_number(word))


class _Rows(dict[str, int]):
    def __missing__(self, name: str) -> int:
        raise InputError(f"the row {quoted(name)} is not in ROWS")


class _Parser:
    def __init__(self, file: InstanceFile, split: Callable[[str], list[str]]) -> None:
        self.line = 0
        self._file, self._split, self._draft = file, split, Draft()
        self._rows, self._numbers = _Rows(), _Numbers()
        self._heading: list[str] = ["NAME"]
        self._objective: str | None = None
        self._kinds: list[str] = []
        # The right-hand sides and the ranges, by row; and the name of each section's vector.
        self._sides: dict[str, dict[int, float]] = {"RHS": {}, "RANGES": {}}
        self._vectors: dict[str, str] = {}
        self._marked: set[int] = set()
        self._sections: dict[str, Callable[[Lines], None]] = {
            "NAME": self._read_name,
            "OBJNAME": self._read_objective_name,
            "COLUMNS": self._read_columns,
            "BOUNDS": self._read_bounds,
            **dict.fromkeys(("OBJSENSE", "OBJSENS"), self._read_sense),
            **dict.fromkeys(("ROWS", "LAZYCONS", "USERCUTS"), self._read_rows),
            **dict.fromkeys(("RHS", "RANGES"), self._read_sides),
            **dict.fromkeys(("QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX"), self._read_products),
            **dict.fromkeys(_UNSUPPORTED, self._refuse_section),
        }

    def read(self) -> LinearModel:
        if _MAXIMISE_REMARK.search(self._file.start):
            self._draft.sense = "max"
        lines = self._lines()
        while (section := self._heading[0]) != "ENDATA":
            if section not in self._sections:
                raise InputError(f"has the unknown section {quoted(section)}")
            self._sections[section](self._section(lines))
        # Libraries append notes and branching priorities, which are no part of the model.
        for line in lines:
            if (first := "".join(line.split()[:1])) in self._sections:
                raise InputError(f"has a section {first} after ENDATA")
        if self._objective is not None and self._rows.get(self._objective) != OBJECTIVE:
            raise InputError(f"{quoted(self._objective)} is no row of type N", place="OBJNAME")
        self._bound_rows()
        draft = self._draft
        # By convention, a column between integer markers that has no bound is a bit.
        draft.bits |= self._marked - draft.lower.keys() - draft.upper.keys()
        draft.integers |= self._marked
        return draft.model()

    def _lines(self) -> Iterator[str]:
        def of_block(block: str) -> list[str]:
            block = _COMMENT.sub("", block) if "*" in block else block
            check_decoded(block, self.line)
            return block.removesuffix("\n").split("\n")

        return chain.from_iterable(map(of_block, self._file.blocks()))

    def _section(self, lines: Iterator[str]) -> Lines:
        """The words of each line, up to the next heading."""
        split = self._split
        for line in lines:
            self.line += 1
            words = split(line)
            if (
                (len(words) < 3 or line[0] != " " or not self._rows)
                and words
                and self._is_heading(words)
            ):
                self._heading = [words[0].upper(), *words[1:]]
                return
            if words:
                yield self._without_remark(words) if "$" in line else words
        raise InputError("is cut short: an MPS file finishes with ENDATA")

    def _is_heading(self, words: list[str]) -> bool:
        """A column or row may be called NAME or RHS, but never stands alone on its line."""
        first, section = words[0].upper(), self._heading[0]
        if len(words) > 1:
            is_one_argument = len(words) == 2 and words[0] not in self._rows
            return (
                (first == "NAME" and not self._rows)
                or (first in _WITH_ARGUMENT and is_one_argument)
                or (first == "CSECTION" and len(words) == 4)
            )
        if section == "OBJNAME":
            return self._objective is not None
        return not (section in ("OBJSENSE", "OBJSENS") and _SENSE.fullmatch(first))

    def _without_remark(self, words: list[str]) -> list[str]:
        for at, word in enumerate(words[2:], 2):
            if word[0] == "$" and word not in self._rows and word not in self._draft.columns:
                return words[:at]
        return words

    def _read_name(self, lines: Lines) -> None:
        for words in lines:
            raise InputError(f"expected a section such as ROWS, found {quoted(words[0])}")

    def _refuse_section(self, lines: Lines) -> None:
        for _ in lines:
            raise unsupported(_UNSUPPORTED[self._heading[0]])

    def _read_sense(self, lines: Lines) -> None:
        stated = " ".join(chain(self._heading[1:], *lines))
        if not _SENSE.fullmatch(stated):
            raise InputError(f"expected MIN or MAX, found {quoted(stated)}", place="OBJSENSE")
        self._draft.sense = "max" if stated[:3].lower() == "max" else "min"

    def _read_objective_name(self, lines: Lines) -> None:
        if self._rows:
            raise InputError("OBJNAME must come before ROWS")
        self._objective = " ".join(self._heading[1:]) or None
        for words in lines:
            if self._objective is not None:
                raise unsupported("several objectives")
            self._objective = " ".join(words)

    def _read_rows(self, lines: Lines) -> None:
        for kind, *fields in lines:
            kind = kind.upper()
            if kind == "N" and len(fields) == 5:
                raise unsupported("several objectives")
            if kind not in ("N", "L", "G", "E") or len(fields) != 1:
                raise InputError("expected a row's type, N, L, G or E, and its name")
            if (name := fields[0]) in self._rows:
                raise InputError(f"the row {quoted(name)} is given twice")
            if kind != "N":
                self._rows[name] = len(self._kinds)
                self._kinds.append(kind)
                self._draft.row_names.append(name)
            elif self._objective in (None, name):
                self._objective, self._rows[name] = name, OBJECTIVE
            else:
                self._rows[name] = _FREE_ROW

    def _read_columns(self, lines: Lines) -> None:
        draft, rows, numbers = self._draft, self._rows, self._numbers
        add_row, add_column, add_value = draft.rows.append, draft.first.append, draft.values.append
        name, column, is_marked = None, 0, False
        for words in lines:
            if words[-2].upper() == "'MARKER'":
                if (marker := words[-1].upper()) not in ("'INTORG'", "'INTEND'"):
                    raise unsupported("SOS constraints" if "SOS" in marker else f"{marker} markers")
                name, is_marked = None, marker == "'INTORG'"
                continue
            if len(words) not in (3, 5):
                raise InputError("expected a column, then one or two rows, each with a number")
            if words[0] != name:
                column = draft.columns[name := words[0]]
                if is_marked:
                    self._marked.add(column)
            for at in (1,) if len(words) == 3 else (1, 3):
                row, value = rows[words[at]], numbers[words[at + 1]]
                if row != _FREE_ROW:
                    add_row(row)
                    add_column(column)
                    add_value(value)

    def _check_vector(self, name: str) -> None:
        """Solvers differ on whether a second vector adds to the first or is an alternative."""
        section = self._heading[0]
        if (first := self._vectors.setdefault(section, name)) != name:
            raise InputError(f"has two {section} vectors, {first} and {name}; keep one")

    def _read_sides(self, lines: Lines) -> None:
        section = self._heading[0]
        for words in lines:
            if len(words) > 5:
                raise InputError("expected one or two rows, each with a number")
            if len(words) % 2:
                self._check_vector(words.pop(0))
            for name, word in zip(words[::2], words[1::2], strict=True):
                row, number = self._rows[name], self._numbers[word]
                if row < 0 and section == "RANGES":
                    raise InputError(f"the row {quoted(name)} is of type N, and takes no range")
                if row != _FREE_ROW and self._sides[section].setdefault(row, number) != number:
                    raise InputError(f"the row {quoted(name)} has two values in {section}")

    def _bound_rows(self) -> None:
        self._draft.add_term(OBJECTIVE, -self._sides["RHS"].pop(OBJECTIVE, 0.0))
        kinds = np.array(self._kinds, "U1")
        sides, ranges = np.zeros(len(kinds)), np.where(kinds == "E", 0.0, math.inf)
        for numbers, stated in zip((sides, ranges), self._sides.values(), strict=True):
            numbers[list(stated)] = list(stated.values())
        # A range runs from the right-hand side to the open side, or as its sign says.
        ranges = np.where(kinds == "E", ranges, np.where(kinds == "L", -1, 1) * np.abs(ranges))
        ends = plus(np.where(np.isinf(ranges), 0.0, sides), ranges)
        self._draft.row_lower.extend(np.where(ranges < 0, ends, sides).tolist())
        self._draft.row_upper.extend(np.where(ranges < 0, sides, ends).tolist())

    def _read_bounds(self, lines: Lines) -> None:
        draft = self._draft
        for kind, *fields in lines:
            kind, number = kind.upper(), math.nan
            if kind in ("SC", "SI"):
                raise unsupported("semi-continuous variables")
            if kind not in _BOUNDS_WITH_VALUE + _BOUNDS_WITHOUT:
                raise InputError(f"has the unknown type of bound {quoted(kind)}")
            # The vector's name may be left out, and a number that is not needed may be there.
            is_unnamed = fields[0] in draft.columns and fields[-1] not in draft.columns
            if kind in _BOUNDS_WITH_VALUE or len(fields) > 2 or (is_unnamed and fields[1:]):
                number = self._numbers[fields.pop()]
            if len(fields) not in (1, 2):
                raise InputError("expected a type of bound, a vector, a column and a number")
            if len(fields) == 2:
                self._check_vector(fields[0])
            self._set_bound(kind, draft.columns[fields[-1]], number)

    def _set_bound(self, kind: str, column: int, number: float) -> None:
        draft = self._draft
        if kind in ("UP", "UI") and number < 0:
            draft.lower.setdefault(column, -math.inf)
        if kind in ("LO", "LI", "FX", "MI", "FR"):
            draft.lower[column] = number if kind in _BOUNDS_WITH_VALUE else -math.inf
        if kind in ("UP", "UI", "FX", "PL", "FR"):
            draft.upper[column] = number if kind in _BOUNDS_WITH_VALUE else math.inf
        if kind in ("LI", "UI", "BV"):
            (draft.bits if kind == "BV" else draft.integers).add(column)

    def _read_products(self, lines: Lines) -> None:
        """QCMATRIX gives x'Qx; the others x'Qx / 2, of which a triangle may stand for all."""
        section, *name = self._heading
        row = self._rows[" ".join(name)] if name or section == "QCMATRIX" else OBJECTIVE
        columns, entries = self._draft.columns, []
        for words in lines:
            if len(words) != 3 or words[0] not in columns or words[1] not in columns:
                raise InputError("expected two columns of COLUMNS, and a number")
            entries.append((columns[words[0]], columns[words[1]], self._numbers[words[2]]))
        is_triangle = section == "QUADOBJ"
        if section == "QSECTION":
            pairs = {(first, second) for first, second, _ in entries if first != second}
            is_triangle = not any(pair[::-1] in pairs for pair in pairs)
        for first, second, value in entries if row != _FREE_ROW else ():
            counts_fully = section == "QCMATRIX" or (is_triangle and first != second)
            self._draft.add_term(row, value if counts_fully else value / 2, first, second)


MPS = InstanceFormat(
    name="mps",
    description="Model in MPS format: linear or quadratic, with any variables",
    suffixes=(".mps", ".qps"),
    fit=_fit,
    read=lambda file: as_problem(without_helpers(read_model(file))),
)
