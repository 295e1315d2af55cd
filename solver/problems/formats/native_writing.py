"""Writing the product's own JSON format, one term a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.exact import joined_numbers
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.problem import Clauses, Problem, Tables

# Version 2 adds names, constraints and products. Version 3 adds domains. A file is written as the
# lowest version that holds it.
VERSION = 3
_BLOCK = 2**14


def json_pieces(problem: Problem) -> Iterator[str]:
    names = problem.variable_names
    is_plain = not (names.given or len(problem.constraints) or len(problem.definitions))
    domains = problem.domains if isinstance(problem, MixedProblem) else None
    fields: dict[str, Any] = {
        "version": VERSION if domains else 1 if is_plain else 2,
        "variables": problem.size,
        "sense": problem.sense,
        "family": problem.family or None,
        "optimum": problem.optimum,
        "constant": problem.constant or None,
        "first_number": names.first_number or None,
    }
    given = {key: value for key, value in fields.items() if value is not None}
    yield json.dumps(given, default=np.generic.item)[:-1]
    lists: dict[str, Iterable[Any] | None] = {
        "names": names if names.given else None,
        "domains": _domains(domains) if domains else None,
        "subfunctions": (row for block in problem.tables.blocks() for row in _tables(block)),
        "clauses": _clauses(problem.clauses) if len(problem.clauses) else None,
        "constraints": _constraints(problem.constraints) if len(problem.constraints) else None,
        "products": _products(problem.definitions) if len(problem.definitions) else None,
        "distances": None
        if problem.distances is None
        else map(np.ndarray.tolist, problem.distances),
    }
    for key, items in lists.items():
        if items is not None:
            yield f',\n"{key}": [\n'
            for number, item in enumerate(items):
                yield ",\n" * (number > 0) + json.dumps(item)
            yield "\n]"
    yield "}\n"


def _domains(domains: Domains) -> Iterator[dict[str, Any]]:
    for kind, *bounds in zip(domains.types, domains.lower, domains.upper, strict=True):
        yield {"type": kind, **({} if kind == "bit" else _bounds(*bounds))}


def _bounds(lower: float, upper: float) -> dict[str, float]:
    return {key: at for key, at in (("lower", lower), ("upper", upper)) if np.isfinite(at)}


def _tables(tables: Tables) -> Iterator[dict[str, Any]]:
    values = _split(tables.value_starts, tables.values, tables.remainders)
    for variables, table in zip(_split(tables.starts, tables.variables), values, strict=True):
        yield {"variables": variables, "table": table}


def _clauses(clauses: Clauses) -> Iterator[dict[str, Any]]:
    for variables, wanted, weight, hard in zip(
        _split(clauses.starts, clauses.variables),
        _split(clauses.starts, clauses.wanted),
        clauses.exact_weights(),
        clauses.hard.tolist(),
        strict=True,
    ):
        cost = {"hard": True} if hard else {"weight": weight}
        yield {"variables": variables, "wanted": wanted, **cost}


def _constraints(rows: Constraints) -> Iterator[dict[str, Any]]:
    for name, variables, coefficients, lower, upper in zip(
        rows.names,
        _split(rows.starts, rows.variables),
        _split(rows.starts, rows.coefficients),
        rows.lower.tolist(),
        rows.upper.tolist(),
        strict=True,
    ):
        named = {"name": name} if getattr(rows.names, "given", True) else {}
        bounds = _bounds(lower, upper)
        yield {**named, "variables": variables, "coefficients": coefficients, **bounds}


def _products(definitions: Clauses) -> Iterator[dict[str, Any]]:
    for variables, values in zip(
        _split(definitions.starts, definitions.variables),
        _split(definitions.starts, 1 - definitions.wanted),
        strict=True,
    ):
        yield {"variables": variables, "values": values}


def _split(
    starts: np.ndarray, flat: np.ndarray, remainders: np.ndarray | None = None
) -> Iterator[list[Any]]:
    """The rows as lists, a block at a time to spare memory."""
    for first in range(0, len(starts) - 1, _BLOCK):
        edges = starts[first : first + _BLOCK + 1]
        part = slice(edges[0], edges[-1])
        items = joined_numbers(flat[part], None if remainders is None else remainders[part])
        yield from (items[start:end] for start, end in pairwise((edges - edges[0]).tolist()))
