"""The form for targets, penalty and performance classes."""

import math

from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from fca.advisor.performance.scores import (
    CLASSES,
    PAPER_CLASSES,
    PerformanceClass,
    Scoring,
    parse_numbers,
)
from fca.advisor.performance.vocabulary import compact
from gui.panels.advisor.asking import ask_until_valid
from gui.widgets.controls import button, text_field
from gui.widgets.layout import STRETCH, column, form, row
from gui.widgets.text import label, tip
from solver.runtime.errors import InputError

SPARE_ROWS = 3
HELP = (
    "The score is the expected calls a variable to the tightest target reached, plus the penalty "
    "for each target missed. A result falls in the first class that allows it. Blank a class's "
    "name to drop it."
)


class ScoringForm(QWidget):
    def __init__(self, scoring: Scoring) -> None:
        super().__init__()
        self.targets = text_field("1e1, 1e-3", "Distances from the optimum that a run should reach")
        self.penalty = text_field("1e6", "What each missed target adds to the score")
        self.classes = QTableWidget(0, 3)
        self.classes.setToolTip(tip("From best to worst. Type to edit a cell."))
        self.classes.setHorizontalHeaderLabels(["Class", "Targets missed", "Most calls a variable"])
        self.classes.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.classes.verticalHeader().hide()
        self.classes.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.classes.setMinimumSize(500, 260)
        self.problem = label(role="bad", wrap=True)
        self.problem.hide()
        paper = (
            "One class for each number of missed targets. The paper gives no boundaries; these "
            "were fitted to its printed implications."
        )
        presets = row(
            button("Defaults", "Go back to the usual scoring", lambda: self._show(Scoring())),
            button(
                "The paper's classes", paper, lambda: self._show(Scoring(classes=PAPER_CLASSES))
            ),
            STRETCH,
        )
        fields = form({"Targets": self.targets, "Penalty": self.penalty})
        explanation = label(HELP, "muted", wrap=True)
        self.setLayout(column(explanation, fields, (self.classes, 1), presets, self.problem))
        self._show(scoring)

    def scoring(self) -> Scoring:
        self.classes.setCurrentCell(-1, -1)  # Commits a cell that is still being edited.
        rows = [
            [self._cell(place, at) for at in range(3)] for place in range(self.classes.rowCount())
        ]
        classes = []
        for name, missed, cost in (cells for cells in rows if cells[0]):
            if not missed.isdecimal():
                raise InputError(f"class {name} needs a whole number of missed targets")
            limit = math.inf if cost.lower() in ("", "any") else _number(cost)
            classes.append(
                self._shown.get(
                    (name, int(missed), limit), PerformanceClass(name, int(missed), limit)
                )
            )
        classes.sort(key=lambda each: each[1:])
        targets = parse_numbers(self.targets.text())
        return Scoring(targets, _number(self.penalty.text()), tuple(classes))

    def _cell(self, place: int, at: int) -> str:
        item = self.classes.item(place, at)
        return item.text().strip() if item else ""

    def _show(self, scoring: Scoring) -> None:
        # A class that is left as it is keeps the name that the method gives it.
        self._shown = {(each.label, *each[1:]): each for each in scoring.classes}
        self.targets.setText(", ".join(map(compact, scoring.targets)))
        self.penalty.setText(compact(scoring.penalty))
        self.classes.clearContents()
        self.classes.setRowCount(max(len(scoring.classes), len(CLASSES)) + SPARE_ROWS)
        for place, each in enumerate(scoring.classes):
            cost = compact(each.cost).replace("inf", "any")
            for at, text in enumerate((each.label, str(each.missed), cost)):
                self.classes.setItem(place, at, QTableWidgetItem(text))


def ask_for_scoring(parent: QWidget, scoring: Scoring) -> Scoring | None:
    body = ScoringForm(scoring)
    return ask_until_valid(
        parent, "How results are scored", body, "Save", body.scoring, body.problem
    )


def _number(text: str) -> float:
    numbers = parse_numbers(text)
    if len(numbers) != 1:
        raise InputError(f'"{text}" is not one number such as 1e6 or 2500')
    return numbers[0]
