"""Version 4 of the workspace: results of minimising, which were documents, become runs."""

import json
import sqlite3
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

import numpy as np

from solver.problems.problem import BlackBox
from solver.problems.space import Space
from solver.runtime.saving import to_json
from solver.search.algorithms import ALGORITHMS
from solver.search.real_methods import SWITCHING
from solver.search.settings import Settings
from solver.store.arrays import packed_arrays
from solver.store.database import insert
from solver.store.instances import numbering_of, problem_to_bytes, store_once
from solver.store.resuming import box_digest

_DOCUMENTS = "from documents where kind like 'minimised %'"


def into_runs(connection: sqlite3.Connection) -> None:
    documents = connection.execute(f"select kind, content {_DOCUMENTS}")
    records = [json.loads(text) | {"title": kind.partition(" ")[2]} for kind, text in documents]
    records.sort(key=lambda record: record["time"])
    for record in records:
        record["run"] = record["result"] and _add_run(connection, record)
    # Each command had a journal of its own; those of one search become one.
    firsts: dict[Any, int] = {}
    sql = "select id, identity, facts, inputs from journals where json_type(facts, '$.box') notnull"
    for journal, identity, text, inputs in sorted(connection.execute(sql)):
        old = json.loads(text)
        alike = [one for one in records if (one["identity"], one["box"]) == (identity, old["box"])]
        owner = _owner(connection, journal, old["seed"], alike)
        first = firsts.setdefault(owner["run"] if owner else (identity, text, inputs), journal)
        if first != journal:
            sql = "update calls set journal_id = ? where journal_id = ?"
            connection.execute(sql, [first, journal])
            connection.execute("delete from journals where id = ?", [journal])
            continue
        facts = {"variables": box_digest(*old["box"]), "sense": "min", "seed": old["seed"]}
        if owner:
            facts |= {"algorithm": _algorithm(owner["result"]), "budgets": owner["budgets"]}
            connection.execute("insert into journal_runs values (?, ?)", [owner["run"], journal])
        elif killed := [one for one in alike if not one["result"]]:
            facts["budgets"] = killed[-1]["budgets"]
        sql = "update journals set facts = ? where id = ?"
        connection.execute(sql, [json.dumps(facts), journal])
    connection.execute(f"delete {_DOCUMENTS}")


def _owner(
    connection: sqlite3.Connection, journal: int, seed: int, records: list[dict[str, Any]]
) -> dict[str, Any] | None:
    """The record whose gains a journal holds; or else the next saved, if it lacks so many calls."""
    rows = connection.execute("select value from calls where journal_id = ?", [journal]).fetchall()
    values = {value for (value,) in rows}
    [(created,)] = connection.execute("select created from journals where id = ?", [journal])
    later = [
        r for r in records if r["result"] and r["result"]["seed"] == seed and r["time"] >= created
    ]

    def gains(record: dict[str, Any]) -> int:
        return sum(value in values for _, value in record["result"]["trace"])

    owner = max(later, key=gains, default=None)
    if not owner:
        return None
    calls = owner.get("calls", 0) + len(rows)
    if not gains(owner) and calls > owner["result"]["evaluations"]:
        return None
    owner["calls"] = calls
    return owner


def _algorithm(result: dict[str, Any]) -> str:
    return SWITCHING if result["algorithm"] == "auto" else str(result["algorithm"])


def _add_run(connection: sqlite3.Connection, record: dict[str, Any]) -> int:
    result = record["result"]
    space = Space.box(record["box"][0], record["box"][1], names=result["variables"])
    problem = BlackBox(function=sum, variables=space, sense="min", identity=record["identity"])
    algorithm = _algorithm(result)
    endings = {"target": "reached", "stopped": "stopped", "failures": "gave_up"}
    row = {
        "created": record["time"],
        "status": "finished",
        "instance_id": store_once(
            connection, "instances", problem_to_bytes(problem), numbering_of(problem)
        ),
        "instance": PurePath(record["title"]).name,
        "family": "",
        "size": problem.size,
        "sense": "min",
        "algorithm": algorithm,
        "hill_climbing": True,
        "optimal": False,
        "claim": "",
        "ending": next((ending for ending, flag in endings.items() if result[flag]), "budget"),
        # Version 3 did not time these runs.
        "cpu_seconds": 0.0,
        "hc_steps": 0,
        "generations": len(result["trace"]),
        "population": 1,
    } | {name: result[name] for name in ("seed", "best", "reached", "evaluations")}
    run_id = insert(connection, "runs", row)
    calls, values = zip(*result["trace"], (result["evaluations"], result["best"]), strict=True)
    starts, methods = (
        [0, *(stage[0] for stage in result["stages"])],
        [algorithm, *(stage[1] for stage in result["stages"])],
    )
    course = {
        "generation": np.arange(len(calls)),
        "evaluations": np.array(calls),
        "best": np.array(values, float),
        "mean": np.full(len(calls), np.nan),
        "method": np.array(methods)[np.searchsorted(starts, calls) - 1],
        "solution": np.array(result["point"], float),
    }
    settings = Settings(
        algorithm=algorithm if algorithm in ALGORITHMS else SWITCHING,
        seed=result["seed"],
        max_calls=result["budget"],
        time_limit=None,
    )
    details = {
        "run_id": run_id,
        "settings": to_json(asdict(settings)),
        "violations": 0,
        "course": packed_arrays(course),
        "account": to_json({"stages": result["stages"]}),
    }
    insert(connection, "run_details", details)
    return run_id
