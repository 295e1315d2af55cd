"""Imported results and the user's way of scoring them, kept in the workspace."""

import base64
import zlib
from collections.abc import Iterable
from dataclasses import fields, replace
from itertools import count
from typing import Any

import numpy as np

from fca.advisor.performance.importing import Imported, Results
from fca.advisor.performance.notes import Note
from fca.advisor.performance.runs import LoggedRun
from fca.advisor.performance.scenario import Scenario
from fca.advisor.performance.scores import Scoring
from fca.advisor.performance.table import Case, PerformanceTable, merge
from solver.runtime.errors import InputError
from solver.store.arrays import arrays_from_bytes, arrays_to_bytes
from solver.store.workspace import Workspace

VERSION = 1


class Library:
    """Each import is one document, so it is kept whole or not at all.

    Runs are kept as runs, so that their ERTs can be worked out for any targets later.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.path
        self._results = workspace.documents("benchmark results")
        self._settings = workspace.documents("benchmark settings")

    def names(self) -> list[str]:
        return list(self._results)

    def get(self, name: str) -> Results:
        return _decoded(name, self._checked(self._stored(name)))

    def imported(self) -> Imported:
        return Imported([self.get(name) for name in self.names()])

    def add(self, imported: Imported) -> list[str]:
        return [self.add_results(part) for part in imported.parts]

    def add_table(self, name: str, table: PerformanceTable) -> str:
        return self.add_results(Results(name, tables=[table]))

    def add_results(self, results: Results) -> str:
        """Keep them under the name returned. Only an import of the same thing is replaced."""
        numbered = (f"{results.name} ({n})" if n > 1 else results.name for n in count(1))
        name = next(name for name in numbered if self._is_free_for(name, results))
        self._results[name] = _encoded(results)
        return name

    def remove(self, name: str) -> None:
        self._stored(name)
        del self._results[name]

    @property
    def scoring(self) -> Scoring:
        saved = self._setting("scoring")
        return Scoring.from_dict(saved) if saved else Scoring()

    @scoring.setter
    def scoring(self, scoring: Scoring) -> None:
        self._save_setting("scoring", scoring.to_dict())

    @property
    def left_out(self) -> frozenset[str]:
        """The algorithms that advice ignores; a newly imported one is therefore included."""
        return frozenset(self._setting("left out") or ())

    @left_out.setter
    def left_out(self, algorithms: Iterable[str]) -> None:
        self._save_setting("left out", sorted(algorithms))

    def table(self, base: PerformanceTable | None = None) -> PerformanceTable:
        """`base` and everything imported, at the saved targets, without those left out."""
        imported = self.imported().table(self.scoring.targets)
        return self.chosen(merge([base, imported]) if base else imported)

    def chosen(self, table: PerformanceTable) -> PerformanceTable:
        left_out = self.left_out
        return table.select([name for name in table.algorithms if name not in left_out] or None)

    def _is_free_for(self, name: str, results: Results) -> bool:
        if name not in self._results:
            return True
        earlier = self.get(name)
        return (earlier.origin, earlier.algorithms) == (results.origin, results.algorithms)

    def _stored(self, name: str) -> dict[str, Any]:
        if name not in self._results:
            kept = ", ".join(self.names()) or "none"
            raise InputError(f"no results are kept under the name {name}; kept: {kept}")
        document: dict[str, Any] = self._results[name]
        return document

    def _setting(self, name: str) -> Any:
        return self._checked(self._settings[name])["value"] if name in self._settings else None

    def _save_setting(self, name: str, value: Any) -> None:
        self._setting(name)
        self._settings[name] = {"version": VERSION, "value": value}

    def _checked(self, document: dict[str, Any]) -> dict[str, Any]:
        if document["version"] > VERSION:
            cause = "holds benchmark results from a newer hBOA Studio; upgrade to use them"
            raise InputError(cause, self._path)
        return document


def _encoded(results: Results) -> dict[str, Any]:
    runs = results.runs
    return {
        "version": VERSION,
        "origin": results.origin,
        "notes": results.notes,
        "tables": [_record(table) for table in results.tables],
        "scenarios": [_record(scenario) for scenario in results.scenarios],
        "runs": [(*run[:3], len(run.errors), *run[5:]) for run in runs],
        "improvements": _packed(
            {
                "evaluations": np.concatenate([[], *(run.evaluations for run in runs)]),
                "errors": np.concatenate([[], *(run.errors for run in runs)]),
            }
        ),
    }


def _decoded(name: str, document: dict[str, Any]) -> Results:
    improvements = _unpacked(document["improvements"])
    runs, start = [], 0
    for algorithm, function, dimension, rows, *rest in document["runs"]:
        evaluations, errors = (column[start : start + rows] for column in improvements.values())
        runs.append(LoggedRun(algorithm, function, dimension, evaluations, errors, *rest))
        start += rows
    tables = [PerformanceTable(**_fields(record)) for record in document["tables"]]
    return Results(
        name,
        document["origin"],
        runs,
        [replace(table, cases=tuple(Case(*case) for case in table.cases)) for table in tables],
        [Scenario(**_fields(record)) for record in document["scenarios"]],
        [Note(*note) for note in document["notes"]],
    )


def _record(instance: PerformanceTable | Scenario) -> dict[str, Any]:
    values = {field.name: getattr(instance, field.name) for field in fields(instance)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    plain = {name: value for name, value in values.items() if name not in arrays}
    return {"plain": plain, "arrays": _packed(arrays)}


def _fields(record: dict[str, Any]) -> dict[str, Any]:
    plain = record["plain"].items()
    values = {name: tuple(value) if isinstance(value, list) else value for name, value in plain}
    return values | _unpacked(record["arrays"])


def _packed(arrays: dict[str, np.ndarray]) -> str:
    return base64.b64encode(zlib.compress(arrays_to_bytes(arrays), 1)).decode()


def _unpacked(text: str) -> dict[str, np.ndarray]:
    return arrays_from_bytes(zlib.decompress(base64.b64decode(text)))
