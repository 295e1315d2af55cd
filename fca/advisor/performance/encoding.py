"""Results as JSON documents, with their arrays packed."""

import base64
import zlib
from dataclasses import fields
from typing import Any

import numpy as np

from fca.advisor.features import Feature, FeatureTable
from fca.advisor.performance.notes import Note
from fca.advisor.performance.results import Results
from fca.advisor.performance.runs import LoggedRun
from solver.experiments.performance import Case, PerformanceTable, entries_of
from solver.store.arrays import arrays_from_bytes, arrays_to_bytes

VERSION = 3
_AXES = ("algorithms", "cases", "targets")


def encoded(results: Results) -> dict[str, Any]:
    runs = results.runs
    return {
        "version": VERSION,
        "origin": results.origin,
        "notes": results.notes,
        "tables": [_record(table) for table in results.tables],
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
    results = Results(name, document["origin"], runs, notes=[Note(*n) for n in document["notes"]])
    for record in (*document["tables"], *document.get("scenarios", ())):
        facts, arrays = record["plain"], _unpacked(record["arrays"])
        if "instances" in facts:
            results.tables.append(_from_scenario(facts, arrays, results))
            continue
        if "ert" in arrays:
            # Up to version 2, ERTs were kept as grids.
            ran = ~np.isnan(arrays["ert"])
            columns = [*np.nonzero(ran), *(arrays[n][ran] for n in ("ert", "successes", "runs"))]
        else:
            columns = [*arrays.values()]
        algorithms, cases, targets = (facts.pop(axis) for axis in _AXES)
        axes = tuple(algorithms), tuple(Case(*case) for case in cases), tuple(targets)
        results.tables.append(PerformanceTable(*axes, entries_of(*columns), **facts))
    return results


def _from_scenario(facts: Any, arrays: dict[str, np.ndarray], results: Results) -> PerformanceTable:
    """Runs as versions 1 and 2 kept them. Version 1 had only runtimes, and their features too."""
    problems = facts["instances"]
    if "runtimes" in arrays:
        features = [*map(Feature, facts["feature_names"])]
        described = FeatureTable.of_numbers(features, problems, arrays["features"])
        results.features = results.features.joined(described)
        ran = ~np.isnan(arrays["runtimes"])
        runs = [*np.nonzero(ran), arrays["runtimes"][ran], arrays["solved"][ran]]
    else:
        runs = [*arrays["cells"], arrays["values"], arrays["solved"]]
    kept = {"sense": "runtime", "unit": "seconds"}
    kept |= {name: facts[name] for name in ("name", "sense", "unit", "cutoff") if name in facts}
    by_problem = {
        name: {at: x for at, x in zip(problems, arrays[name].tolist(), strict=True) if x > 0}
        for name in ("folds", "feature_costs")
    }
    return PerformanceTable.of_runs(facts["algorithms"], problems, runs, **kept, **by_problem)


def _record(table: PerformanceTable) -> dict[str, Any]:
    facts = {each.name: getattr(table, each.name) for each in fields(table)}
    entries = facts.pop("entries")
    return {"plain": facts, "arrays": _packed({n: entries[n] for n in entries.dtype.names})}


def _packed(arrays: dict[str, np.ndarray]) -> str:
    return base64.b64encode(zlib.compress(arrays_to_bytes(arrays), 1)).decode()


def _unpacked(text: str) -> dict[str, np.ndarray]:
    return arrays_from_bytes(zlib.decompress(base64.b64decode(text)))
