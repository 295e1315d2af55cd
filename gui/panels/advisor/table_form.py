"""The preview of a table of results, in which what was guessed of it can be corrected."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QComboBox, QTableWidget, QTableWidgetItem, QWidget

from fca.advisor.features import in_words
from fca.advisor.performance.layout import Role, TableHints
from fca.advisor.performance.library import STANDING_STUDIES
from fca.advisor.performance.measures import runs_of
from fca.advisor.performance.preview import Preview
from fca.advisor.performance.results import Results
from gui.panels.advisor.asking import ask_until_valid, show_fault
from gui.panels.advisor.model import StudyModel
from gui.studio import Studio
from gui.widgets.controls import Dropdown, explained, number_in, text_field
from gui.widgets.layout import column, form, row
from gui.widgets.text import free_name, label, listed, set_role
from solver.experiments.performance import RUN_SENSES
from solver.runtime.errors import InputError

ROWS_SHOWN = 50
NAMES_SHOWN = 8
UNDECIDED: dict[str, Any] = {"Choose…": None}
ROLES = {role.capitalize(): role for role in Role}
ROLE_HELP = (
    "A long table has a row a run: a problem, an algorithm, a result, and perhaps a status and a "
    "time limit. A wide table has a row a problem, with a result column for each algorithm."
)


class TableForm(QWidget):
    def __init__(self, studio: Studio, preview: Preview, studies: list[str], study: str) -> None:
        super().__init__()
        self._preview, self._worker = preview, studio.worker(self)
        self._working: TableHints | None = None
        layout = preview.layout
        self.study = explained(QComboBox(editable=True), "A new study, or one to add these to")
        self.study.addItems([*dict.fromkeys([study, *studies])])
        senses = {words.capitalize(): sense for sense, words in RUN_SENSES.items()}
        senses = senses if layout.sense else UNDECIDED | senses
        self.sense = Dropdown(senses, "What the results are", letters=22)
        self.sense.select(layout.sense)
        self.cutoff = text_field("none", "A run that takes this long has failed")
        successes = "The statuses that mean success, with commas between them"
        self.solved = text_field("", successes, ", ".join(preview.solved))
        self.roles: list[Dropdown] = []
        for at, role in enumerate(layout.roles):
            is_unsure = at in layout.unsure
            self.roles.append(box := Dropdown(UNDECIDED | ROLES if is_unsure else ROLES, ROLE_HELP))
            box.select(None if is_unsure else role)
        self.verdict = label("Reading…", wrap=True)
        self.verdict.setMinimumHeight(4 * self.fontMetrics().height())
        fields = row(
            (form({"Study": self.study, "The results are": self.sense}), 1),
            (form({"Time limit": self.cutoff, "Solved if the status is": self.solved}), 1),
            spacing=18,
        )
        self.setLayout(column(fields, (self._grid(), 1), self.verdict, spacing=12))
        for box in (self.sense, *self.roles):
            box.currentIndexChanged.connect(self._try_it)
        for field in (self.cutoff, self.solved):
            field.textEdited.connect(self._try_it)
        self._try_it()

    def hints(self) -> TableHints:
        header = self._preview.table.rows[0]
        if unsure := [header[at] for at, box in enumerate(self.roles) if box.value is None]:
            raise InputError(f"say whether {in_words(unsure, 'or')} is a result or a feature")
        if self.sense.value is None:
            raise InputError("say what the results are")
        cutoff = number_in(self.cutoff, "time limit") if self.sense.value == "runtime" else None
        if cutoff is not None and cutoff <= 0:
            raise InputError("the time limit must be above 0")
        solved = (
            self.solved.text().replace(";", ",").split(",") if self.solved.isModified() else None
        )
        roles: dict[str | int, Role] = {at: box.value for at, box in enumerate(self.roles)}
        return TableHints(roles, self.sense.value, cutoff, solved)

    def answer(self) -> tuple[TableHints, str]:
        """How to read the table, which is then known to work, and its study."""
        if not (name := self.study.currentText().strip()):
            raise InputError("the study needs a name")
        self._worker.cancel()
        if (hints := self.hints()) != self._working:
            self._preview.read(hints)
        return hints, name

    def _grid(self) -> QTableWidget:
        header, *rows = self._preview.table.rows[: ROWS_SHOWN + 1]
        grid = explained(QTableWidget(len(rows) + 1, len(header)), "The table's first rows")
        grid.setHorizontalHeaderLabels(header)
        grid.verticalHeader().hide()
        grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        grid.setRowHeight(0, self.sense.sizeHint().height() + 4)
        grid.horizontalHeader().setDefaultSectionSize(112)
        grid.setMinimumSize(860, 270)
        for at, box in enumerate(self.roles):
            grid.setCellWidget(0, at, box)
            for place, cells in enumerate(rows, 1):
                grid.setItem(place, at, QTableWidgetItem(cells[at]))
        return grid

    def _try_it(self) -> None:
        self.cutoff.setEnabled(self.sense.value == "runtime")
        self.solved.setEnabled(any(box.value == Role.STATUS for box in self.roles))
        try:
            hints, preview = self.hints(), self._preview
        except InputError as error:
            self._worker.cancel()
            show_fault(self.verdict, error)
        else:
            show, failed = partial(self._show_reading, hints), partial(show_fault, self.verdict)
            self._worker.start(lambda _: preview.read(hints), show, failed=failed)

    def _show_reading(self, hints: TableHints, results: Results) -> None:
        self._working = hints
        (table,) = results.tables
        runs = runs_of(table)
        timed_out = table.sense == "runtime" and not runs.solved.all()
        self.cutoff.setPlaceholderText(f"{table.cutoff:g}" if timed_out else "none")
        features = [feature.label for feature in results.features.features]
        self.verdict.setText(
            f"Read as {runs.description}.\nAlgorithms: {_listed(table.algorithms)}.\n"
            f"Features: {_listed(features) or 'none in this table'}."
        )
        set_role(self.verdict, "")


def ask_how_to_read(
    parent: QWidget, model: StudyModel, preview: Preview, study: str | None
) -> tuple[TableHints, str] | None:
    """With the study to keep it in, which is `study` unless the user says otherwise."""
    path = Path(preview.table.file or "")
    own = [name for name in model.names if name not in STANDING_STUDIES]
    study = None if study in STANDING_STUDIES else study
    body = TableForm(model.studio, preview, own, study or free_name(path.stem, {*model.names}))
    question = f"Is this how {path.name} is laid out?"
    return ask_until_valid(parent, question, body, "Import", body.answer, body.verdict)


def _listed(names: Sequence[str]) -> str:
    return listed(names, range(len(names)), NAMES_SHOWN)
