"""The product's own JSON format."""

import json
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

import numpy as np

from solver.problems.families import normal_clauses
from solver.problems.formats.matrix import checked_distances
from solver.problems.limits import MAX_JSON_BYTES, MAX_MAGNITUDE, MAX_TABLE_VARIABLES, checked_size
from solver.problems.problem import Clauses, Problem, Sense, Tables, starts_of
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError

VERSION = 1
_TERM_FIELDS = {"variables", "table", "wanted", "weight", "hard"}
_SENSES: dict[str, Sense] = {
    sense + ending: sense for sense in ("max", "min") for ending in ("", "imize", "imise")
}


@collector_paused()
def to_json(problem: Problem) -> str:
    """The instance, with one subfunction or clause a line."""
    fields: dict[str, Any] = {"version": VERSION, "variables": problem.size, "sense": problem.sense}
    optional = {
        "family": problem.family or None,
        "optimum": problem.optimum,
        "constant": problem.constant or None,
    }
    fields |= {key: value for key, value in optional.items() if value is not None}
    lists: dict[str, list[Any]] = {"subfunctions": list(_table_records(problem.tables))}
    if len(problem.clauses):
        lists["clauses"] = list(_clause_records(problem.clauses))
    if problem.distances is not None:
        lists["distances"] = problem.distances.tolist()
    parts = [json.dumps(fields, default=np.generic.item)[1:-1]]
    for key, items in lists.items():
        parts.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]")
    return "{" + ",\n".join(parts) + "}\n"


def _table_records(tables: Tables) -> Iterator[dict[str, Any]]:
    whole = (tables.values == np.rint(tables.values)).all() and (abs(tables.values) < 2**53).all()
    values = _split(tables.values.astype(np.int64) if whole else tables.values, tables.value_starts)
    for variables, table in zip(_split(tables.variables, tables.starts), values, strict=True):
        yield {"variables": variables, "table": table}


def _clause_records(clauses: Clauses) -> Iterator[dict[str, Any]]:
    for variables, wanted, weight, hard in zip(
        _split(clauses.variables, clauses.starts),
        _split(clauses.wanted, clauses.starts),
        clauses.weights.tolist(),
        clauses.hard.tolist(),
        strict=True,
    ):
        cost = {"hard": True} if hard else {"weight": weight}
        yield {"variables": variables, "wanted": wanted, **cost}


def _split(flat: np.ndarray, starts: np.ndarray) -> Iterator[list[Any]]:
    items = flat.tolist()
    return (items[start:end] for start, end in pairwise(starts.tolist()))


@collector_paused()
def from_json(text: str) -> Problem:
    data = _parsed(text)
    version = data.get("version", VERSION)
    if not _is_number(version):
        raise InputError("must be a number, without quotes", place='"version"')
    if version != VERSION:
        raise InputError(f"has format version {version:g}; upgrade hBOA Studio to read it")
    if not _is_number(data.get("variables")) or data["variables"] % 1:
        raise InputError('needs "variables", the number of variables')
    size = checked_size(int(data["variables"]), '"variables"')
    sense = _SENSES.get(str(data.get("sense")).strip().lower())
    if sense is None:
        raise InputError('needs "sense", either "max" or "min"')
    if "subfunctions" not in data and "clauses" not in data:
        raise InputError('needs "subfunctions" or "clauses"')
    if not isinstance(data.get("family") or "", str):
        raise InputError("must be text", place='"family"')
    tables, table_constant = _tables(_Records(data, "subfunctions"), size)
    clauses, clause_constant = _clauses(_Records(data, "clauses"), size)
    return Problem(
        size=size,
        sense=sense,
        family=(data.get("family") or "").strip().lower(),
        optimum=_optional_number(data, "optimum"),
        tables=tables,
        clauses=clauses,
        constant=(_optional_number(data, "constant") or 0.0) + table_constant + clause_constant,
        distances=_distances(data.get("distances"), size),
    )


def _parsed(text: str) -> dict[str, Any]:
    if len(text) > MAX_JSON_BYTES:
        raise InputError(f"is larger than the limit of {MAX_JSON_BYTES >> 20} MiB for JSON")
    try:
        # A hook in Python also lets other threads run during a long parse.
        data = json.loads(text, object_pairs_hook=_record)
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


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MAX_MAGNITUDE


def _optional_number(data: dict[str, Any], key: str) -> float | None:
    if data.get(key) is None:
        return None
    if not _is_number(data[key]):
        raise InputError("must be a finite number", place=f'"{key}"')
    return float(data[key])


def _array(items: list[Any]) -> np.ndarray:
    """The items as floats, with NaN for each that is not a usable number."""
    try:
        if set(map(type, items)) <= {int, float}:
            values = np.array(items, np.float64)
            return np.where(np.abs(values) <= MAX_MAGNITUDE, values, np.nan)
    except OverflowError:
        pass
    return np.array([item if _is_number(item) else np.nan for item in items], np.float64)


class _Records:
    """A list of objects, checked a field at a time; a message names the first bad object."""

    def __init__(self, data: dict[str, Any], key: str) -> None:
        self.key = key
        self.items = data.get(key, [])
        if not isinstance(self.items, list):
            raise InputError("must be a list", place=f'"{key}"')
        self.refuse([type(item) is not dict for item in self.items], "must be an object")

    def refuse(self, bad: Any, cause: str, lengths: np.ndarray | None = None) -> None:
        """`bad` marks objects or, given each object's length, the entries of their lists."""
        if np.any(bad):
            index = np.argmax(bad)
            if lengths is not None:
                index = np.searchsorted(np.cumsum(lengths), index, "right")
            raise InputError(cause, place=f"{self.key[:-1]} {index + 1}")

    def numbers(self, field: str) -> tuple[np.ndarray, np.ndarray]:
        """The length of each object's list, and all their entries."""
        lists = [item.get(field) for item in self.items]
        self.refuse([type(each) is not list for each in lists], f'needs the list "{field}"')
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        values = _array(list(chain.from_iterable(lists)))
        self.refuse(np.isnan(values), f'"{field}" must hold finite numbers', lengths)
        return lengths, values

    def variables(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        lengths, values = self.numbers("variables")
        bad = (values < 0) | (values >= size) | (values != np.rint(values))
        self.refuse(bad, f'"variables" must be whole numbers from 0 to {size - 1:,}', lengths)
        return lengths, values.astype(np.int32)


def _tables(records: _Records, size: int) -> tuple[Tables, float]:
    """The tables, and the sum of those that read no variable."""
    orders, variables = records.variables(size)
    limit = MAX_TABLE_VARIABLES
    records.refuse(orders > limit, f"has more than the limit of {limit} variables")
    keys = np.sort(np.repeat(np.arange(len(orders)), orders) * size + variables)
    records.refuse(keys[1:] == keys[:-1], "names a variable twice", orders)
    lengths, values = records.numbers("table")
    records.refuse(lengths != 1 << orders, '"table" must have 2^k values for k variables')
    fixed = np.repeat(orders == 0, lengths)
    tables = Tables(starts_of(orders[orders > 0]), variables, values[~fixed])
    return tables, float(values[fixed].sum())


def _clauses(records: _Records, size: int) -> tuple[Clauses, float]:
    lengths, variables = records.variables(size)
    wanted_lengths, wanted = records.numbers("wanted")
    records.refuse(wanted_lengths != lengths, '"wanted" must have one value for each variable')
    records.refuse((wanted != 0) & (wanted != 1), '"wanted" must hold 0 or 1', lengths)
    flags = [item.get("hard") for item in records.items]
    records.refuse([flag not in (None, 0, 1) for flag in flags], '"hard" must be true or false')
    hard = np.array([bool(flag) for flag in flags], np.bool_)
    weights = np.where(hard, np.inf, _array([item.get("weight") for item in records.items]))
    records.refuse(np.isnan(weights), 'needs a finite "weight", or "hard": true')
    records.refuse(hard & (lengths == 0), "is hard and empty, which leaves no valid solution")
    return normal_clauses(lengths, np.where(wanted, variables + 1, -variables - 1), weights)


def _distances(rows: Any, size: int) -> np.ndarray | None:
    if rows is None:
        return None
    square = isinstance(rows, list) and len(rows) == size
    if not square or any(type(row) is not list or len(row) != size for row in rows):
        raise InputError(f"must be {size:,} lists of {size:,} numbers", place='"distances"')
    return checked_distances(_array(list(chain.from_iterable(rows))).reshape(size, size))
