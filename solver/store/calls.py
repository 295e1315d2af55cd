"""Every call of a user's function, stored as it returns."""

import json
import math
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from solver.calling.callers import Call, Caller, Outcome
from solver.calling.identity import file_stamp
from solver.store.database import Database, insert

# A call that took this long is worth a flush, which makes it survive a power cut too.
_FLUSHED_SECONDS = 1.0


class Journal(NamedTuple):
    """The calls of one search, which may have taken several runs."""

    id: int
    identity: str
    # Whatever its owner needs to recognise the search and go on with it.
    facts: dict[str, Any]
    finished: bool


class JournalWriter:
    def __init__(self, database: Database, journal_id: int, caller: Caller) -> None:
        self._database, self.id, self._caller = database, journal_id, caller
        self._inputs: dict[str, str] = {}

    def add(self, point: np.ndarray, outcome: Outcome) -> None:
        """A point is an array of bits or of reals."""
        is_real = point.dtype.kind == "f"
        packed = point.astype("<f8") if is_real else np.packbits(point.astype(np.uint8))
        row = (self.id, 0 if is_real else len(point), packed.tobytes(), *outcome)
        with self._database.writing(flush=outcome.seconds > _FLUSHED_SECONDS) as connection:
            connection.execute("insert into calls values (null, ?, ?, ?, ?, ?, ?)", row)
            if self._inputs != self._caller.inputs:
                patch = dict.fromkeys(self._inputs) | self._caller.inputs
                self._inputs = dict(self._caller.inputs)
                connection.execute(
                    "update journals set inputs = json_patch(inputs, ?) where id = ?",
                    [json.dumps(patch), self.id],
                )

    def finish(self, finished: bool = True) -> None:
        self._database.change("update journals set finished = ? where id = ?", [finished, self.id])


class Calls:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, caller: Caller, facts: Mapping[str, Any]) -> JournalWriter:
        row = {"identity": caller.identity, "created": time.time(), "facts": json.dumps(facts)}
        with self._database.writing() as connection:
            return JournalWriter(self._database, insert(connection, "journals", row), caller)

    def reopen(self, caller: Caller, journal_id: int) -> JournalWriter:
        writer = JournalWriter(self._database, journal_id, caller)
        writer.finish(False)
        return writer

    def journals(self, identity: str) -> list[Journal]:
        """A function's journals, newest first, less those whose input files have since changed."""
        rows = self._database.rows(
            "select id, facts, finished, inputs from journals where identity = ? order by id desc",
            [identity],
        )
        inputs = [json.loads(row[3]) for row in rows]
        stamps = {path: file_stamp(path) for path in set().union(*inputs)}
        return [
            Journal(number, identity, json.loads(facts), bool(finished))
            for (number, facts, finished, _), read in zip(rows, inputs, strict=True)
            if read.items() <= stamps.items()
        ]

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

    def drop_last_failures(self, journal_id: int) -> None:
        """Forget a run of failures at the end, if it is more than one."""
        own = "from calls where journal_id = ?1"
        last = f"{own} and id > (select coalesce(max(id), 0) {own} and failure is null)"
        self._database.change(f"delete {last} and (select count(*) {last}) > 1", [journal_id])

    def of_run(self, run_id: int) -> list[Call]:
        """The calls of a stored run's search, in order; none if it was not on a function."""
        sql = "select journal_id from journal_runs where run_id = ?"
        journals = self._database.column(sql, [run_id])
        return self.of_journal(journals[0]) if journals else []


def _unpacked(bits: int, point: bytes) -> np.ndarray:
    if bits:
        return np.unpackbits(np.frombuffer(point, np.uint8), count=bits)
    return np.frombuffer(point, "<f8").copy()
