"""Named JSON documents, for whatever needs no table of its own."""

import json
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from solver.runtime.saving import to_json
from solver.store.database import Database

_FETCH = "select content from documents where kind = ? and name = ?"
_STORE = (
    "insert into documents values (?, ?, ?)"
    " on conflict (kind, name) do update set content = excluded.content"
)


class Documents(MutableMapping[str, Any]):
    """The documents of one kind, oldest first, as a dictionary whose every change is saved."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind

    def __getitem__(self, name: str) -> Any:
        for content in self._database.column(_FETCH, [self._kind, name]):
            return json.loads(content)
        raise KeyError(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._database.change(_STORE, [self._kind, name, to_json(value)])

    def edit(self, name: str, change: Callable[[Any], Any]) -> Any:
        """Store and return `change(document or None)`, with no other writer in between."""
        with self._database.writing() as connection:
            stored = connection.execute(_FETCH, [self._kind, name]).fetchone()
            value = change(stored and json.loads(stored[0]))
            connection.execute(_STORE, [self._kind, name, to_json(value)])
        return value

    def __delitem__(self, name: str) -> None:
        sql = "delete from documents where kind = ? and name = ?"
        if not self._database.change(sql, [self._kind, name]):
            raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        sql = "select 1 from documents where kind = ? and name = ?"
        return bool(self._database.rows(sql, [self._kind, name]))

    def __iter__(self) -> Iterator[str]:
        sql = "select name from documents where kind = ? order by rowid"
        return iter(self._database.column(sql, [self._kind]))

    def __len__(self) -> int:
        sql = "select count(*) from documents where kind = ?"
        return int(self._database.column(sql, [self._kind])[0])

    def clear(self) -> None:
        self._database.change("delete from documents where kind = ?", [self._kind])
