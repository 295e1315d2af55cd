"""Stored runs for other tools: a CSV table, or an archive that IOHanalyzer opens."""

import json
import math
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.runtime.saving import saving
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace
from solver.tables.saving import save_csv

# The release of IOHexperimenter whose layout is written.
_IOH_VERSION = "0.3.17"


def export_csv(workspace: Workspace, run_ids: Iterable[int], path: AnyPath) -> None:
    def cells(row: RunRow) -> Iterable[object]:
        created = datetime.fromtimestamp(row.created).isoformat(" ", "seconds")
        return (row._asdict() | {"created": created, "tags": ", ".join(row.tags)}).values()

    save_csv(path, [RunRow._fields, *map(cells, workspace.runs.rows(run_ids))])


def export_ioh(
    workspace: Workspace, run_ids: Iterable[int], path: AnyPath, progress: Progress | None = None
) -> int:
    """A .zip in IOHprofiler's layout: a folder for each method, and a function for each instance.

    Returns how many runs it holds: those that finished with a valid solution.
    """
    progress = progress or Progress()
    rows = [row for row in workspace.runs.rows(sorted(run_ids)) if row.best is not None]
    if not rows:
        raise InputError("none of these runs finished with a valid solution")
    groups: dict[tuple[str, int], list[RunRow]] = defaultdict(list)
    for row in rows:
        groups[row.method, row.instance_id].append(row)
    folders = _numbered(row.method for row in rows)
    functions = _numbered(row.instance_id for row in rows)
    names = _function_names(rows)
    with saving(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for done, ((method, instance), group) in enumerate(groups.items()):
            progress.check()
            progress.report("Exporting runs", done, len(groups))
            folder = f"{folders[method]}_{group[0].algorithm}"
            for name, text in _files(workspace, group, functions[instance], names[instance]):
                archive.writestr(f"{folder}/{name}", text)
    return len(rows)


def _numbered(keys: Iterable[Any]) -> dict[Any, int]:
    return {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}


def _function_names(rows: list[RunRow]) -> dict[int, str]:
    """Readers tell functions apart by name, so different instances never share one."""
    names: dict[str, int] = {}
    for instance, name in {row.instance_id: row.instance or "instance" for row in rows}.items():
        names[f"{name} ({instance})" if name in names else name] = instance
    return {instance: name for name, instance in names.items()}


def _files(
    workspace: Workspace, rows: list[RunRow], function: int, name: str
) -> Iterator[tuple[str, str]]:
    first = rows[0]
    data = f"data_f{function}/IOHprofiler_f{function}_DIM{first.size}.dat"
    lines, runs = [], []
    for row in rows:
        result = workspace.runs.result(row.id, named=False)
        trace = result.trace[np.isfinite(result.trace["best"])]
        improving = trace[np.diff(row.sign * trace["best"], prepend=-math.inf) > 0]
        counts = np.maximum(improving["evaluations"], 1).tolist()
        points = list(dict(zip(counts, improving["best"].tolist(), strict=True)).items())
        best = {"evals": points[-1][0], "y": result.best, "x": result.solution.tolist()}
        if points[-1][0] < result.evaluations:
            points.append((result.evaluations, result.best))
        if points[0][0] > 1:
            # Readers start a run at evaluation 1. None is IOHprofiler's word for no value yet.
            points.insert(0, (1, None))
        lines += ["evaluations raw_y", *(f"{spent} {value!r}" for spent, value in points)]
        runs.append({"instance": 1, "evals": result.evaluations, "best": best})
    index = {
        "version": _IOH_VERSION,
        "suite": "hboa-studio",
        "function_id": function,
        "function_name": name,
        "maximization": first.sense == "max",
        "algorithm": {"name": first.method, "info": "hBOA Studio"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": first.size, "path": data, "runs": runs}],
    }
    yield data, "\n".join(lines) + "\n"
    yield f"IOHprofiler_f{function}.json", json.dumps(index)
