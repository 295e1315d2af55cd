"""Instances, stored once by content, so that runs outlive the files they came from."""

import hashlib
import json
import sqlite3
import zlib
from dataclasses import fields
from itertools import pairwise
from typing import Any

import numpy as np

from solver.problems.problem import AnyProblem, BlackBox, Clauses, Problem, Tables
from solver.runtime.errors import InputError
from solver.store.arrays import arrays_from_bytes, arrays_to_bytes
from solver.store.database import Database, insert

_PARTS = {"tables": Tables, "clauses": Clauses}


def store_once(connection: sqlite3.Connection, table: str, content: bytes) -> int:
    """The id of this content in a table of (digest, content), added if it is new."""
    digest = hashlib.sha256(content).hexdigest()
    known = connection.execute(f"select id from {table} where digest = ?", [digest]).fetchone()
    if known:
        return int(known[0])
    blob = zlib.compress(content, 1)
    if len(blob) > len(content) // 2:
        # Random tables barely shrink, and inflating them is much of the cost of building a bias.
        blob = zlib.compress(content, 0)
    return insert(connection, table, {"digest": digest, "content": blob})


class Instances:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, problem: AnyProblem) -> int:
        """Store a problem; the same content under any name gets the same id."""
        content = problem_to_bytes(problem)
        with self._database.writing() as connection:
            return store_once(connection, "instances", content)

    def get(self, instance_id: int, name: str = "") -> AnyProblem:
        """Of a Python function only the structure comes back: enough to learn a bias from."""
        blobs = self._database.column("select content from instances where id = ?", [instance_id])
        if not blobs:
            raise InputError(f"has no instance {instance_id}", self._database.path)
        return _problem_from_bytes(self._database.unpacked(blobs[0]), name)


def problem_to_bytes(problem: AnyProblem) -> bytes:
    facts: dict[str, Any] = {
        "size": int(problem.size),
        "sense": problem.sense,
        "family": problem.family,
        "optimum": None if problem.optimum is None else float(problem.optimum),
    }
    arrays = {} if problem.distances is None else {"distances": np.asarray(problem.distances)}
    if isinstance(problem, BlackBox):
        arrays["starts"], arrays["variables"] = problem.scopes()
    else:
        facts["constant"] = float(problem.constant)
        for part, kind in _PARTS.items():
            for field in fields(kind):
                arrays[f"{part}.{field.name}"] = getattr(getattr(problem, part), field.name)
    return json.dumps(facts).encode() + b"\n" + arrays_to_bytes(arrays)


def _problem_from_bytes(content: bytes, name: str) -> AnyProblem:
    line, _, rest = content.partition(b"\n")
    arrays = arrays_from_bytes(rest)
    facts = json.loads(line) | {"name": name, "distances": arrays.get("distances")}
    if "constant" not in facts:
        subsets = [arrays["variables"][a:b].tolist() for a, b in pairwise(arrays["starts"])]
        return BlackBox(function=_missing_function, subsets=subsets, **facts)
    for part, kind in _PARTS.items():
        facts[part] = kind(*(arrays[f"{part}.{field.name}"] for field in fields(kind)))
    return Problem(**facts)


def _missing_function(_solution: np.ndarray) -> float:
    raise InputError("a workspace does not store Python functions; pass the problem to replay")
