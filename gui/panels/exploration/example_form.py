"""The form for a counterexample, which says at once why it would be turned down."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import starmap
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from fca.exploration.answers import Example, Question
from gui.panels.exploration.state import nouns
from gui.widgets.controls import button, text_field
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label, set_role

if TYPE_CHECKING:
    from fca.exploration.session import Exploration

# The columns after the item's name and its note.
_STATES = {"has": "Yes", "lacks": "No", "unknown": "?"}
_FIRST_STATE_COLUMN = 2
_KEYS = {"y": "has", "x": "has", "n": "lacks", "?": "unknown"}


class _Choices(RecordTable):
    keyed = Signal(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if state := _KEYS.get(event.text().lower()):
            self.keyed.emit(state)
        else:
            super().keyPressEvent(event)


class ExampleForm(QWidget):
    submitted = Signal(object)
    abandoned = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._session: Exploration | None = None
        self._states: dict[str, str] = {}
        self._notes: dict[str, str] = {}
        # What the rules, clauses and scales say of the items left at don't know.
        self._forced: dict[str, str] = {}
        self.name = text_field("", "What the counterexample is called")
        states = starmap(self._state_column, _STATES.items())
        self.table = _Choices([Column("", str), Column("", self._note, width=70), *states], key=str)
        self.table.horizontalHeader().setSectionsClickable(False)
        self.objection = label(wrap=True)
        self.add_button = button("Add it", "Add this counterexample", self._submit, "primary")
        rest = button("No to the rest", "Turn every ? into No", self._deny_rest)
        back = button("Cancel", "Go back to the question", self.abandoned.emit)
        buttons = row(rest, STRETCH, back, self.add_button)
        self.setLayout(column(self.name, (self.table, 1), self.objection, buttons, spacing=6))
        self.name.textChanged.connect(self._check)
        self.name.returnPressed.connect(self._submit)
        self.table.clicked.connect(self._click)
        self.table.keyed.connect(self._key)

    def begin(self, session: Exploration, question: Question) -> None:
        """Nothing is assumed beyond what a counterexample must be."""
        self._session = session
        self._notes = dict.fromkeys(question.conclusion, "asked")
        self._notes |= dict.fromkeys(question.premise, "given")
        self._states = dict.fromkeys(session.items, "unknown")
        self._states |= dict.fromkeys(question.premise, "has")
        if len(question.conclusion) == 1:
            self._states[question.conclusion[0]] = "lacks"
        self.table.select([])
        self.table.set_rows(self._states)
        self.table.scrollToTop()
        self.table.reveal(question.conclusion[0])
        self.name.setPlaceholderText(f"Name the {nouns(session)[0]} that shows it is not so")
        self.name.clear()
        self._check()

    def end(self) -> None:
        """Let go of the session, so that nothing here reads it while a worker changes it."""
        self._session = None

    def cell(self, item: str, state: str) -> QPoint:
        place = _FIRST_STATE_COLUMN + list(_STATES).index(state)
        index = self.table.model().index(self.table.rows.index(item), place)
        self.table.scrollTo(index)
        return self.table.visualRect(index).center()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.abandoned.emit()
        else:
            super().keyPressEvent(event)

    def _state_column(self, state: str, title: str) -> Column:
        return Column(
            title,
            lambda item: "●" if self._state(item) == state else "○",
            "Click a circle, or select rows and press Y, N or ? (don't know)",
            width=40,
        )

    def _state(self, item: str) -> str:
        stated = self._states.get(item, "unknown")
        return self._forced.get(item, stated) if stated == "unknown" else stated

    def _note(self, item: str) -> str:
        return "follows" if item in self._forced else self._notes.get(item, "")

    def _with_state(self, state: str) -> tuple[str, ...]:
        return tuple(item for item in self._states if self._state(item) == state)

    def _example(self) -> Example:
        return Example(self.name.text(), self._with_state("has"), self._with_state("lacks"))

    def _click(self, index: QModelIndex) -> None:
        if (place := index.column() - _FIRST_STATE_COLUMN) >= 0:
            self._set([self.table.rows[index.row()]], list(_STATES)[place])

    def _key(self, state: str) -> None:
        self._set(self.table.selected(), state)
        below = self.table.currentIndex().siblingAtRow(self.table.currentIndex().row() + 1)
        if below.isValid():
            self.table.setCurrentIndex(below)

    def _deny_rest(self) -> None:
        self._set(self._with_state("unknown"), "lacks")

    def _set(self, items: Iterable[str], state: str) -> None:
        self._states |= dict.fromkeys(items, state)
        self._check()

    def _check(self) -> None:
        if self._session is None:
            return
        has, lacks = (
            [item for item, own in self._states.items() if own == state]
            for state in ("has", "lacks")
        )
        self._forced = dict.fromkeys(self._session.forced(has, lacks), "has")
        self._forced |= dict.fromkeys(self._session.excluded(has, lacks), "lacks")
        example = self._example()
        objection = self._session.objection(example.name, example.has, example.lacks)
        unknown = len(self._with_state("unknown"))
        fine = "It refutes the question." + (f" {unknown} left as don't know." if unknown else "")
        self.objection.setText(objection or fine)
        set_role(
            self.objection, "good" if objection is None else "bad" if example.name else "muted"
        )
        self.add_button.setEnabled(objection is None)
        self.table.viewport().update()

    def _submit(self) -> None:
        if self.add_button.isEnabled():
            self.submitted.emit(self._example())
