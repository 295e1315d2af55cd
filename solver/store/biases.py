"""Named biases, each with the runs it was learned from and its history."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from solver.runtime.errors import InputError
from solver.runtime.saving import to_json
from solver.store.database import Database
from solver.store.instances import store_once
from solver.store.names import checked_name

if TYPE_CHECKING:
    from solver.experience.bias import Bias

# When it happened, in seconds since 1970, and what.
Event = tuple[float, str]
_NAMED = "deleted is null and name = ?"


class BiasChanged(InputError):
    """The name no longer stands for what the caller took it for."""


@dataclass(frozen=True)
class BiasRow:
    id: int
    name: str
    version: int
    history: list[Event]
    models: int
    runs: int
    families: list[str]
    sizes: list[int]
    categories: str
    per_variable: bool
    # What each kind of experience holds, in words.
    holds: dict[str, str]

    @property
    def source(self) -> str:
        """What it was learned on, in words."""
        ends = dict.fromkeys(self.sizes[:1] + self.sizes[-1:])
        families = f"{', '.join(self.families)} instances".strip()
        return f"{families} of {' to '.join(map(str, ends))} variables"

    @property
    def kind(self) -> str:
        return f"{self.categories}, {'per variable' if self.per_variable else 'pooled'}"


def bias_to_bytes(bias: "Bias") -> bytes:
    return to_json(bias.to_dict() | {"name": ""}).encode()


def load_version(database: Database, version: int, name: str) -> "Bias":
    from solver.experience.bias import Bias

    (blob,) = database.column("select content from bias_versions where id = ?", [version])
    return Bias.from_dict(json.loads(database.unpacked(blob)) | {"name": name})


class Biases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, deleted: bool = False) -> list[BiasRow]:
        """By name; the trash comes latest first."""
        return self._select("(deleted is not null) = ?", deleted)

    def row(self, name: str) -> BiasRow:
        for row in self._select(_NAMED, name.strip()):
            return row
        known = ", ".join(repr(row.name) for row in self.find()) or "none yet"
        raise InputError(f"has no bias named {name!r} (it has {known})", self._database.path)

    def exists(self, name: str) -> bool:
        return bool(self._select(_NAMED, name.strip()))

    def get(self, name: str) -> "Bias":
        return self.load(self.row(name))

    def load(self, row: BiasRow) -> "Bias":
        return load_version(self._database, row.version, row.name)

    def run_ids(self, row: BiasRow) -> list[int]:
        """The runs of this workspace that the bias was learned from."""
        with self._database.tables() as db:
            links = db.table("bias_runs").rows_where("bias_id = ?", [row.id], "run_id")
            return [link["run_id"] for link in links]

    def check_name(self, name: str) -> str:
        """The name as it would be stored, if it is valid and free."""
        name = checked_name(name, "a bias's name")
        if self.exists(name):
            cause = f"a bias named {name!r} exists; extend or delete it, or use another name"
            raise BiasChanged(cause)
        return name

    def add(
        self,
        name: str,
        bias: "Bias",
        origin: str = "Added from Python",
        run_ids: Iterable[int] = (),
        earlier: Sequence[Event] = (),
    ) -> BiasRow:
        content = bias_to_bytes(bias)
        with self._database.tables(write=True) as db:
            row = {
                "name": self.check_name(name),
                "version": store_once(db.conn, "bias_versions", content),
                "summary": _summary(bias),
                "history": to_json([*earlier, (time.time(), origin)]),
            }
            _link(db, db.table("biases").insert(row).last_pk, run_ids)
        return self.row(name)

    def update(self, row: BiasRow, bias: "Bias", event: str, run_ids: Iterable[int]) -> BiasRow:
        """Give a name new content, unless someone else has done so since `row` was read."""
        content = bias_to_bytes(bias)
        with self._database.tables(write=True) as db:
            unchanged = "id = ? and version = ? and deleted is null"
            if not db.table("biases").count_where(unchanged, [row.id, row.version]):
                raise BiasChanged(f"the bias {row.name!r} was changed meanwhile; try again")
            version = store_once(db.conn, "bias_versions", content)
            _change(db, row.id, {"version": version, "summary": _summary(bias)}, event)
            _link(db, row.id, run_ids)
        return self._select("id = ?", row.id)[0]

    def rename(self, name: str, new_name: str) -> None:
        row = self.row(name)
        if new_name.strip() != row.name:
            self._name(row, new_name)

    def delete(self, name: str) -> None:
        """Move a bias to the trash."""
        with self._database.tables(write=True) as db:
            _change(db, self.row(name).id, {"deleted": time.time()})

    def restore(self, name: str | None = None, new_name: str | None = None) -> BiasRow:
        """Take a bias out of the trash: by default the one deleted last."""
        for row in self.find(deleted=True):
            if name in (None, row.name):
                self._name(row, new_name or row.name)
                return self.row(new_name or row.name)
        raise InputError("the trash holds no bias" + (f" named {name!r}" if name else ""))

    def _name(self, row: BiasRow, name: str) -> None:
        with self._database.tables(write=True) as db:
            name = self.check_name(name)
            event = f"Renamed from {row.name!r}" if name != row.name else None
            _change(db, row.id, {"name": name, "deleted": None}, event)

    def _select(self, where: str, value: Any) -> list[BiasRow]:
        with self._database.tables() as db:
            rows = list(db.table("biases").rows_where(where, [value], "deleted desc, name"))
        return [
            BiasRow(
                *(row["id"], row["name"], row["version"]),
                history=[*map(tuple, json.loads(row["history"]))],
                **json.loads(row["summary"]),
            )
            for row in rows
        ]


def _summary(bias: "Bias") -> str:
    facts = {"runs": bias.runs, "families": sorted(bias.families), "sizes": sorted(bias.sizes)}
    holds = {name: kind.describe() for name, kind in bias.kinds.items()}
    splits = bias.splits
    return to_json({"models": splits.models, **facts, **asdict(splits.scheme), "holds": holds})


def _link(db: Any, bias_id: Any, run_ids: Iterable[int]) -> None:
    links = ({"bias_id": bias_id, "run_id": int(run_id)} for run_id in run_ids)
    db.table("bias_runs").insert_all(links, ignore=True)


def _change(db: Any, bias_id: int, fields: dict[str, Any], event: str | None = None) -> None:
    biases = db.table("biases")
    history = json.loads(biases.get(bias_id)["history"]) + [(time.time(), event)] * bool(event)
    biases.update(bias_id, fields | {"history": to_json(history)})
