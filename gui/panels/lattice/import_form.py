"""The body of the import dialog: how a table is read, with a preview of the result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QTabWidget, QWidget

from fca.context.context import Context
from fca.context.reading import (
    KINDS,
    AmbiguousTable,
    Reading,
    column_names,
    guess_reading,
    possible_objects,
    table_context,
    with_names_first,
)
from fca.context.scaling import EMPTY, SCALES, Scale
from gui.panels.lattice.cross_table import CrossTable
from gui.studio import Studio
from gui.widgets import table as tables
from gui.widgets.controls import Dropdown, check_box, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.text import counted, label, set_role
from solver.runtime.errors import InputError
from solver.runtime.numbers import number_readings
from solver.runtime.tables import Table, parse_table

_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Space": " "}
_TAKE_NO_VALUES = ("nominal", "cross", "ignore")
# A column of more different numbers than this starts as intervals.
_MOST_NOMINAL_NUMBERS = 8
_SIZE = QSize(1000, 480)
_VALUES_SHOWN = 12
_CHARACTERS_SHOWN = 20_000


@dataclass(frozen=True)
class Proposal:
    """A table, the likeliest way to read it, and each scalable column's different values."""

    text: str
    table: Table
    reading: Reading
    values: dict[str, list[str]]
    doubt: str = ""
    has_blank_rows: bool = False


def propose(
    text: str,
    file: str | None,
    separator: str | None = None,
    kind: str | None = None,
    header: bool | None = None,
    names: bool | None = None,
) -> Proposal:
    table, doubt = with_names_first(parse_table(text, file, separator)), ""
    try:
        reading = guess_reading(table, kind, header, names)
    except AmbiguousTable as ambiguity:
        reading, doubt = ambiguity.suggestion, f"Please check: {ambiguity.cause}"
    body = table.rows[reading.header :]
    values = {
        name: list(dict.fromkeys(cells[index] for cells in body))
        for index, name in enumerate(column_names(table, reading), reading.names)
    }
    scales = {name: Scale("intervals") for name, seen in values.items() if _is_measurement(seen)}
    if blank_lines := possible_objects(table, reading):
        doubt = (
            doubt or f"Please check whether blank rows, as on line {blank_lines[0]}, are objects."
        )
    return Proposal(text, table, replace(reading, scales=scales), values, doubt, bool(blank_lines))


def _is_measurement(values: list[str]) -> bool:
    numbers = sum(bool(number_readings(value)) for value in values)
    return numbers > _MOST_NOMINAL_NUMBERS and numbers >= len(values) - 1


class ImportForm(QWidget):
    def __init__(self, studio: Studio, proposal: Proposal) -> None:
        super().__init__()
        self.proposal = proposal
        self.scales = dict(proposal.reading.scales)
        self._parser, self._previewer = studio.worker(self), studio.worker(self)
        self.kind = Dropdown(
            {wording: kind for kind, wording in KINDS.items()},
            "A cross table has X, 1 or True in its cells; a list of pairs has an object and an "
            "attribute on each line; a many-valued table has any values, which are scaled.",
        )
        self.kind.setMinimumContentsLength(16)
        self.separator = Dropdown(_SEPARATORS, "What stands between the cells")
        self.header = check_box("First row is a header", "It names the columns")
        self.names = check_box("First column has names", "Otherwise the objects are numbered")
        self.blank_rows = check_box("Blank rows are objects", "Otherwise they are left out")
        self.blank_rows.setChecked(True)
        self.columns = tables.RecordTable(self._column_list(), key=str)
        self.scale = Dropdown(
            {f"{kind}: {meaning}": kind for kind, meaning in SCALES.items()},
            "How the selected columns become attributes",
        )
        self.values = text_field(
            "",
            "Thresholds or boundaries, or words from lowest to highest, with commas between. "
            "For decimal commas use semicolons: 1,5; 2,5",
        )
        self.preview = CrossTable()
        self.result = EmptyState(self.preview, "", "")
        self.message = label(wrap=True)
        self._scaling = holder(
            column((self.columns, 1), form({"Scale": self.scale, "Steps": self.values}))
        )
        tabs = QTabWidget()
        tabs.addTab(self.result, "Preview")
        source = QPlainTextEdit(proposal.text[:_CHARACTERS_SHOWN], readOnly=True)
        source.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        tabs.addTab(source, "The file")
        choices = (form({"Read as": self.kind}), form({"Separator": self.separator}))
        top = row(*choices, self.header, self.names, STRETCH, spacing=14)
        middle = row((self._scaling, 4), (tabs, 5), spacing=14)
        self.setLayout(column(top, (middle, 1), row((self.message, 1), self.blank_rows)))
        # Qt would squeeze a mere size hint into two thirds of the screen.
        self.setMinimumSize(_SIZE)
        self._show(proposal)
        self.separator.currentIndexChanged.connect(self._propose)
        self.kind.currentIndexChanged.connect(lambda: self._propose(kind=self.kind.value))
        for box in (self.header, self.names):
            box.toggled.connect(self._propose_margins)
        self.blank_rows.toggled.connect(self._update_preview)
        self.columns.selection_changed.connect(self._show_scale)
        self.scale.currentIndexChanged.connect(self._set_scale)
        self.values.textEdited.connect(self._set_scale)

    @property
    def reading(self) -> Reading:
        scales = {name: self.scales[name] for name in self.proposal.values if name in self.scales}
        return replace(self.proposal.reading, scales=scales)

    def context_job(self) -> Callable[[], Context]:
        """Reads the table as the form now says, on any thread."""
        return partial(
            table_context, self.proposal.table, self.reading, self.blank_rows.isChecked()
        )

    def _column_list(self) -> list[tables.Column]:
        def sample(name: str) -> str:
            values = self.proposal.values.get(name, [])
            first = " · ".join(value or EMPTY for value in values[:_VALUES_SHOWN])
            return f"({len(values):,}) {first}"

        return [
            tables.Column("Column", str, "Select one or several, then choose below", width=115),
            tables.Column("Values", sample, "How many different values, and the first few"),
            tables.Column("Scale", lambda name: str(self.scales.get(name, Scale())), width=125),
        ]

    def _propose_margins(self) -> None:
        header, names = self.header.isChecked(), self.names.isChecked()
        self._propose(kind=self.kind.value, header=header, names=names)

    def _propose(self, *_: object, **settled: str | bool) -> None:
        text, file = self.proposal.text, self.proposal.table.file
        job = partial(propose, text, file and str(file), self.separator.value, **settled)  # type: ignore[arg-type]
        self._previewer.cancel()
        self._allow(False)
        self._parser.start(lambda _: job(), self._show, failed=self._refuse)

    def _show(self, proposal: Proposal) -> None:
        self.proposal, reading = proposal, proposal.reading
        self.scales = dict(reading.scales) | self.scales
        with (
            QSignalBlocker(self.kind),
            QSignalBlocker(self.separator),
            QSignalBlocker(self.header),
            QSignalBlocker(self.names),
        ):
            self.kind.select(reading.kind)
            self.separator.select(proposal.table.separator)
            self.header.setChecked(reading.header)
            self.names.setChecked(reading.names)
        self.names.setEnabled(reading.kind != "pairs")
        self.blank_rows.setVisible(proposal.has_blank_rows)
        self._scaling.setVisible(reading.kind == "many-valued")
        self.columns.set_rows(proposal.values)
        self.columns.select(self.columns.selected() or self.columns.rows[:1])
        self._show_scale()
        self._update_preview()

    def _show_scale(self) -> None:
        if chosen := self.columns.selected():
            scale = self.scales.get(chosen[0], Scale())
            with QSignalBlocker(self.scale):
                self.scale.select(scale.kind)
            self.values.setText(str(scale).partition(":")[2])
            self._prompt_for_values(chosen[0])

    def _prompt_for_values(self, name: str) -> None:
        takes_values = self.scale.value not in _TAKE_NO_VALUES
        has_numbers = any(map(number_readings, self.proposal.values[name][:_VALUES_SHOWN]))
        example = "Optional, as in 10, 20, 50" if has_numbers else "In order, as in low, mid, high"
        self.values.setEnabled(takes_values)
        self.values.setPlaceholderText(example if takes_values else "")

    def _set_scale(self) -> None:
        kind = self.scale.value
        scale = Scale.parse(kind if kind in _TAKE_NO_VALUES else f"{kind}:{self.values.text()}")
        for name in self.columns.selected():
            self.scales[name] = scale
            self._prompt_for_values(name)
        self.columns.viewport().update()
        self._update_preview()

    def _update_preview(self) -> None:
        job = self.context_job()
        self._previewer.start(lambda _: job(), self._show_preview, failed=self._refuse)

    def _show_preview(self, context: Context) -> None:
        self.preview.show_context(context)
        self.result.set_empty(False)
        objects, attributes = map(counted, context.shape, ("object", "attribute"))
        crosses = counted(context.crosses, "cross", "crosses")
        self.message.setText(f"{objects}, {attributes}, {crosses}. {self.proposal.doubt}".strip())
        set_role(self.message, "bad" if self.proposal.doubt else "muted")
        self._allow(True)

    def _refuse(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            error = InputError(error.cause, None, error.place)
        self.result.explain("It cannot be read this way", str(error))
        self.message.setText("Change the settings until a preview appears.")
        set_role(self.message, "bad")
        self._allow(False)

    def _allow(self, allowed: bool) -> None:
        """The dialog's Import button works only while there is a preview."""
        for box in self.window().findChildren(QDialogButtonBox):
            for choice in box.buttons():
                if box.buttonRole(choice) == QDialogButtonBox.ButtonRole.AcceptRole:
                    choice.setEnabled(allowed)
