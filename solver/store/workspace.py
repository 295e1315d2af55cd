"""The one file that holds everything a user has run and learned."""

from contextlib import suppress
from pathlib import Path
from typing import Self

from solver.runtime.files import AnyPath
from solver.store.biases import Biases
from solver.store.calls import Calls
from solver.store.database import Database, WorkspaceError
from solver.store.documents import Documents
from solver.store.instances import Instances
from solver.store.location import default_path
from solver.store.runs import Runs

# The kind of the documents that define experiments; each lists its stored `instance_ids`.
EXPERIMENTS = "experiment"
# The kind of the notes, and of the window's list of instances, which has `instance_ids` too.
PROJECT = "project"
NOTES = "notes"


class Workspace:
    """Stored runs and biases. Threads may share one, and several programs may open its file.

    Parameters:
        path: the file, which is made if need be; by default the one that commands use.

    Example:
        >>> with Workspace("experience.db") as workspace:
        ...     print(workspace.runs.count())
    """

    def __init__(self, path: AnyPath | None = None) -> None:
        self.path = Path(path or default_path()).expanduser().absolute()
        self.database = Database(self.path)
        self.instances = Instances(self.database)
        self.runs = Runs(self.database)
        self.biases = Biases(self.database)
        self.calls = Calls(self.database)
        # A file that cannot be written can still be browsed.
        with suppress(WorkspaceError):
            self.runs.mark_abandoned()

    def documents(self, kind: str) -> Documents:
        return Documents(self.database, kind)

    @property
    def notes(self) -> str:
        """The project's plain-text notes, which the window shows on Home."""
        return str(self.documents(PROJECT).get(NOTES, ""))

    @notes.setter
    def notes(self, text: str) -> None:
        self.documents(PROJECT)[NOTES] = text

    def empty_trash(self) -> None:
        """Remove deleted runs and biases for good, with whatever only they used."""
        with self.database.writing() as connection:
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
                " where kind in (?, ?))",
                [EXPERIMENTS, PROJECT],
            )
        self.database.compact()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
