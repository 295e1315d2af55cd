"""Solutions as files: saved in the usual forms, and any of those read back as a start."""

import json
import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solver.operations.solver_outputs import SavedValue, solver_json_values, solver_values
from solver.problems.problem import AnyProblem
from solver.problems.space import Value, Values
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, decode, naming, read_bytes, reading_json
from solver.runtime.saving import save_text
from solver.search.result import Result
from solver.tables.numbers import cross_value, number_readings
from solver.tables.reading import Table, load_table, parse_table
from solver.tables.saving import save_csv
from solver.tables.workbooks import is_workbook

_LITERALS_A_LINE = 20
# MIP solvers print bits such as 0.9999999.
_INTEGRALITY = 1e-5


def _save_bits(path: AnyPath, _problem: AnyProblem, result: Result) -> None:
    save_text(path, result.bits + "\n")


def _save_table(path: AnyPath, problem: AnyProblem, result: Result) -> None:
    values = problem.by_name(result.solution).items()
    save_csv(
        path, [("variable", "value"), *((str(n), "None" if v is None else v) for n, v in values)]
    )


def _save_max_sat(path: AnyPath, _problem: AnyProblem, result: Result) -> None:
    status = "OPTIMUM FOUND" if result.proved else "SATISFIABLE"
    save_text(path, f"o {result.best}\ns {status}\nv {result.bits}\n")


def _save_pseudo_boolean(path: AnyPath, problem: AnyProblem, result: Result) -> None:
    names = list(given := problem.space.whole.names)
    if not given.given or not all(map(_is_identifier, names)):
        names = [f"x{number}" for number in range(1, len(names) + 1)]
    literals = ["-" * (bit == "0") + name for name, bit in zip(names, result.bits, strict=False)]
    is_decision = problem.scale.floor == problem.scale.ceiling == 0
    status = "OPTIMUM FOUND" if result.proved and not is_decision else "SATISFIABLE"
    lines = [f"o {result.best}"] * (not is_decision) + [f"s {status}"]
    for start in range(0, len(literals), _LITERALS_A_LINE):
        lines.append(" ".join(["v", *literals[start : start + _LITERALS_A_LINE]]))
    save_text(path, "\n".join(lines) + "\n")


def _is_identifier(name: str) -> bool:
    return re.fullmatch(r"[^\W\d]\S*", name) is not None


class SolutionForm(NamedTuple):
    suffix: str
    title: str
    save: Callable[[AnyPath, AnyProblem, Result], None]


SOLUTION_FORMS = {
    "csv": SolutionForm(".csv", "Names and values", _save_table),
    "maxsat": SolutionForm(".maxsat", "MaxSAT Evaluation output", _save_max_sat),
    "pb": SolutionForm(".pb", "Pseudo-Boolean Competition output", _save_pseudo_boolean),
    "bits": SolutionForm(".sol", "One line of 0s and 1s", _save_bits),
}


def save_solution(
    path: AnyPath, problem: AnyProblem, result: Result, form: str | None = None
) -> None:
    """Save a valid solution as "csv", "maxsat", "pb" or "bits".

    Without a `form`, the endings .csv, .maxsat and .pb choose one; any other gives bits.
    Variables that are not all bits are saved as "csv".

    Example:
        >>> save_solution("roster.csv", problem, result)
    """
    if not can_save(path, result, form):
        raise InputError("the run found no valid solution to save")
    if result.valid:
        SOLUTION_FORMS[form_for(problem, path, form)].save(path, problem, result)
    else:
        save_text(path, f"s {'UNSATISFIABLE' if result.ending == 'infeasible' else 'UNKNOWN'}\n")


def can_save(path: AnyPath, result: Result, form: str | None = None) -> bool:
    """The competitions' forms can also say that there is no solution."""
    can_say_so = _form_for(path, form) in ("maxsat", "pb")
    return result.valid or (can_say_so and result.ending in ("infeasible", "likely infeasible"))


def form_for(problem: AnyProblem, path: AnyPath, form: str | None = None) -> str:
    chosen = _form_for(path, form)
    if problem.space.whole.is_binary or chosen == "csv":
        return chosen
    if form or chosen != "bits":
        raise InputError(f"the form {chosen} holds only bits; save these variables as CSV", path)
    return "csv"


def _form_for(path: AnyPath, form: str | None) -> str:
    by_suffix = {each.suffix: name for name, each in SOLUTION_FORMS.items()}
    form = form or by_suffix.get(Path(path).suffix.lower(), "bits")
    if form not in SOLUTION_FORMS:
        raise InputError(f"no form {form!r}; choose from {', '.join(SOLUTION_FORMS)}")
    return form


def read_start(source: AnyPath | Mapping[Any, Value], problem: AnyProblem) -> Values:
    """What `Settings(start=...)` takes, from a solution file or a dict of values by name.

    Names that the problem no longer has are passed over, and its new variables start at 0,
    at their first choice, or midway between their bounds.

    Example:
        >>> solve(problem, Settings(start=read_start(yesterday.values, problem)))
    """
    if isinstance(source, Mapping):
        if not problem.space.is_binary:
            return _typed([SavedValue(name, str(value)) for name, value in source.items()], problem)
        return _by_name(source, problem)
    with naming(source):
        saved = _saved_values(source)
        if not problem.space.is_binary:
            if saved == [] and not problem.counts_calls:
                return [0] * problem.size
            return _typed(saved if isinstance(saved, list) else [], problem)
        if isinstance(saved, list):
            return _by_name(_bits_of(saved, problem), problem) if saved else "0" * problem.shown
        if isinstance(saved, _Literals):
            return _by_name(saved, problem)
        if len(saved) != problem.shown:
            cause = f"has {len(saved):,} values, but the instance has {problem.shown:,} variables"
            raise InputError(f"{cause}; a solution saved as CSV is matched by name")
        return saved


def _typed(saved: list[SavedValue], problem: AnyProblem) -> dict[str, Value]:
    variables = {_plain(one.name): one for one in problem.space.variables}
    values: dict[str, Value] = {}
    for name, text, place in saved:
        if variable := variables.get(_plain(name)):
            try:
                value = variable.value(variable.number(text))
            except InputError as error:
                raise InputError(error.cause, place=place) from error
            if values.setdefault(variable.name, value) != value:
                raise InputError(f'"{name}" is given two values', place=place)
    if not values:
        raise InputError("names none of the instance's variables")
    return values


def _by_name(values: Mapping[Any, Any], problem: AnyProblem) -> str:
    places = {_plain(name): at for at, name in enumerate(problem.variable_names[: problem.shown])}
    given = {_plain(name): value for name, value in values.items()}
    if isinstance(values, _Literals) and not given.keys() <= places.keys():
        places = values.positions(problem.shown) or places
    known = given.keys() & places.keys()
    if not known:
        raise InputError("names none of the instance's variables")
    bits = np.full(problem.shown, ord("0"), np.uint8)
    bits[[places[name] for name in known if given[name] > 0]] = ord("1")
    return bits.tobytes().decode()


def _bits_of(saved: list[SavedValue], problem: AnyProblem) -> dict[str, int]:
    """Other names may have any value: a solver also lists a model's helper variables."""
    names = set(map(_plain, problem.variable_names[: problem.shown]))
    bits: dict[str, int] = {}
    for name, text, place in saved:
        if _plain(name) in names:
            bit = _bit(text, place)
            if bits.setdefault(name, bit) != bit:
                raise InputError(f'"{name}" is given both values', place=place)
    return bits


def _plain(name: Hashable) -> str:
    return unicodedata.normalize("NFC", str(name).strip())


class _Literals(dict[str, int]):
    """The literals of `v` lines, where x3 and 3 may stand for the third variable."""

    def positions(self, size: int) -> dict[str, int]:
        if not all(re.fullmatch("x?[1-9][0-9]{0,17}", name) for name in self):
            return {}
        numbers = {name: int(name.removeprefix("x")) for name in self}
        return {name: number - 1 for name, number in numbers.items() if number <= size}


def _saved_values(path: AnyPath) -> str | _Literals | list[SavedValue]:
    content = read_bytes(path)
    if is_workbook(content):
        return _from_table(load_table(content, path, of_variables=True))
    text = decode(content, path).replace("\r\n", "\n").strip()
    if text.startswith("{"):
        return _from_json(text, path)
    if (listed := solver_values(text)) is not None:
        return listed
    words = " ".join(re.findall(r"^[vV][ \t](.*)", text, re.MULTILINE)).split()
    if words and re.match(r"([cosv]\b.*\n+)*v[ \t]", text, re.IGNORECASE):
        if len(words) == 1 and not words[0].strip("01"):
            return words[0]
        return _Literals((w.lstrip("-~"), int(w[0] not in "-~")) for w in words if w != "0")
    if re.search(r"^s (UNSATISFIABLE|UNKNOWN)", text, re.MULTILINE):
        raise InputError("holds no solution")
    text = re.sub(r"(?m)^[ \t]*# .*", "", text)
    if re.fullmatch(r"\s*+[01][01 \t,;]*+\s*+|(\s*+[01][ \t]*+$)++\s*+", text, re.MULTILINE):
        return re.sub("[^01]", "", text)
    # As Gurobi writes it: a name, spaces and a value.
    is_spaced = re.fullmatch(r"(\s*+\S++ ++[-+.eE0-9]++ *+$)++\s*+", text, re.MULTILINE)
    return _from_table(
        parse_table(
            re.sub(r"(?<=\S) +(?=\S)", "\t", text) if is_spaced else text, of_variables=True
        )
    )


def _from_json(text: str, path: AnyPath) -> str | list[SavedValue]:
    """The last line that `solve --json` printed, a solver's record, or names and values."""
    with reading_json(path, "is not a solution"):
        last = text.rpartition("\n")[2]
        record = json.loads(last if last.startswith("{") else text)
        if (listed := solver_json_values(record)) is not None:
            return listed
        if isinstance(record.get("solution"), str) and not record.get("values"):
            return re.fullmatch("[01]*", record["solution"])[0]  # type: ignore[index]
        values = record["values"] if isinstance(record.get("values"), dict) else record
        return _some([SavedValue(name, str(value)) for name, value in values.items()])


def _from_table(table: Table) -> list[SavedValue]:
    if table.width < 2:
        raise InputError("is not a solution: expected names and values, or a line of 0s and 1s")
    table = table.headed(("variable", "name", "value", "values", "bit"))
    found = table.find_column("value", "values", "bit")
    value = table.width - 1 if found is None else found
    name = table.find_column("variable", "name") or 0

    def text(row: int) -> str:
        cell = table.rows[row][value]
        return repr(table.number(row, value)) if "," in cell and number_readings(cell) else cell

    rows = range(1, len(table.rows))
    return _some([SavedValue(table.rows[row][name], text(row), table.lines[row]) for row in rows])


def _some(saved: list[SavedValue]) -> list[SavedValue]:
    """Only in a solver's own file does an empty list mean that all are 0."""
    if not saved:
        raise InputError("names none of the instance's variables")
    return saved


def _bit(cell: str, place: int | str | None) -> int:
    """A spin of −1 counts as 0."""
    if cell in ("0", "1") or cross_value(cell) is not None:
        return int(cell == "1" or (cell != "0" and bool(cross_value(cell))))
    number = min(number_readings(cell).values(), key=abs, default=np.nan)
    if not (abs(number) < 2 and abs(number - round(number)) <= _INTEGRALITY and number < 1.5):
        raise InputError(f'expected 0 or 1, found "{cell}"', place=place)
    return int(number > 0.5)
