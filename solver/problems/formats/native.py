"""Reading the product's own JSON format."""

import json
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.exact import plain_number
from solver.problems.families import as_floats, normal_clauses, summable
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.matrix import checked_distances
from solver.problems.formats.native_writing import VERSION
from solver.problems.formats.records import Records, is_usable, number_array
from solver.problems.formats.source import InstanceFile, check_decoded
from solver.problems.limits import MAX_TABLE_VARIABLES, checked_size
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.problem import Clauses, Problem, Sense, Tables, starts_of
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError

_TERM_FIELDS = {"variables", "table", "wanted", "weight", "hard"}
_SENSES: dict[str, Sense] = {
    sense + ending: sense for sense in ("max", "min") for ending in ("", "imize", "imise")
}


@collector_paused()
def _read(file: InstanceFile) -> Problem:
    # Each under the field that only its objects have.
    lists = {
        "table": Records("subfunctions", ("variables", "table")),
        "wanted": Records("clauses", ("variables", "wanted"), ("weight", "hard")),
        "coefficients": Records(
            "constraints", ("variables", "coefficients"), ("lower", "upper", "name")
        ),
        "values": Records("products", ("variables", "values")),
    }
    data = _parsed(file, lists)
    if not data.keys() & {"variables", "sense", "subfunctions", "clauses"}:
        raise InputError("is JSON in an unknown format: neither an instance nor dimod's model")
    version = data.get("version", VERSION)
    if not is_usable(version):
        raise InputError("must be a number, without quotes", place='"version"')
    if version not in range(1, VERSION + 1):
        raise InputError(f"has format version {version:g}; upgrade hBOA Studio to read it")
    if not is_usable(data.get("variables")) or data["variables"] % 1:
        raise InputError('needs "variables", the number of variables')
    size = checked_size(int(data["variables"]), '"variables"')
    sense = _SENSES.get(str(data.get("sense")).strip().lower())
    if sense is None:
        raise InputError('needs "sense", either "max" or "min"')
    if not data.keys() & {"subfunctions", "clauses", "constraints"}:
        raise InputError('needs "subfunctions", "clauses" or "constraints"')
    if not isinstance(data.get("family") or "", str):
        raise InputError("must be text", place='"family"')
    for records in lists.values():
        records.close(data.pop(records.key, []))
    tables, table_constant = _tables(lists["table"], size)
    clauses, clause_constant, empty = _clauses(lists["wanted"], size)
    constraints = _constraints(lists["coefficients"], size)
    if empty:
        constraints = constraints.joined(Constraints.impossible(empty))
    constants = [_optional_number(data, "constant") or 0, table_constant, clause_constant]
    problem = Problem(
        size=size,
        sense=sense,
        family=(data.get("family") or "").strip().lower(),
        optimum=_optional_number(data, "optimum"),
        names=_names(data, size),
        tables=tables,
        clauses=clauses,
        constraints=constraints,
        definitions=_definitions(lists["values"], size),
        constant=plain_number(summable(np.array(constants, object)).sum()),
        distances=_distances(data.get("distances"), size),
    )
    if data.get("domains") is None:
        return problem
    return MixedProblem.of(problem, _domains(data["domains"], size))


def _domains(entries: Any, size: int) -> Domains:
    if not isinstance(entries, list) or len(entries) != size:
        raise InputError(f"must be a list of {size:,} objects", place='"domains"')
    bounds = []
    for number, entry in enumerate(entries, 1):
        place = f"domain {number}"
        if not isinstance(entry, dict) or entry.get("type") not in ("bit", "integer", "real"):
            raise InputError('needs "type": "bit", "integer" or "real"', place=place)
        if entry.keys() - {"type", "lower", "upper"}:
            raise InputError('may have only "type", "lower" and "upper"', place=place)
        given = entry.get("lower"), entry.get("upper")
        if not all(bound is None or is_usable(bound) for bound in given):
            raise InputError("a bound must be a finite number, or be left out", place=place)
        widest = (0, 1) if entry["type"] == "bit" else (-np.inf, np.inf)
        bounds.append([end if at is None else at for at, end in zip(given, widest, strict=True)])
        bounds[-1] = list(np.clip(np.array(bounds[-1], float), *widest))
    lower, upper = np.array(bounds).T
    return Domains(lower, upper, np.array([entry["type"] != "real" for entry in entries]))


def _parsed(file: InstanceFile, lists: dict[str, Records]) -> dict[str, Any]:
    def packed(pairs: list[tuple[str, Any]]) -> Any:
        record = _record(pairs)
        if type(record.get("variables")) is list:
            for field, records in lists.items():
                if field in record:
                    records.add(record)
                    return records
        return record

    text = file.whole()
    check_decoded(text)
    try:
        # A hook in Python also lets other threads run during a long parse.
        data = json.loads(text, object_pairs_hook=packed)
    except json.JSONDecodeError as error:
        raise InputError(f"is not valid JSON: {error.msg}", place=error.lineno) from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError("holds a number too long, or lists nested too deeply") from error
    if not isinstance(data, dict):
        raise InputError('must be an object with "variables", "sense" and "subfunctions"')
    return data


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if not record.keys() <= _TERM_FIELDS:
        record = {key.lower(): value for key, value in pairs}
    if len(record) < len(pairs):
        keys = [key.lower() for key, _ in pairs]
        raise InputError("is given twice in one object", place=repr(_repeated(keys)))
    return record


def _repeated(keys: list[str]) -> str:
    return next(key for key, following in pairwise(sorted(keys)) if key == following)


def _optional_number(data: dict[str, Any], key: str) -> float | None:
    if data.get(key) is None:
        return None
    if not is_usable(data[key]):
        raise InputError("must be a finite number", place=f'"{key}"')
    return plain_number(data[key])


def _names(data: dict[str, Any], size: int) -> Sequence[str] | range:
    names, first = data.get("names"), int(_optional_number(data, "first_number") or 0)
    if names is None:
        return range(first, first + size)
    if not isinstance(names, list) or not all(type(name) is str and name for name in names):
        raise InputError("must be a list of texts", place='"names"')
    return names


def _tables(records: Records, size: int) -> tuple[Tables, float]:
    """The tables, and the sum of those that read no variable."""
    orders, variables = records.variables(size)
    limit = MAX_TABLE_VARIABLES
    records.refuse(orders > limit, f"has more than the limit of {limit} variables")
    records.refuse_repeats(orders, variables, size)
    lengths, values = records.numbers("table")
    records.refuse(lengths != 1 << orders, '"table" must have 2^k values for k variables')
    fixed = np.repeat(orders == 0, lengths)
    tables = Tables(starts_of(orders[orders > 0]), variables, *as_floats(values[~fixed]))
    return tables, plain_number(summable(values[fixed]).sum())


def _clauses(records: Records, size: int) -> tuple[Clauses, float, list[str]]:
    """The clauses, the weight of the empty soft ones, and names for the empty hard ones."""
    lengths, variables = records.variables(size)
    wanted, flags = records.bits("wanted", lengths), records.singles["hard"]
    records.refuse([flag not in (None, 0, 1) for flag in flags], '"hard" must be true or false')
    hard = np.array([bool(flag) for flag in flags], np.bool_)
    weights = np.where(hard, np.inf, number_array(records.singles["weight"]))
    records.refuse(weights != weights, 'needs a finite "weight", or "hard": true')
    is_empty, literals = hard & (lengths == 0), np.where(wanted, variables + 1, -variables - 1)
    names = [f"the empty clause {number + 1}" for number in np.flatnonzero(is_empty)]
    return *normal_clauses(lengths[~is_empty], literals, weights[~is_empty]), names


def _constraints(records: Records, size: int) -> Constraints:
    lengths, variables = records.variables(size)
    records.refuse_repeats(lengths, variables, size)
    coefficients = records.beside("coefficients", lengths).astype(float)
    bounds = []
    for field, missing in (("lower", -np.inf), ("upper", np.inf)):
        given = records.singles[field]
        records.refuse([not (b is None or is_usable(b)) for b in given], f'"{field}" is no number')
        bounds.append(np.array([missing if bound is None else bound for bound in given], float))
    lower, upper = bounds
    given = records.singles["name"]
    names = [str(name or number) for number, name in enumerate(given, 1)] if any(given) else []
    return Constraints(starts_of(lengths), variables, coefficients, lower, upper, names)


def _definitions(records: Records, size: int) -> Clauses:
    lengths, variables = records.variables(size)
    records.refuse(lengths == 0, "needs at least one variable")
    wanted, count = 1 - records.bits("values", lengths), len(lengths)
    return Clauses(starts_of(lengths), variables, wanted, np.zeros(count), np.zeros(count, bool))


def _distances(rows: Any, size: int) -> np.ndarray | None:
    if rows is None:
        return None
    square = isinstance(rows, list) and len(rows) == size
    if not square or any(type(row) is not list or len(row) != size for row in rows):
        raise InputError(f"must be {size:,} lists of {size:,} numbers", place='"distances"')
    return checked_distances(
        number_array(list(chain.from_iterable(rows))).astype(float).reshape(size, size)
    )


JSON = InstanceFormat(
    name="json",
    description="hBOA Studio's own format",
    suffixes=(".json",),
    fit=lambda file: (
        FormatFit.CERTAIN
        if file.start[:1] == "{" or (file.start and file.suffix == ".json")
        else FormatFit.NO
    ),
    read=_read,
)
