"""Every call of a user's function, stored as it returns."""

import json
import math
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from solver.calling.callers import Call, Outcome
from solver.calling.child import NO_VALUE
from solver.store.database import Database, insert

# A call that took this long is worth a flush, which makes it survive a power cut too.
_FLUSHED_SECONDS = 1.0


class Journal(NamedTuple):
    """The calls of one search, which may have taken several runs."""

    id: int
    # Whatever its owner needs to recognise the search and go on with it.
    facts: dict[str, Any]
    finished: bool


class Calls:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, identity: str) -> int:
        row = {"identity": identity, "created": time.time(), "facts": '{"variables": null}'}
        with self._database.writing() as connection:
            return insert(connection, "journals", row)

    def open(self, journal_id: int, facts: Mapping[str, Any]) -> None:
        sql = "update journals set facts = ?, finished = 0 where id = ?"
        self._database.change(sql, [json.dumps(facts), journal_id])

    def finish(self, journal_id: int) -> None:
        self._database.change("update journals set finished = 1 where id = ?", [journal_id])

    def add(self, journal_id: int, call: Call) -> None:
        point, outcome = call
        is_real = point.dtype.kind == "f"
        packed = point.astype("<f8") if is_real else np.packbits(point)
        row = (journal_id, 0 if is_real else len(point), packed.tobytes(), *outcome)
        with self._database.writing(flush=outcome.seconds > _FLUSHED_SECONDS) as connection:
            connection.execute("insert into calls values (null, ?, ?, ?, ?, ?, ?)", row)

    def journals(self, identity: str) -> list[Journal]:
        """A function's journals that hold a value, newest first."""
        rows = self._database.rows(
            "select id, facts, finished from journals where identity = ? and exists"
            " (select * from calls where journal_id = journals.id and failure is null)"
            " order by id desc",
            [identity],
        )
        return [Journal(number, json.loads(facts), bool(ended)) for number, facts, ended in rows]

    def of_journal(self, journal_id: int) -> list[Call]:
        rows = self._database.rows(
            "select bits, point, value, failure, seconds from calls where journal_id = ?"
            " order by id",
            [journal_id],
        )
        return [
            Call(_unpacked(bits, point), Outcome(math.nan if value is None else value, *rest))
            for bits, point, value, *rest in rows
        ]

    def link(self, journal_id: int, run_id: int) -> None:
        self._database.change("insert into journal_runs values (?, ?)", [run_id, journal_id])

    def run_ids(self, journal_id: int) -> list[int]:
        sql = "select run_id from journal_runs where journal_id = ?"
        return self._database.column(sql, [journal_id])

    def to_resume(self, journal_id: int) -> list[Call]:
        """Its calls. Several errors at the very end are forgotten: their cause may be mended."""
        own = "from calls where journal_id = ?1"
        answered = "(failure is null or failure like '%' || ?2)"
        last = f"{own} and id > (select coalesce(max(id), 0) {own} and {answered})"
        sql = f"delete {last} and (select count(*) {last}) > 1"
        self._database.change(sql, [journal_id, NO_VALUE])
        return self.of_journal(journal_id)

    def budgets(self, run_id: int) -> list[int]:
        """Those that a stored run's search has had, in turn."""
        sql = "select facts from journals join journal_runs on id = journal_id where run_id = ?"
        found = self._database.column(sql, [run_id])
        return list(json.loads(found[0]).get("budgets", [])) if found else []

    def differ_in_code(self, *run_ids: int) -> bool:
        """Whether these two runs called different versions of a function."""
        sql = "select identity from journals join journal_runs on id = journal_id"
        return len(set(self._database.column(f"{sql} where run_id in (?, ?)", run_ids))) > 1

    def of_run(self, run_id: int) -> list[Call]:
        """The calls of a stored run's search, in order; none if it was not on a function."""
        sql = "select journal_id from journal_runs where run_id = ?"
        journals = self._database.column(sql, [run_id])
        return self.of_journal(journals[0]) if journals else []


def _unpacked(bits: int, point: bytes) -> np.ndarray:
    if bits:
        return np.unpackbits(np.frombuffer(point, np.uint8), count=bits)
    return np.frombuffer(point, "<f8").copy()
