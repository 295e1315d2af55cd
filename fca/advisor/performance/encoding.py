"""Results as JSON documents, with their arrays packed."""

import base64
import zlib
from dataclasses import fields, replace
from typing import Any

import numpy as np

from fca.advisor.features import Feature, FeatureTable
from fca.advisor.performance.notes import Note
from fca.advisor.performance.results import Results
from fca.advisor.performance.runs import LoggedRun
from fca.advisor.performance.scenario import Scenario
from fca.advisor.performance.table import Case, PerformanceTable
from solver.store.arrays import arrays_from_bytes, arrays_to_bytes

VERSION = 2


def encoded(results: Results) -> dict[str, Any]:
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


def decoded(name: str, document: dict[str, Any]) -> Results:
    improvements = _unpacked(document["improvements"])
    runs, start = [], 0
    for algorithm, function, dimension, rows, *rest in document["runs"]:
        evaluations, errors = (column[start : start + rows] for column in improvements.values())
        runs.append(LoggedRun(algorithm, function, dimension, evaluations, errors, *rest))
        start += rows
    tables = [PerformanceTable(**_fields(record)) for record in document["tables"]]
    results = Results(
        name,
        document["origin"],
        runs,
        [replace(table, cases=tuple(Case(*case) for case in table.cases)) for table in tables],
        notes=[Note(*note) for note in document["notes"]],
    )
    for stored in map(_fields, document["scenarios"]):
        if document["version"] == 1:
            features = [*map(Feature, stored.pop("feature_names"))]
            table = FeatureTable.of_numbers(features, stored["instances"], stored.pop("features"))
            results.features = results.features.joined(table)
            runtimes = stored.pop("runtimes")
            ran = ~np.isnan(runtimes)
            stored |= {"sense": "runtime", "unit": "seconds", "cells": np.array(np.nonzero(ran))}
            stored |= {"values": runtimes[ran], "solved": stored["solved"][ran]}
        results.scenarios.append(Scenario(**stored))
    return results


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
