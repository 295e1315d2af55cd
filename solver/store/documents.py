"""Named JSON documents, for whatever needs no table of its own."""

import json
from collections.abc import Iterator, MutableMapping
from typing import Any

import numpy as np

from solver.store.database import Database


def to_json(value: Any) -> str:
    """JSON that also takes numpy values, and keeps NaN and infinity."""
    return json.dumps(value, default=_listed, separators=(",", ":"))


def _listed(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON")


class Documents(MutableMapping[str, Any]):
    """The documents of one kind, oldest first, as a dictionary whose every change is saved."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind

    def __getitem__(self, name: str) -> Any:
        sql = "select content from documents where kind = ? and name = ?"
        for content in self._database.column(sql, [self._kind, name]):
            return json.loads(content)
        raise KeyError(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._database.change(
            "insert into documents values (?, ?, ?)"
            " on conflict (kind, name) do update set content = excluded.content",
            [self._kind, name, to_json(value)],
        )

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
