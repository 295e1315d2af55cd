"""The one file that holds everything a user has run and learned."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Self

import platformdirs

from solver.runtime.files import AnyPath
from solver.store.biases import Biases
from solver.store.calls import Calls
from solver.store.database import Database, WorkspaceError
from solver.store.documents import Documents
from solver.store.instances import Instances
from solver.store.runs import Runs

# The kind of the documents that define experiments; each lists its stored `instance_ids`.
EXPERIMENTS = "experiment"


def default_path() -> Path:
    chosen = os.environ.get("HBOA_STUDIO_DB")
    return Path(chosen) if chosen else platformdirs.user_data_path("hboa-studio") / "workspace.db"


class Workspace:
    """Stored runs and biases. Threads may share one, and several programs may open its file.

    Parameters:
        path: the file, which is made if need be; by default the one that the window uses.

    Example:
        >>> with Workspace("experience.db") as workspace:
        ...     print(workspace.runs.count())
    """

    def __init__(self, path: AnyPath | None = None) -> None:
        self.path = Path(path or default_path()).expanduser().absolute()
        self._database = Database(self.path)
        self.instances = Instances(self._database)
        self.runs = Runs(self._database)
        self.biases = Biases(self._database)
        self.calls = Calls(self._database)
        # A file that cannot be written can still be browsed.
        with suppress(WorkspaceError):
            self.runs.mark_abandoned()

    def documents(self, kind: str) -> Documents:
        return Documents(self._database, kind)

    def empty_trash(self) -> None:
        """Remove deleted runs and biases for good, with whatever only they used."""
        with self._database.writing() as connection:
            linked = connection.execute("select distinct journal_id from journal_runs").fetchall()
            connection.execute("delete from runs where deleted is not null and status != 'running'")
            connection.executemany(
                "delete from journals where id = ?"
                " and id not in (select journal_id from journal_runs)",
                linked,
            )
            connection.execute("delete from biases where deleted is not null")
            connection.execute(
                "delete from bias_versions where id not in (select version from biases"
                " union select bias_version from runs where bias_version is not null)"
            )
            connection.execute(
                "delete from instances where id not in (select instance_id from runs union"
                " select value from documents, json_each(content, '$.instance_ids')"
                " where kind = ?)",
                [EXPERIMENTS],
            )
        self._database.compact()

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
