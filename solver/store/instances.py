"""Instances, stored once by content, so that runs outlive the files they came from."""

import hashlib
import json
import sqlite3
import zlib
from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.exact import plain_number
from solver.problems.holding import hold, unheld
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.names import Names
from solver.problems.pairs import PairTables
from solver.problems.problem import AnyProblem, BlackBox, Clauses, Problem, Tables
from solver.problems.space import Space
from solver.runtime.errors import InputError
from solver.store.arrays import arrays_from_bytes, arrays_to_bytes
from solver.store.database import Database, insert

_PARTS = {
    "tables": Tables,
    "clauses": Clauses,
    "constraints": Constraints,
    "definitions": Clauses,
    "domains": Domains,
}
# Below this, pairs are stored as plain tables, so that either form has the same identity.
_COMPACT_FROM = 2_000_000
# Packing more would keep a search waiting for seconds.
_PACKED_BELOW = 2**25
_NUMBERING = b"numbered from "
# The files of these families count from 1, which version 1 of the workspace did not record.
_NUMBERED_FROM_1 = ("maxcut", "maxsat", "qubo", "vertexcover")


def store_once(
    connection: sqlite3.Connection, table: str, content: bytes, preface: bytes = b""
) -> int:
    """The id of this content in a table of (digest, content), added if it is new.

    A `preface` is stored before the content, but is no part of its identity.
    """
    digest = hashlib.sha256(content).hexdigest()
    known = connection.execute(f"select id from {table} where digest = ?", [digest]).fetchone()
    if known:
        return int(known[0])
    # Random tables barely shrink, and inflating them is much of the cost of building a bias.
    spots = range(0, len(content), max(2**12, len(content) // 64))
    sample = b"".join(content[spot : spot + 2**12] for spot in spots)
    shrinks = len(zlib.compress(sample, 1)) <= len(sample) // 2
    packer = zlib.compressobj(int(shrinks and len(content) < _PACKED_BELOW))
    blob = b"".join([packer.compress(preface), packer.compress(content), packer.flush()])
    return insert(connection, table, {"digest": digest, "content": blob})


class Instances:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, problem: AnyProblem) -> int:
        """Store a problem; the same content under any name gets the same id."""
        content = problem_to_bytes(problem)
        with self._database.writing() as connection:
            return store_once(connection, "instances", content, numbering_of(problem))

    def get(self, instance_id: int, name: str = "") -> AnyProblem:
        """Of a Python function only the structure comes back: enough to learn a bias from."""
        blobs = self._database.column("select content from instances where id = ?", [instance_id])
        if not blobs:
            raise InputError(f"has no instance {instance_id}", self._database.path)
        return _problem_from_bytes(self._database.unpacked(blobs[0]), name)


def numbering_of(problem: AnyProblem) -> bytes:
    """The preface that keeps how a problem's file numbers its variables."""
    return b"%s%d\n" % (
        _NUMBERING,
        (problem.space.whole.names if problem.held else problem.variable_names).first_number,
    )


def problem_to_bytes(problem: AnyProblem) -> bytes:
    """A problem's identity. Parts that it lacks leave no trace, so identities outlive versions."""
    held, problem = dict(problem.held), unheld(problem)
    facts: dict[str, Any] = {
        "size": int(problem.size),
        "sense": problem.sense,
        "family": problem.family,
        "optimum": None if problem.optimum is None else plain_number(problem.optimum),
    }
    arrays = {} if problem.distances is None else {"distances": np.asarray(problem.distances)}
    if held:
        facts["held"] = held
    if problem.variable_names.given:
        facts["names"] = list(problem.names)
    if isinstance(problem, BlackBox):
        arrays["starts"], arrays["variables"] = problem.scopes()
        facts["identity"] = problem.digest
        if problem.noisy:
            facts["noisy"] = True
        if problem.constraints:
            facts["constraints"] = problem.constraints
        if problem.space.variables:
            facts["variables"] = problem.space.to_json()
    else:
        facts["constant"] = plain_number(problem.constant)
        if isinstance(rows := problem.constraints.names, Names) and rows.given:
            facts["constraint_names"] = list(rows)
        for name in _PARTS:
            part: Any = getattr(problem, name, ())
            if len(part) or name in ("tables", "clauses"):
                arrays |= {f"{name}.{key}": array for key, array in _arrays_of(part).items()}
    return json.dumps(facts).encode() + b"\n" + arrays_to_bytes(arrays)


def _arrays_of(part: Tables | Clauses | Constraints | Domains) -> dict[str, np.ndarray]:
    if isinstance(part, PairTables) and len(part) >= _COMPACT_FROM:
        arrays = {key: np.asarray(getattr(part, key)) for key in ("singles", "variables", "shape")}
        with np.errstate(invalid="ignore", over="ignore"):
            narrowed = (part.weights.astype(kind) for kind in (np.int16, np.float32, np.float64))
            return arrays | {"weights": next(w for w in narrowed if (w == part.weights).all())}
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    return {key: value for key, value in values.items() if isinstance(value, np.ndarray)}


def _problem_from_bytes(content: bytes, name: str) -> AnyProblem:
    first = None
    if content.startswith(_NUMBERING):
        preface, _, content = content.partition(b"\n")
        first = int(preface.removeprefix(_NUMBERING))
    line, _, content = content.partition(b"\n")
    arrays = arrays_from_bytes(content)
    facts = json.loads(line) | {"name": name, "distances": arrays.get("distances")}
    first = int(facts["family"] in _NUMBERED_FROM_1) if first is None else first
    facts.setdefault("names", range(first, first + facts["size"]))
    if "constant" not in facts:
        subsets = [arrays["variables"][a:b].tolist() for a, b in pairwise(arrays["starts"])]
        if "variables" in facts:
            facts["variables"] = Space.from_json(facts["variables"])
        held = facts.pop("held", {})
        function = hold(BlackBox(function=_missing_function, subsets=subsets, **facts), held)
        return replace(function, name=name) if held else function
    for part, kind in _PARTS.items():
        given: dict[str, Any] = {
            key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(part)
        }
        if "singles" in given:
            given |= {"singles": int(given["singles"]), "weights": given["weights"].astype(float)}
            facts[part] = PairTables(**given)
        elif given:
            names = {"names": facts.pop("constraint_names", ())} if kind is Constraints else {}
            facts[part] = kind(**given, **names)
    return (MixedProblem if "domains" in facts else Problem)(**facts)


def _missing_function(_solution: np.ndarray) -> float:
    raise InputError("a workspace does not store Python functions; pass the problem to replay")
