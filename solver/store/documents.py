"""Named JSON documents, for whatever needs no table of its own."""

import json
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from solver.runtime.saving import to_json
from solver.store.database import Database

_ALL = "kind = ?"
_ONE = "kind = ? and name = ?"


class Documents(MutableMapping[str, Any]):
    """The documents of one kind, oldest first, as a dictionary whose every change is saved."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind

    def __getitem__(self, name: str) -> Any:
        with self._database.tables() as db:
            rows = list(db.table("documents").rows_where(_ONE, [self._kind, name]))
        if rows:
            return json.loads(rows[0]["content"])
        raise KeyError(name)

    def __setitem__(self, name: str, value: Any) -> None:
        with self._database.tables(write=True) as db:
            self._store(db, name, value)

    def edit(self, name: str, change: Callable[[Any], Any]) -> Any:
        """Store and return `change(document or None)`, with no other writer in between."""
        with self._database.tables(write=True) as db:
            value = change(self.get(name))
            self._store(db, name, value)
        return value

    def _store(self, db: Any, name: str, value: Any) -> None:
        row = {"kind": self._kind, "name": name, "content": to_json(value)}
        db.table("documents").upsert(row, pk=("kind", "name"))

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        with self._database.tables(write=True) as db:
            db.table("documents").delete_where(_ONE, [self._kind, name])

    def __contains__(self, name: object) -> bool:
        with self._database.tables() as db:
            return bool(db.table("documents").count_where(_ONE, [self._kind, name]))

    def __iter__(self) -> Iterator[str]:
        with self._database.tables() as db:
            rows = db.table("documents").rows_where(_ALL, [self._kind], "rowid", "name")
            return iter([row["name"] for row in rows])

    def __len__(self) -> int:
        with self._database.tables() as db:
            return db.table("documents").count_where(_ALL, [self._kind])

    def clear(self) -> None:
        with self._database.tables(write=True) as db:
            db.table("documents").delete_where(_ALL, [self._kind])
