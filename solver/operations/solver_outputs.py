"""The solution files of SCIP, HiGHS, CPLEX, Gurobi, CBC and python-mip.

Most of them leave out the variables that are 0, so a solution may list nothing.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from solver.runtime.errors import InputError

_NO_SOLUTION = re.compile(r"^(no solution available|=infeas=|# Primal solution values\nNone)", re.M)
_SCIP_HEAD = re.compile(r"(solution status:.*\n)?(objective value:|=obj=).*", re.IGNORECASE)
_SCIP_LINE = re.compile(r"(?P<name>.+?)\s+(?P<value>\S+)(\s+\(obj:.*\))?")
_CBC_HEAD = re.compile(r"\w[^\n,;]* - objective( value)? +\S+")
_CBC_LINE = re.compile(r"(\*\* *)?(?P<index>\d+)\s+(?P<name>\S+)\s+(?P<value>\S+)(\s+\S+)?")
_HIGHS_HEAD = re.compile(r"^# Columns -?\d+.*", re.MULTILINE)
_HIGHS_LINE = re.compile(r"(?P<name>\S+)\s+(?P<value>\S+)(\s+\d+)?")
_HIGHS_TABLE_HEAD = re.compile(r"Columns\n +Index Status +Lower +Upper +Primal.*")
_HIGHS_TABLE_LINE = re.compile(r"\d+\s+([A-Z]{2}\s+)?\S+\s+\S+\s+(?P<value>\S+).*\s(?P<name>\S+)")
_XML_VARIABLE = re.compile(r"""<variable\s((?:[^>"']|"[^"]*"|'[^']*')*+)>""")
_XML_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(["'])(.*?)\2""")


class SavedValue(NamedTuple):
    """A value as it is written. Only one of a variable that the problem has needs to make sense."""

    name: str
    text: str
    place: int | str | None = None


def solver_values(text: str) -> list[SavedValue] | None:
    """The values in a solver's own text file; None if it is not one."""
    if _NO_SOLUTION.search(text):
        raise InputError("holds no solution")
    if text.startswith("<") and "<CPLEXSolution" in text:
        return list(_from_cplex(text))
    if head := _SCIP_HEAD.match(text):
        return _saved(_lines_below(head, _SCIP_LINE))
    if head := _HIGHS_HEAD.search(text):
        return _saved(_lines_below(head, _HIGHS_LINE, until="# "))
    if head := _HIGHS_TABLE_HEAD.match(text):
        return _saved(_lines_below(head, _HIGHS_TABLE_LINE, until="Rows"))
    if head := _CBC_HEAD.match(text):
        lines = list(_lines_below(head, _CBC_LINE))
        # Where CBC lists the rows too, they come first, and the count starts again.
        indices = [int(line["index"]) for _, line in lines]
        restarts = [at for at in range(1, len(lines)) if indices[at] <= indices[at - 1]]
        return _saved(lines[max(restarts, default=0) :])
    return None


def solver_json_values(record: dict[str, Any]) -> list[SavedValue] | None:
    """The values in Gurobi's or docplex's JSON; None if it is neither."""
    if "SolutionInfo" in record:
        if not record["SolutionInfo"].get("SolCount", 1):
            raise InputError("holds no solution")
        return [SavedValue(each["VarName"], str(each["X"])) for each in record.get("Vars", ())]
    if "CPLEXSolution" in record:
        variables = record["CPLEXSolution"].get("variables", ())
        return [SavedValue(each["name"], str(each["value"])) for each in variables]
    return None


def _lines_below(
    head: re.Match[str], layout: re.Pattern[str], until: str | None = None
) -> Iterator[tuple[int, re.Match[str]]]:
    first = head.string.count("\n", 0, head.end()) + 1
    for number, line in enumerate(head.string[head.end() :].split("\n"), first):
        if until and line.startswith(until):
            return
        if found := layout.fullmatch(line.strip()):
            yield number, found
        elif line.strip():
            raise InputError("expected a variable's name and its value", place=number)


def _saved(lines: Iterable[tuple[int, re.Match[str]]]) -> list[SavedValue]:
    return [SavedValue(line["name"], line["value"], number) for number, line in lines]


def _from_cplex(text: str) -> Iterator[SavedValue]:
    """The first of the solutions or starts in the file."""
    first, end, _ = text.partition("</CPLEXSolution>")
    if not end:
        raise InputError("is cut short: </CPLEXSolution> is missing")
    for element in _XML_VARIABLE.findall(first):
        given = {key: html.unescape(value) for key, _, value in _XML_ATTRIBUTE.findall(element)}
        if not given.keys() >= {"name", "value"}:
            raise InputError("has a variable without a name or a value")
        yield SavedValue(given["name"], given["value"], f"variable {given['name']}")
