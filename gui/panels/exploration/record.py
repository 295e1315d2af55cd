"""What an exploration has gathered: the answers, the rules and the table."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from fca.implications.rules import Rule
from gui.panels.exploration.state import ExplorationState
from gui.panels.lattice.cross_table import UNKNOWN, CrossTable
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable

_KINDS = {"accept": "Yes", "reject": "No", "skip": "Open", "background": "Known"}
_ANSWER_COLUMNS = (
    Column("#", lambda answer: answer[0] + 1, numeric=True, width=38),
    Column("Answer", lambda answer: _KINDS[answer[1]], width=64),
    Column("In words", lambda answer: " Note: ".join(filter(None, answer[2:]))),
)
_RULE_COLUMNS = (
    Column("If", lambda rule: ", ".join(rule[0].premise) or "(always)"),
    Column("Then", lambda rule: ", ".join(rule[0].conclusion)),
    Column("Status", lambda rule: rule[1], "Accepted, or left open", width=80),
)


class AnswerTabs(QTabWidget):
    # Each with the index of an answer.
    withdrawing = Signal(int)
    annotating = Signal(int)

    def __init__(self, studio: Studio, known: QWidget, *amend: QWidget) -> None:
        super().__init__()
        self._studio = studio
        self.answers = RecordTable(_ANSWER_COLUMNS, key=tuple, single=True)
        self.rules = RecordTable(_RULE_COLUMNS, key=tuple)
        for table in (self.answers, self.rules):
            table.setWordWrap(True)
            table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self.table = CrossTable()
        self.withdraw_button = button(
            "Take back",
            "Take back the selected answer and keep the later ones",
            lambda: self.withdrawing.emit(self.answers.selected()[0][0]),
        )
        self.note_button = button(
            "Note…",
            "Say why the selected answer was given",
            lambda: self.annotating.emit(self.answers.selected()[0][0]),
        )
        self.answers.selection_changed.connect(self._follow_selection)
        self._follow_selection()
        save = button("Save as CSV…", "Save the accepted and open rules", self._save_rules)
        self._answers = EmptyState(self.answers, "No answers yet", "Each is saved as you give it.")
        self._rules = EmptyState(self.rules, "No rules yet", "Each Yes adds one.")
        pages = {
            "Answers": column(
                (self._answers, 1), row(known, STRETCH, self.note_button, self.withdraw_button)
            ),
            "Rules": column((self._rules, 1), row(STRETCH, save)),
            "Table": column((self.table, 1), row(*amend, STRETCH)),
        }
        for title, layout in pages.items():
            layout.setContentsMargins(0, 6, 0, 0)
            self.addTab(holder(layout), title)

    def show_standing(self, standing: ExplorationState) -> None:
        numbered = [(index, *answer) for index, answer in enumerate(standing.answers)]
        self.answers.set_rows(reversed(numbered))
        self._answers.set_empty(not numbered)
        rules: list[tuple[Rule, str]] = [(rule, "accepted") for rule in standing.implications]
        rules += [(rule, "open") for rule in standing.open_questions]
        self.rules.set_rows(rules)
        self._rules.set_empty(not rules)
        marks = np.where(standing.unknown, UNKNOWN, standing.context.incidence).astype(np.uint8)
        self.table.show_context(standing.context, marks)

    def _follow_selection(self) -> None:
        for one in (self.withdraw_button, self.note_button):
            one.setEnabled(bool(self.answers.selected()))

    def _save_rules(self) -> None:
        self._studio.export_table(self, "Save the rules", "rules", self.rules.cells())
