"""The open instances and which are selected. They follow their files, and are the project's."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui.memory import keep, recall
from gui.panels.instances.consent import Consent
from gui.studio import Studio
from gui.widgets.text import counted
from gui.workers import Channel
from solver.operations.projects import Sources, change_list, listed_sources
from solver.operations.sources import InstanceSource, OpenInstance, examples
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress

SELECTED = "instances/selected"
# Where version 0.2 kept the list.
ONCE_LISTED = "instances/listed"
RELOCATING = "Open your own copy of that file, and its variables are filled in."


class Restored(NamedTuple):
    instances: dict[str, OpenInstance]
    # By key.
    faults: dict[str, str]
    # Whether the workspace lists them yet.
    are_stored: bool


class InstanceLibrary(QObject):
    changed = Signal()
    selection_changed = Signal()

    @classmethod
    def of(cls, studio: Studio) -> "InstanceLibrary":
        """The window's one library, which is made when a page first needs it."""
        return studio.findChild(cls) or cls(studio)

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self.instances: dict[str, OpenInstance] = {}
        self._selected: list[str] = []
        self.restorer, self.reader = studio.worker(self), studio.worker(self)
        self.consent = Consent(studio.preferences)
        # The entries as the workspace has them, so that only the user's changes are written.
        self._stored: dict[str, Any] = {}
        self._shows_examples = True
        if studio.settings.contains(ONCE_LISTED):
            self._take_over(recall(studio.settings, ONCE_LISTED, {}))
        job = partial(self._restore, self.consent.given())
        self.restorer.start(job, self._restored, message="Reopening")

    def selected(self) -> list[OpenInstance]:
        return [self.instances[key] for key in self._selected]

    def problems(self) -> list[AnyProblem]:
        """Those that are selected."""
        return [one.problem for one in self.selected()]

    def select(self, keys: Iterable[str]) -> None:
        self._selected = [key for key in keys if key in self.instances]
        keep(self._studio.settings, SELECTED, self._selected)
        self.selection_changed.emit()

    def add(self, instances: Iterable[OpenInstance]) -> None:
        """List and select these; one that is opened again replaces its earlier self."""
        added = {one.key: one for one in instances}
        self.consent.give(one.source for one in added.values() if not one.is_outline)
        self._set(self.instances | added)
        self._store()
        self.select(added)

    def remove(self, keys: Iterable[str]) -> None:
        gone = set(keys)
        self._set({key: one for key, one in self.instances.items() if key not in gone})
        self._store()
        self.select(self._selected)

    def skip_examples(self) -> None:
        """Someone who comes with files of their own is not shown ours."""
        self._shows_examples = False

    def reload(
        self, sources: Mapping[str, InstanceSource], then: Callable[[], object] | None = None
    ) -> None:
        def read(progress: Progress) -> list[OpenInstance]:
            instances: list[OpenInstance] = []
            for key, source in sources.items():
                progress.check()
                progress.report("Reading again", len(instances), len(sources))
                instances.append(source.load(key, progress, self._studio.workspace()))
            return instances

        def replace(instances: list[OpenInstance]) -> None:
            fresh = {one.key: one for one in instances}
            self._set({key: fresh.get(key, one) for key, one in self.instances.items()})
            self._store()
            self.selection_changed.emit()
            if then:
                then()

        self.reader.start(read, replace, message="Reading again")

    def when_current(self, act: Callable[[], object]) -> None:
        """Act on the selection as it is on disk: at once, or after reading what has changed.

        Only here does a function that came with the project become one that can be called.
        """
        stale = {one.key: one.source for one in self.selected() if one.is_stale}
        if not stale:
            self._studio.attempt(act)
            return
        for one in self.selected():
            if one.is_outline and (file := one.source.python_file) and not file.exists():
                self._studio.warn(f"There is no {file} here. {RELOCATING}")
                return
        if self.consent.ask(cast(QWidget, self._studio.parent()), stale.values()):
            changed = [
                one.problem.name
                for one in self.selected()
                if one.key in stale and not one.is_outline
            ]
            self.reload(stale, partial(self._studio.attempt, partial(self._tell_and, changed, act)))

    def _tell_and(self, changed: list[str], act: Callable[[], object]) -> None:
        if changed:
            names = changed[0] if len(changed) == 1 else counted(len(changed), "instance")
            self._studio.notify(f"Read {names} again, as changed on disk.")
        act()

    def _set(self, instances: dict[str, OpenInstance]) -> None:
        self.instances = instances
        self._selected = [key for key in self._selected if key in instances]
        self._studio.inputs.update(file for one in instances.values() for file in one.files)
        self.changed.emit()

    def _store(self) -> None:
        """A change also drops the entries that could not be reopened."""
        sources = {key: one.source.to_json() for key, one in self.instances.items()}
        added = {key: one for key, one in sources.items() if one != self._stored.get(key)}
        removed, self._stored = self._stored.keys() - sources.keys(), sources
        if (added or removed) and not self._studio.is_read_only:
            self._studio.writer.write(lambda: change_list(self._studio.workspace(), added, removed))

    def _take_over(self, sources: Sources) -> None:
        sources = {key: one for key, one in sources.items() if isinstance(one, dict)}
        functions = (one.get("function", {}) for one in sources.values())
        self.consent.give(InstanceSource(function=one) for one in functions)

        def store() -> None:
            if listed_sources(workspace := self._studio.workspace()) is None:
                change_list(workspace, sources)

        self._studio.writer.write(store)

    def _restore(self, allowed: set[str], progress: Channel) -> Restored:
        """On the job's thread. If it is stopped, it gives those that it has read."""
        self._studio.writer.wait()
        workspace = self._studio.workspace()
        listed = listed_sources(workspace)
        first = {str(path): {"file": str(path)} for path in examples()}
        sources = (first if self._shows_examples else {}) if listed is None else listed
        found = Restored({}, {}, listed is not None)
        for done, (key, entry) in enumerate(sources.items()):
            progress.report("Reopening", done, len(sources))
            try:
                progress.check()
                source = InstanceSource(**entry)
                if source.function:
                    found.instances[key] = source.outline(key)
                if not source.function or source.signature in allowed:
                    found.instances[key] = source.load(key, progress, workspace)
            except Cancelled:
                break
            except (InputError, TypeError) as error:  # The latter is from a damaged entry.
                found.faults[key] = str(error)
        return found

    def _restored(self, found: Restored) -> None:
        instances, faults = found.instances, list(found.faults.values())
        if found.are_stored:
            known = {key: one.source.to_json() for key, one in instances.items()}
            self._stored = dict.fromkeys(found.faults) | known | self._stored
        elif not self._shows_examples:
            instances = {}
        self._set(instances | self.instances)
        if not self._selected:
            wanted = map(str, recall(self._studio.settings, SELECTED, []))
            self.select([key for key in wanted if key in instances] or list(instances)[:1])
        if faults:
            lost = counted(len(faults), "instance")
            self._studio.warn(f"{lost} could not be reopened. {faults[0]}", "\n".join(faults))
