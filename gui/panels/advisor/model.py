"""The study that all tabs of the page show, and the base of those tabs."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fca.advisor.features import NO_FEATURES, Values
from fca.advisor.knowledge import Knowledge, built_in_results, built_in_table
from fca.advisor.performance.library import BBOB, RACES, TRIALS, Library
from fca.advisor.performance.results import Imported
from fca.advisor.studies import Studies, Study
from gui.studio import Studio
from gui.widgets.empty import EmptyState
from gui.widgets.text import as_sentence
from gui.workers import Channel
from solver.runtime.errors import InputError
from solver.store.database import WorkspaceError

Edit = Callable[[Studies], object]
Callback = Callable[[], object]


class StudyModel(QObject):
    changed = Signal()
    save_failed = Signal(object)
    # What tabs ask of the page: (a method of its importer, a study), a table of features, and
    # advice for these features.
    import_requested = Signal(object, object)
    features_requested = Signal()
    advice_requested = Signal(object)

    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self.studio = studio
        self.names: list[str] = []
        self.study: Study | None = None
        # The study that is shown, or is about to be.
        self.name: str | None = None
        self._loader, self._saver = studio.worker(self), studio.worker(self)
        self._is_stale = False
        # Edits wait in one queue, so that they are made in order whichever job makes them.
        self._edits: deque[tuple[Edit, Callback | None]] = deque()
        self._sequels: deque[Callback] = deque()
        self._failures: deque[InputError] = deque()
        self._saving = threading.Lock()

    def reload(self) -> None:
        # What is read before the waiting edits are made would take them off the screen.
        self._is_stale = self._saver.busy
        if not self._is_stale:
            self._loader.start(partial(self._load, self.name), self._take, failed=self._fall_back)

    def _load(self, name: str | None, _progress: Channel) -> tuple[list[str], Study]:
        studies = Studies(self.studio.workspace(), titled=True)
        names = studies.names()
        return names, studies.load(next(n for n in (name, studies.current, BBOB) if n in names))

    def follow_runs(self) -> None:
        """Stored runs are a study too, which appears with the first race."""
        if self.name in (RACES, TRIALS) or not {RACES, TRIALS} <= {*self.names}:
            self.reload()

    def show_study(self, name: str) -> None:
        self.name = name
        self._queue(lambda studies: studies.use(name))

    def describe(self, values: Values) -> None:
        """Show the advice of the BBOB study for a function with these features."""
        self.show_study(BBOB)
        self.advice_requested.emit([values])

    def manage(self, edit: Edit, shown: str | None) -> None:
        """Change the list of studies, and then show this one."""
        self._queue(edit, then=lambda: setattr(self, "name", shown))

    def save(
        self,
        edit: Callable[[Library], object],
        reload: bool = True,
        then: Callback | None = None,
        study: str | None = None,
    ) -> None:
        """Make a small change to a study, by default the one on the screen, and show its effect."""
        name = study or (self.study.name if self.study else BBOB)
        self._queue(lambda studies: edit(studies.library(name)), reload, then)

    def _queue(self, edit: Edit, reload: bool = True, then: Callback | None = None) -> None:
        """Edits are made in a job, since the workspace may be locked."""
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
                    edit(Studies(self.studio.workspace()))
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
            self.studio.warn(f"Your change was not saved: {(error := self._failures.popleft())}")
            self.save_failed.emit(error)
        return all_saved

    def _take(self, loaded: tuple[list[str], Study]) -> None:
        self.names, self.study = loaded
        self.name = self.study.name
        self.changed.emit()

    def _fall_back(self, error: BaseException) -> None:
        """Without a usable workspace, the built-in knowledge can still advise."""
        self.studio.show_error(error)
        knowledge = Knowledge(built_in_table())
        parts = [built_in_results()], Imported(), knowledge.algorithms
        self._take(
            (self.names or [BBOB], self.study or Study(BBOB, *parts, knowledge, NO_FEATURES))
        )


class Tab(QWidget):
    """Catches up with the model only while it is shown."""

    state: EmptyState

    def __init__(self, model: StudyModel) -> None:
        super().__init__()
        self.model = model
        self.studio = model.studio
        self.worker = self.studio.worker(self)
        self.shown: Study | None = None
        model.changed.connect(self._catch_up)

    def show_study(self, study: Study) -> None:
        raise NotImplementedError

    def forget_study(self) -> None:
        """Another study is about to be shown."""

    def refresh(self) -> None:
        if self.shown:
            self.show_study(self.shown)

    def fill(
        self, job: Callable[[Channel], Any], show: Callable[[Any], object], message: str = "Working"
    ) -> None:
        """Show a job's result in `state`, or else the reason why there is none."""

        def done(outcome: Any) -> None:
            self.state.set_empty(False)
            show(outcome)

        self.worker.start(job, done, failed=self.explain_failure, message=message)

    def explain_failure(self, error: BaseException) -> None:
        self.state.explain("This cannot be worked out", as_sentence(str(error)))
        if not isinstance(error, InputError):
            self.studio.show_error(error)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _catch_up(self) -> None:
        study, earlier = self.model.study, self.shown
        if not self.isVisible() or study is None or study is earlier:
            return
        if earlier and earlier.name != study.name:
            self.forget_study()
            self.state.explain(f"Reading {study.name}…", "")
        self.shown = study
        self.refresh()
