"""CPLEX's LP format, with the habits of the other tools that write it."""

import math
import re
from itertools import chain

from solver.problems.formats.draft import Draft, unsupported
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.lp_tokens import (
    FILE_END,
    LABEL,
    MARK,
    NAME,
    NUMBER,
    RELATION,
    SECTION,
    SIGN,
    Token,
    Tokens,
)
from solver.problems.formats.parsing import quoted
from solver.problems.formats.source import InstanceFile
from solver.problems.helper_variables import without_helpers
from solver.problems.linear import OBJECTIVE, ONE, LinearModel, as_problem
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError

_START = re.compile(r"(\s*+\\.*+)*+\s*+(min|max)(imi[sz]e|imum)?\s", re.IGNORECASE)
_SECTION = re.compile(r"^\s*(subject to|such that|s\.?t\.?|bin(ary|aries)?|bounds)\b", re.I | re.M)
_ENDS_IN_BOUND = re.compile(r"[^<>=]*[<>=]+\s*[-+]?\s*([0-9.]+(e[-+]?[0-9]+)?|inf\w*)\s*", re.I)
_DIGIT_FIRST = re.compile(r"(?<!\S)[0-9]++(?![eE][-+]?[0-9])[^\W\d]\S*")
_INFINITY = ("inf", "infinity")
_MIRRORED = {"<=": ">=", ">=": "<=", "=": "="}
_UNSUPPORTED = {
    "objectives": "several objectives",
    "min": "several objectives",
    "max": "several objectives",
    "functions": "general constraints",
    "semis": "semi-continuous variables",
    "sets": "SOS constraints",
    "pieces": "piecewise-linear functions",
    "scenarios": "scenarios",
}


def _fit(file: InstanceFile) -> FormatFit:
    is_alike = _START.match(file.start) and _SECTION.search(file.start)
    return FormatFit.CERTAIN if is_alike or file.suffix == ".lp" else FormatFit.NO


@collector_paused()
def read_model(file: InstanceFile) -> LinearModel:
    draft = Draft()
    tokens = Tokens(file, draft.columns)
    try:
        _Parser(tokens, draft).read()
    except InputError as error:
        cause = error.cause
        if cause.endswith("found a number") and (name := _DIGIT_FIRST.search(tokens.text)):
            cause += f"; a name such as {quoted(name[0])} cannot begin with a digit"
        raise InputError(cause, place=error.place or tokens.line) from error
    return draft.model()


def _expected(wanted: str, token: Token) -> InputError:
    kind, meaning = token
    if token == FILE_END:
        return InputError("is cut short: an LP file finishes with End")
    if kind == MARK and meaning.endswith("->"):
        return unsupported("indicator constraints")
    found = quoted(meaning) if kind in (NAME, RELATION, MARK) else f"a {kind}"
    return InputError(f"expected {wanted}, found {found}")


class _Parser:
    """Each method takes the first token of what it reads, and gives the first one past it."""

    def __init__(self, tokens: Tokens, draft: Draft) -> None:
        self._tokens, self._draft, self._next = tokens, draft, tokens.stream.__next__

    def read(self) -> None:
        kind, section = token = self._objective(self._next())
        while section != "end":
            if kind != SECTION or token == FILE_END:
                raise _expected("+, - or a section such as Subject To", token)
            token = self._next()
            while token[0] != SECTION:
                token = self._statement(section, token)
            if section in ("objectives", "min", "max"):
                raise unsupported(_UNSUPPORTED[section])
            kind, section = token
        if self._next() != FILE_END:
            raise InputError("has more after End")

    def _statement(self, section: str, token: Token) -> Token:
        if section == "rows":
            return self._row(token)
        if section == "bounds":
            return self._bound(token)
        if section in _UNSUPPORTED:
            raise unsupported(_UNSUPPORTED[section])
        column = self._column(token)
        (self._draft.bits if section == "bits" else self._draft.integers).add(column)
        self._tokens.listed.add(token[1])
        return self._next()

    def _objective(self, token: Token) -> Token:
        if token == (SECTION, "objectives"):
            raise unsupported("several objectives")
        if token not in ((SECTION, "min"), (SECTION, "max")):
            if token[1] in ("min", "max", "/"):
                raise InputError("is in lp_solve's own format; save it as MPS or in CPLEX's")
            raise _expected("Minimize or Maximize", token)
        self._draft.sense, token = token[1], self._next()
        return self._sum(self._next() if token[0] == LABEL else token, OBJECTIVE)

    def _row(self, token: Token) -> Token:
        draft = self._draft
        row, start = len(draft.row_names), len(draft.values)
        name, token = (token[1], self._next()) if token[0] == LABEL else ("", token)
        bounds = {"<=": math.inf, ">=": -math.inf}
        relation = self._relation(self._sum(token, row))
        is_number = len(draft.values) == start + 1 and (
            draft.first[-1] == ONE or self._is_infinity(draft.first[-1])
        )
        if is_number and not _ENDS_IN_BOUND.fullmatch(self._tokens.text):
            # The bound comes first, as in 1 <= x + y <= 2.
            _set(bounds, _MIRRORED[relation], self._taken_back())
            token = self._sum(self._next(), row)
            if token[0] == RELATION and (token[1] != relation or relation == "="):
                raise InputError("a range is written as in 1 <= x + y <= 2")
            token = self._last_bound(bounds, relation) if token[0] == RELATION else token
        else:
            token = self._last_bound(bounds, relation)
        draft.add_row(name or str(row + 1), bounds[">="], bounds["<="])
        return token

    def _is_infinity(self, column: int) -> bool:
        """Whether the column has just been added for a word that, before a relation, is a bound."""
        name, newest = next(reversed(self._draft.columns.items()))
        return column == newest and name.lower() in _INFINITY and self._draft.values[-1] == -1

    def _taken_back(self) -> float:
        draft = self._draft
        draft.rows.pop()
        if draft.first.pop() == ONE:
            return draft.values.pop()
        draft.columns.popitem()
        return draft.values.pop() * math.inf

    def _last_bound(self, bounds: dict[str, float], relation: str) -> Token:
        _set(bounds, relation, self._number(self._next()))
        line, token = self._tokens.line, self._next()
        if self._tokens.line == line and token[0] not in (LABEL, SECTION):
            raise _expected("only a number on the right side", token)
        return token

    def _sum(self, token: Token, row: int) -> Token:
        draft = self._draft
        token, factor = self._terms(token)
        while token == (MARK, "["):
            token = self._bracket(factor)
            if token[0] != SIGN:
                break
            token, factor = self._terms(token)
        draft.rows.extend([row] * (len(draft.values) - len(draft.rows)))
        return token

    def _terms(self, token: Token) -> tuple[Token, float]:
        """A term is signs, then a number, a name or both. Also gives the sign before a bracket."""
        columns = self._draft.columns
        add_column, add_value = self._draft.first.append, self._draft.values.append
        factor, last = 1.0, ""
        for kind, meaning in chain([token], self._tokens.stream):
            if kind is SIGN:
                if last is NUMBER:
                    add_column(ONE)
                    add_value(factor)
                factor = factor * meaning if last is SIGN else meaning
            elif kind is NUMBER and last is not NAME and last is not NUMBER:
                factor *= meaning
            elif kind is NAME and last is not NAME:
                add_column(columns[meaning])
                add_value(factor)
            elif kind is MARK and meaning == "*" and last is NUMBER:
                add_column(self._column(self._next()))
                add_value(factor)
                kind = NAME
            elif kind is MARK and meaning in ("*", "^") and last is NAME:
                self._second_factor(meaning)
                kind = NAME
            else:
                break
            last = kind
        token, is_bracket = (kind, meaning), (kind, meaning) == (MARK, "[")
        if kind in (NAME, NUMBER) or (is_bracket and last in (NAME, NUMBER)):
            raise _expected("+, - or a relation", token)
        if last is SIGN and not is_bracket:
            raise _expected("a term", token)
        if last is NUMBER:
            add_column(ONE)
            add_value(factor)
        return token, factor

    def _second_factor(self, mark: str) -> None:
        draft, token = self._draft, self._next()
        if (term := len(draft.values) - 1) in draft.second or (mark == "^" and token[1] != 2):
            raise unsupported("terms that are neither linear nor quadratic")
        draft.second[term] = draft.first[term] if mark == "^" else self._column(token)

    def _bracket(self, factor: float) -> Token:
        """Quadratic terms; an objective has them doubled, and says so with / 2."""
        values, start = self._draft.values, len(self._draft.values)
        if (token := self._terms(self._next())[0]) != (MARK, "]"):
            raise _expected("]", token)
        if (token := self._next()) == (MARK, "/"):
            if (token := self._next()) != (NUMBER, 2):
                raise _expected("2", token)
            factor, token = factor / 2, self._next()
        for term in range(start, len(values)):
            values[term] *= factor
        return token

    def _bound(self, token: Token) -> Token:
        bounds: dict[str, float] = {}
        is_name = token[1] in self._draft.columns or str(token[1]).lower() not in _INFINITY
        if token[0] != NAME or not is_name:
            number, relation = self._number(token), self._relation(self._next())
            _set(bounds, _MIRRORED[relation], number)
            token = self._next()
        column, token = self._column(token), self._next()
        if token[0] == RELATION:
            _set(bounds, token[1], self._number(self._next()))
            token = self._next()
        elif not bounds:
            if str(token[1]).lower() != "free":
                raise _expected("a relation or 'free'", token)
            bounds, token = {">=": -math.inf, "<=": math.inf}, self._next()
        for relation, number in bounds.items():
            (self._draft.lower if relation == ">=" else self._draft.upper)[column] = number
        return token

    def _column(self, token: Token) -> int:
        if token[0] != NAME:
            raise _expected("a variable", token)
        return self._draft.columns[token[1]]

    def _relation(self, token: Token) -> str:
        if token[0] != RELATION:
            raise _expected("<=, = or >=", token)
        return str(token[1])

    def _number(self, token: Token) -> float:
        sign, token = (token[1], self._next()) if token[0] == SIGN else (1.0, token)
        if token[0] != NUMBER and str(token[1]).lower() not in _INFINITY:
            raise _expected("a number", token)
        return float(sign * float(token[1]))


def _set(bounds: dict[str, float], relation: str, number: float) -> None:
    if relation == "=":
        bounds["<="] = bounds[">="] = number
    else:
        bounds[relation] = number


LP = InstanceFormat(
    name="lp",
    description="Model in CPLEX's LP format: linear or quadratic, with any variables",
    suffixes=(".lp",),
    fit=_fit,
    read=lambda file: as_problem(without_helpers(read_model(file))),
)
