"""Getting instances from the user: files that may need a question, and generators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.instances.generator_form import GeneratorForm
from gui.studio import Studio
from gui.widgets.text import counted
from gui.workers import Channel
from solver.operations.sources import InstanceSource, OpenInstance
from solver.problems.generators import generate
from solver.problems.readers import AmbiguousFormat, instance_files, read_problems
from solver.runtime.errors import InputError

# A format, and whether to maximise.
Reading = tuple[str | None, bool]


@dataclass
class Loaded:
    instances: list[OpenInstance] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)


class Loader(QObject):
    """Reads or generates in a worker, and passes each request's instances to `loaded`."""

    def __init__(
        self, studio: Studio, panel: QWidget, loaded: Callable[[list[OpenInstance]], object]
    ) -> None:
        super().__init__(panel)
        self._studio, self._panel, self._loaded = studio, panel, loaded
        self.worker = studio.worker(self)
        self._unread: list[Path] = []
        self.worker.busy_changed.connect(self._forget_when_idle)

    def choose_folder(self) -> None:
        if folder := dialogs.open_folder(self._panel, "Open a folder of instances"):
            self._studio.note_opened("solve", [folder])
            self.read([folder])

    def read(self, paths: Sequence[Path]) -> None:
        if paths:
            # Files dropped while others are being read join them.
            self._unread = [*self._unread, *paths]
            self._read(Loaded(), [(self._unread, (None, False))])

    def ask_generate(self) -> None:
        fields = GeneratorForm()
        if dialogs.ask_form(self._panel, "Generate instances", fields, "Generate"):
            job = partial(_generate, fields.kind.value, fields.seeds(), fields.parameters())
            self.worker.start(job, self._loaded, message="Generating")

    def _forget_when_idle(self, busy: bool) -> None:
        if not busy:
            self._unread = []

    def _read(self, so_far: Loaded, groups: list[tuple[list[Path], Reading]]) -> None:
        def job(progress: Channel) -> Loaded:
            for paths, reading in groups:
                _read_files(paths, reading, so_far, progress)
            return so_far

        self.worker.start(job, partial(self._settle, self._unread), message="Reading")

    def _settle(self, requested: list[Path], batch: Loaded) -> None:
        """Ask once about each kind of ambiguous file; then hand over, and list the bad files."""
        doubts: dict[tuple[str, ...], list[AmbiguousFormat]] = {}
        for error in batch.errors:
            if isinstance(error, AmbiguousFormat):
                doubts.setdefault(tuple(error.candidates), []).append(error)
        batch.errors = [error for error in batch.errors if not isinstance(error, AmbiguousFormat)]
        groups = []
        for errors in doubts.values():
            paths = [Path(error.file or "") for error in errors]
            if reading := self._ask_format(paths, errors[0].candidates):
                groups.append((paths, reading))
        if groups:
            self._unread = requested
            self._read(batch, groups)
            return
        self._report(batch.errors, len(batch.instances))
        if batch.instances:
            self._loaded(batch.instances)

    def _ask_format(self, paths: list[Path], candidates: dict[str, str]) -> Reading | None:
        options: dict[str, Reading] = {}
        for name, description in candidates.items():
            if name == "qubo":
                options["QUBO: minimise x'Qx"] = (name, False)
                options["QUBO: maximise x'Qx"] = (name, True)
            else:
                options[description] = (name, False)
        others = f" and {counted(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
        question = f"{paths[0].name}{others} can be read in more than one way. Which is meant?"
        return dialogs.choose(self._panel, question, options)

    def _report(self, errors: list[InputError], loaded: int) -> None:
        if len(errors) == 1:
            self._studio.show_error(errors[0])
        elif errors:
            text = f"{len(errors):,} files could not be read, and {loaded:,} could. {errors[0]}"
            self._studio.warn(text, "\n".join(map(str, errors)))


def _read_files(paths: list[Path], reading: Reading, loaded: Loaded, progress: Channel) -> None:
    plain = InstanceSource(format=reading[0], maximize=reading[1])
    sources = {file: replace(plain, file=str(file.absolute())) for file in instance_files(paths)}
    stamps = {file: source.stamp() for file, source in sources.items()}
    batch = read_problems(paths, *reading, progress)
    loaded.errors += batch.errors
    loaded.instances += [
        OpenInstance(str(file.resolve()), problem, sources[file], stamps[file])
        for file, problem in batch.problems.items()
        if file in sources
    ]


def _generate(
    kind: str, seeds: range, values: dict[str, Any], progress: Channel
) -> list[OpenInstance]:

    instances = []
    for done, seed in enumerate(seeds):
        progress.check()
        progress.report("Generating, and proving optima", done, len(seeds))
        problem = generate(kind, seed, progress.silent(), **values)
        recipe = {"kind": kind, "seed": seed, **values}
        source = InstanceSource(recipe=recipe, optimum=problem.optimum)
        instances.append(OpenInstance(problem.name, problem, source))
    return instances
