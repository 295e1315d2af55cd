"""Getting instances from the user: files that may need a question, and generators."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QStackedWidget, QWidget

from gui import dialogs
from gui.studio import Studio
from gui.widgets.controls import Dropdown, whole_number
from gui.widgets.layout import STRETCH, column, form, holder
from gui.widgets.text import counted, label, tip
from gui.workers import Channel
from solver.problems.generators import GENERATORS, Parameter, generate
from solver.problems.problem import Problem
from solver.problems.readers import AmbiguousFormat, Batch, read_problems
from solver.runtime.errors import InputError

MOST_GENERATED = 10_000
LARGEST_FIELD = 2**31 - 1
CAPTION_WIDTH = 124
# A format, and whether to maximise.
Reading = tuple[str | None, bool]


class Loader(QObject):
    """Reads or generates in a worker, and passes each request's instances to `loaded`."""

    def __init__(
        self, studio: Studio, panel: QWidget, loaded: Callable[[dict[str, Problem]], object]
    ) -> None:
        """An instance's key is its path, or the name that its generator gave it."""
        super().__init__(panel)
        self._studio, self._panel, self._loaded = studio, panel, loaded
        self.worker = studio.worker(self)
        self._unread: list[Path] = []
        self.worker.busy_changed.connect(self._forget_when_idle)

    def choose_files(self) -> None:
        self.read(dialogs.open_files(self._panel, "Open instances"))

    def choose_folder(self) -> None:
        if folder := dialogs.open_folder(self._panel, "Open a folder of instances"):
            self.read([folder])

    def read(self, paths: Sequence[Path]) -> None:
        if paths:
            # Files dropped while others are being read join them.
            self._unread = [*self._unread, *paths]
            self._read(Batch(), [(self._unread, (None, False))])

    def ask_generate(self) -> None:
        fields = GeneratorForm()
        if dialogs.ask_form(self._panel, "Generate instances", fields, "Generate"):
            job = partial(_generate, fields.kind.value, fields.seeds(), fields.parameters())
            self.worker.start(job, self._add_generated, message="Generating")

    def _forget_when_idle(self, busy: bool) -> None:
        if not busy:
            self._unread = []

    def _add_generated(self, problems: list[Problem]) -> None:
        self._loaded({problem.name: problem for problem in problems})

    def _read(self, so_far: Batch, groups: list[tuple[list[Path], Reading]]) -> None:
        def job(progress: Channel) -> Batch:
            for paths, reading in groups:
                batch = read_problems(paths, *reading, progress)
                so_far.problems |= batch.problems
                so_far.errors += batch.errors
            return so_far

        self.worker.start(job, partial(self._settle, self._unread), message="Reading")

    def _settle(self, requested: list[Path], batch: Batch) -> None:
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
        self._report(batch.errors, len(batch.problems))
        if batch.problems:
            self._loaded({str(path.resolve()): one for path, one in batch.problems.items()})

    def _ask_format(self, paths: list[Path], candidates: dict[str, str]) -> Reading | None:
        options: dict[str, Reading] = {}
        for name, description in candidates.items():
            if name == "qubo":
                options |= {
                    "QUBO: minimise x'Qx": (name, False),
                    "QUBO: maximise x'Qx": (name, True),
                }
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


def _generate(kind: str, seeds: range, values: dict[str, Any], progress: Channel) -> list[Problem]:
    from gui.compiling import watching_compiler

    problems = []
    with watching_compiler(progress):
        for done, seed in enumerate(seeds):
            progress.check()
            progress.report("Generating, and proving optima", done, len(seeds))
            problems.append(generate(kind, seed, progress.silent(), **values))
    return problems


class GeneratorForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.kind = Dropdown(
            {one.title: kind for kind, one in GENERATORS.items()}, "What to generate"
        )
        self.count = whole_number(10, 1, MOST_GENERATED, "How many instances to generate")
        self.seed = whole_number(
            0, 0, LARGEST_FIELD, "The first instance's seed; the rest count up"
        )
        self.fields: dict[str, dict[str, Any]] = {}
        pages = QStackedWidget()
        for kind, generator in GENERATORS.items():
            fields = self.fields[kind] = {one.name: _field(one) for one in generator.parameters}
            named = form({one.title: fields[one.name] for one in generator.parameters})
            description = label(generator.description, "muted", wrap=True)
            pages.addWidget(holder(column(description, named, STRETCH)))
        self.kind.currentIndexChanged.connect(pages.setCurrentIndex)
        common = form({"Kind": self.kind, "Instances": self.count, "First seed": self.seed})
        self.setLayout(column(common, pages, spacing=14))
        # The forms above and below line up.
        for caption in self.findChildren(QLabel):
            caption.setMinimumWidth(CAPTION_WIDTH)

    def seeds(self) -> range:
        return range(self.seed.value(), self.seed.value() + self.count.value())

    def parameters(self) -> dict[str, Any]:
        fields = self.fields[self.kind.value].items()
        return {
            name: one.value if isinstance(one, Dropdown) else one.value() for name, one in fields
        }


def _wording(choice: str) -> str:
    return "±J (pm)" if choice == "pm" else choice.capitalize()


def _field(parameter: Parameter) -> QWidget:
    if isinstance(parameter.default, str):
        choice = Dropdown({_wording(name): name for name in parameter.choices}, parameter.help)
        choice.select(parameter.default)
        return choice
    if isinstance(parameter.default, int):
        low, high = int(parameter.low), int(min(parameter.high, LARGEST_FIELD))
        return whole_number(parameter.default, low, high, parameter.help)
    field = QDoubleSpinBox(minimum=parameter.low, maximum=parameter.high, singleStep=0.1)
    field.setValue(parameter.default)
    field.setToolTip(tip(parameter.help))
    return field
