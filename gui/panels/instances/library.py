"""The open instances and which are selected. They follow their files, and come back next time."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui.memory import keep, recall
from gui.panels.instances.sources import InstanceSource, OpenInstance, examples
from gui.studio import Studio
from gui.widgets.text import counted
from gui.workers import Channel
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress

LISTED, SELECTED = "instances/listed", "instances/selected"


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
        # Last session's sources, until they have been read.
        self._unread: dict[str, Any] = recall(studio.settings, LISTED, {})
        self._is_first_time = not studio.settings.contains(LISTED)
        if self._is_first_time:
            self._unread = {str(path): {"file": str(path)} for path in examples()}
        self.restorer.start(partial(_restore, self._unread), self._restored, message="Reopening")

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
        self._set(self.instances | added)
        self.select(added)

    def remove(self, keys: Iterable[str]) -> None:
        gone = set(keys)
        self._set({key: one for key, one in self.instances.items() if key not in gone})
        self.select(self._selected)

    def skip_examples(self) -> None:
        """Someone who comes with files of their own is not shown ours."""
        if self._is_first_time and self.restorer.busy:
            self.restorer.cancel()
            self._unread = {}

    def reload(
        self, sources: Mapping[str, InstanceSource], then: Callable[[], object] | None = None
    ) -> None:
        def read(progress: Progress) -> list[OpenInstance]:
            instances: list[OpenInstance] = []
            for key, source in sources.items():
                progress.check()
                progress.report("Reading again", len(instances), len(sources))
                instances.append(source.load(key, progress))
            return instances

        def replace(instances: list[OpenInstance]) -> None:
            fresh = {one.key: one for one in instances}
            self._set({key: fresh.get(key, one) for key, one in self.instances.items()})
            self.selection_changed.emit()
            if then:
                then()

        self.reader.start(read, replace, message="Reading again")

    def when_current(self, act: Callable[[], object]) -> None:
        """Act on the selection as it is on disk: at once, or after reading what has changed."""
        stale = {one.key: one.source for one in self.selected() if one.is_stale}
        if not stale:
            self._studio.attempt(act)
            return
        names = self.instances[next(iter(stale))].problem.name
        names = names if len(stale) == 1 else counted(len(stale), "instance")
        self.reload(stale, partial(self._studio.attempt, partial(self._tell_and, names, act)))

    def _tell_and(self, names: str, act: Callable[[], object]) -> None:
        self._studio.notify(f"Read {names} again, as changed on disk.")
        act()

    def _set(self, instances: dict[str, OpenInstance]) -> None:
        self.instances = instances
        self._selected = [key for key in self._selected if key in instances]
        sources = {key: one.source.to_json() for key, one in instances.items()}
        keep(self._studio.settings, LISTED, self._unread | sources)
        self._studio.inputs.update(file for one in instances.values() for file in one.files)
        self.changed.emit()

    def _restored(self, found: tuple[dict[str, OpenInstance], list[str]]) -> None:
        instances, faults = found
        self._unread = {}
        self._set(instances | self.instances)
        if not self._selected:
            wanted = map(str, recall(self._studio.settings, SELECTED, []))
            self.select([key for key in wanted if key in instances] or list(instances)[:1])
        if faults:
            lost = counted(len(faults), "instance")
            self._studio.warn(f"{lost} could not be reopened. {faults[0]}", "\n".join(faults))


def _restore(
    sources: Mapping[str, Any], progress: Channel
) -> tuple[dict[str, OpenInstance], list[str]]:
    """If it is stopped, it gives those that it has read."""
    instances, faults = {}, []
    for done, (key, source) in enumerate(sources.items()):
        progress.report("Reopening", done, len(sources))
        try:
            progress.check()
            instances[key] = InstanceSource(**source).load(key, progress)
        except Cancelled:
            break
        except (InputError, TypeError) as error:  # The latter is from damaged settings.
            faults.append(str(error))
    return instances, faults
