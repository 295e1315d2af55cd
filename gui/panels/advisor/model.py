"""The knowledge that all tabs of the page show, and the base of those tabs."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fca.advisor.features import FeatureTable, Values
from fca.advisor.knowledge import Knowledge, built_in_table, load_knowledge, saved_features
from fca.advisor.performance.importing import Imported, Results
from fca.advisor.performance.library import Library
from fca.advisor.performance.table import merge
from gui.studio import Studio
from gui.widgets.empty import EmptyState
from gui.workers import Channel
from solver.runtime.errors import InputError
from solver.store.database import WorkspaceError
from solver.store.workspace import Workspace

Edit = Callable[[Workspace], object]
Callback = Callable[[], object]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`algorithms` are all that have results; `knowledge` has only those that the user ticked."""

    built_in: Results
    imported: Imported
    algorithms: tuple[str, ...]
    knowledge: Knowledge
    own_features: FeatureTable


def _built_in() -> Results:
    return Results("Built-in", tables=[built_in_table()])


def _load(db: Path | None) -> Snapshot:
    with Workspace(db) as workspace:
        library = Library(workspace)
        imported = library.imported()
        table = merge([built_in_table(), imported.table(library.scoring.targets)])
        knowledge = load_knowledge(workspace, library.chosen(table))
        own = saved_features(workspace)
    return Snapshot(_built_in(), imported, table.algorithms, knowledge, own)


class Model(QObject):
    changed = Signal()
    described = Signal(object)

    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self.studio = studio
        self.snapshot: Snapshot | None = None
        self._loader, self._saver = studio.worker(self), studio.worker(self)
        self._is_stale = False
        # Edits wait in one queue, so that they are made in order whichever job makes them.
        self._edits: deque[tuple[Edit, Callback | None]] = deque()
        self._sequels: deque[Callback] = deque()
        self._failures: deque[InputError] = deque()
        self._saving = threading.Lock()

    def describe(self, values: Values) -> None:
        """Show advice on a function with these features."""
        self.described.emit([values])

    def reload(self) -> None:
        # What is read before the waiting edits are made would take them off the screen.
        self._is_stale = self._saver.busy
        if not self._is_stale:
            db = self.studio.db
            self._loader.start(lambda _: _load(db), self._take, failed=self._fall_back)

    def save(self, edit: Edit, reload: bool = True, then: Callback | None = None) -> None:
        """Make a small change, in a job since the workspace may be locked, and show its effect."""
        self._edits.append((edit, then))
        self._is_stale |= reload or self._loader.busy
        self._loader.cancel()
        self._saver.start(lambda _: self._make_edits(), lambda _: self._follow_edits())

    def finish_saving(self) -> bool:
        """Wait for the edits under way; False if one failed, which the user is then told."""
        self._make_edits()
        return self._report_failures()

    def _make_edits(self) -> None:
        with self._saving:
            while self._edits:
                edit, then = self._edits.popleft()
                try:
                    with Workspace(self.studio.db) as workspace:
                        edit(workspace)
                except InputError as error:
                    self._failures.append(error)
                    if isinstance(error, WorkspaceError):
                        # Each of the others would wait as long, and fail alike.
                        self._edits.clear()
                else:
                    self._sequels.extend([then] if then else [])

    def _follow_edits(self) -> None:
        self._report_failures()
        while self._sequels:
            self._sequels.popleft()()
        if self._is_stale:
            self.reload()

    def _report_failures(self) -> bool:
        all_saved = not self._failures
        while self._failures:
            self.studio.warn(f"Your change was not saved: {self._failures.popleft()}")
        return all_saved

    def _take(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.changed.emit()

    def _fall_back(self, error: BaseException) -> None:
        """Without a usable workspace, the built-in knowledge can still advise."""
        self.studio.show_error(error)
        if self.snapshot is None:
            table, none = built_in_table(), FeatureTable((), {})
            self._take(Snapshot(_built_in(), Imported(), table.algorithms, Knowledge(table), none))


class Tab(QWidget):
    """Catches up with the model only while it is shown."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.studio = model.studio
        self.worker = self.studio.worker(self)
        self._shown: Snapshot | None = None
        model.changed.connect(self._catch_up)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.model.snapshot:
            self.show_knowledge(self.model.snapshot)

    def fill(
        self,
        state: EmptyState,
        job: Callable[[Channel], Any],
        show: Callable[[Any], object],
        message: str = "Working",
    ) -> None:
        """Show a job's result in `state`, or else the reason why there is none."""

        def done(outcome: Any) -> None:
            state.set_empty(False)
            show(outcome)

        def failed(error: BaseException) -> None:
            reason = str(error)
            state.explain("This cannot be worked out", reason[:1].upper() + reason[1:] + ".")
            if not isinstance(error, InputError):
                self.studio.show_error(error)

        self.worker.start(job, done, failed=failed, message=message)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _catch_up(self) -> None:
        if self.isVisible() and self._shown is not self.model.snapshot:
            self._shown = self.model.snapshot
            self.refresh()
