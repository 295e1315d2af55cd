"""The body of the import dialog: how a table is read, with a preview of the result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from fca.context.conditions import EMPTY
from fca.context.context import Context
from fca.context.formats import frequent
from fca.context.many_valued import ScaledColumn
from fca.context.reading import KINDS, AnyContext, Reading, table_content
from fca.context.scaling import Scale
from gui.panels.lattice.cross_table import CrossTable
from gui.panels.lattice.proposal import NO_NAMES, Proposal, propose
from gui.panels.lattice.scale_editor import ScaleEditor
from gui.studio import Studio
from gui.widgets.controls import Dropdown, check_box
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, column, form, holder, row, tabs
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, label, set_role
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.tables.choices import Ambiguous

_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Space": " "}
_SIZE = QSize(1000, 480)
_VALUES_SHOWN = 12
_ROWS_SHOWN = 200
_NAME_COLUMNS_OFFERED = 100


class ImportForm(QWidget):
    def __init__(self, studio: Studio, proposal: Proposal) -> None:
        super().__init__()
        self.proposal = proposal
        # Those that the user has chosen.
        self._scales: dict[str, Scale] = {}
        self._parser, self._previewer = studio.worker(self), studio.worker(self)
        self.kind = Dropdown(
            {wording: kind for kind, wording in KINDS.items()},
            "A cross table has X, 1 or True in its cells; a list of pairs has an object and an "
            "attribute on each line; a many-valued table has any values, which are scaled.",
            letters=16,
        )
        self.separator = Dropdown(_SEPARATORS, "What stands between the cells")
        self.header = check_box("First row is a header", "It names the columns")
        self.names = Dropdown({}, "The column that names the objects", letters=14)
        self.blank_rows = check_box("Blank rows are objects", "Otherwise they are left out", True)
        self.columns = RecordTable(self._column_list(), key=str)
        self.scale = ScaleEditor(studio)
        self.preview = CrossTable()
        self.result = EmptyState(self.preview, "", "")
        self.message = label(wrap=True)
        self._scaling = holder(column((self.columns, 1), self.scale))
        self._cells = QPlainTextEdit(readOnly=True)
        self._cells.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        views = tabs({"Preview": self.result, "The cells": self._cells})
        separators = holder(form({"Separator": self.separator}))
        choices = form({"Read as": self.kind}), form({"Names in": self.names}), separators
        middle = row((self._scaling, 1), (views, 1), spacing=14)
        top = row(*choices, self.header, STRETCH, spacing=14)
        self.setLayout(column(top, (middle, 1), row((self.message, 1), self.blank_rows)))
        separators.setHidden(proposal.table.is_workbook)
        # Qt would squeeze a mere size hint into two thirds of the screen.
        self.setMinimumSize(_SIZE)
        self._show(proposal)
        self.separator.currentIndexChanged.connect(lambda: self._propose())
        self.kind.currentIndexChanged.connect(lambda: self._propose(kind=self.kind.value))
        for signal in (self.header.toggled, self.names.currentIndexChanged):
            signal.connect(self._propose_margins)
        self.blank_rows.toggled.connect(self._update_preview)
        self.columns.selection_changed.connect(self._show_scale)
        self.scale.edited.connect(self._set_scale)

    @property
    def reading(self) -> Reading:
        suggested = self.proposal.reading
        scales = {name: self._scales.get(name, scale) for name, scale in suggested.scales.items()}
        return replace(suggested, scales=scales)

    def reading_job(self) -> Callable[[Progress], AnyContext]:
        """Reads the table as the form now says, on any thread."""
        blank_rows = self.blank_rows.isChecked()
        return partial(table_content, self.proposal.table, self.reading, blank_rows)

    def _column_list(self) -> list[Column]:
        def sample(name: str) -> str:
            texts = self.proposal.values[name].texts if name in self.proposal.values else ()
            return f"({len(texts):,}) {' · '.join(text or EMPTY for text in texts[:_VALUES_SHOWN])}"

        def scale(name: str) -> str:
            return str(self._scales.get(name) or self.proposal.reading.scales.get(name, ""))

        return [
            Column("Column", str, "Select one or several, then choose below", width=115),
            Column("Values", sample, "How many different values, and the first few"),
            Column("Scale", scale, width=125),
        ]

    def _propose_margins(self) -> None:
        header = self.header.isChecked()
        self._propose(kind=self.kind.value, header=header, name_column=self.names.value)

    def _propose(self, **settled: Any) -> None:
        job = partial(propose, self.proposal.load, self.separator.value, **settled)
        self._previewer.cancel()
        self._allow(False)
        self._parser.start(lambda _: job(), self._show, failed=self._refuse)

    def _show(self, proposal: Proposal) -> None:
        self.proposal, reading = proposal, proposal.reading
        top = enumerate(proposal.raw.rows[0][:_NAME_COLUMNS_OFFERED], 1)
        offered = {f"{n}: {cell}" if reading.header else f"column {n}": str(n) for n, cell in top}
        self.names.set_options({"no column": NO_NAMES} | offered)
        self.kind.select_silently(reading.kind)
        self.separator.select_silently(proposal.table.separator)
        self.names.select_silently(proposal.name_column)
        with QSignalBlocker(self.header):
            self.header.setChecked(reading.header)
        self._cells.setPlainText("\n".join(map("\t".join, proposal.raw.rows[:_ROWS_SHOWN])))
        self.names.setEnabled(reading.kind != "pairs")
        self.blank_rows.setVisible(proposal.has_blank_rows)
        self._scaling.setVisible(reading.kind == "many-valued")
        self.columns.set_rows(proposal.values)
        self.columns.select(self.columns.selected() or self.columns.rows[:1])
        self._show_scale()
        self._update_preview()

    def _show_scale(self) -> None:
        for name in self.columns.selected()[:1]:
            shown = ScaledColumn.of(self.proposal.values[name], self.reading.scales[name])
            self.scale.show_scale(shown.scale, shown.values)

    def _set_scale(self, scale: Scale) -> None:
        self._scales |= dict.fromkeys(self.columns.selected(), scale)
        self.columns.viewport().update()
        self._update_preview()

    def _update_preview(self) -> None:
        read = self.reading_job()
        self._previewer.start(
            lambda progress: frequent(read(progress), 0), self._show_preview, failed=self._refuse
        )

    def _show_preview(self, context: Context) -> None:
        self.preview.show_context(context)
        self.result.set_empty(False)
        objects, attributes = map(counted, context.shape, ("object", "attribute"))
        crosses = counted(context.crosses, "cross", "crosses")
        self.message.setText(f"{objects}, {attributes}, {crosses}. {self.proposal.doubt}".strip())
        set_role(self.message, "bad" if self.proposal.doubt else "muted")
        self._allow(True)

    def _refuse(self, error: BaseException) -> None:
        # A long list of pairs is imported all the same, and the support is asked for then.
        can_go_on = isinstance(error, Ambiguous) and error.open_choice == "min_support"
        if isinstance(error, InputError):
            error = InputError(error.cause, None, error.place)
        heading = "Too large to preview" if can_go_on else "It cannot be read this way"
        self.result.explain(heading, str(error))
        self.message.setText("" if can_go_on else "Change the settings until a preview appears.")
        set_role(self.message, "bad")
        self._allow(can_go_on)

    def _allow(self, allowed: bool) -> None:
        """The dialog's Import button works only while there is a preview."""
        for box in self.window().findChildren(QDialogButtonBox):
            for choice in box.buttons():
                if box.buttonRole(choice) == QDialogButtonBox.ButtonRole.AcceptRole:
                    choice.setEnabled(allowed)
