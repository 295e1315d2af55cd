"""The groups that a run has found, by name, and the links of the chosen variable."""

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from gui.panels.model.dendrogram import group_rows
from gui.panels.model.frame import Frame
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import button, text_field, whole_number
from gui.widgets.layout import column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, counted, label, listed

NAMES_IN_A_ROW = 40
NAMES_IN_A_LINE = 5
MEMBERS_HELP = "Those that are tied more tightly to each other"


class GroupList(QWidget):
    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__()
        self._studio, self._choice = studio, choice
        self._frame: Frame | None = None
        self.title = ElidedLabel(role="heading")
        self.search = text_field("Find a variable", "Every view follows the variable that you name")
        self.search.setClearButtonEnabled(True)
        members = Column("Variables", self._members, MEMBERS_HELP)
        columns = [Column("Size", len, numeric=True), members]
        self.table = RecordTable(columns, key=lambda group: int(group[0]), single=True)
        self.level = whole_number(1, 1, 1, "Which level of groups to show, from the finest up")
        self.level.setPrefix("Level ")
        self.origin = ElidedLabel(role="muted")
        self.details = label(role="muted", wrap=True)
        save = button("Save…", "Save the groups as a CSV table", self._save, "quiet")
        parts = self.origin, self.level, self.search, self.table, self.details
        self.setLayout(column(row((self.title, 1), save), *parts, spacing=4))
        self.search.textEdited.connect(self._find)
        self.table.selection_changed.connect(self._pick)
        choice.changed.connect(self._follow)

    def show_frame(self, frame: Frame) -> None:
        self._frame, groups = frame, frame.hierarchy.groups(frame.level)
        self.title.setText(counted(len(groups), "group") if groups else "No groups")
        source = frame.inspection.source
        is_learned = source != "problem" or frame.place is not None
        self.origin.setText("learned" if is_learned else "read from the problem")
        self.origin.setVisible(bool(groups))
        with QSignalBlocker(self.table):
            self.table.set_rows(groups)
        self._follow()

    def set_levels(self, count: int) -> None:
        self.level.setMaximum(max(count, 1))
        self.level.setSuffix(f" of {count}")
        self.level.setVisible(count > 1)

    def _members(self, group: np.ndarray) -> str:
        names = self._frame.problem.variable_names if self._frame else None
        return listed(names, group, NAMES_IN_A_ROW) if names else ""

    def _find(self, text: str) -> None:
        if self._frame:
            names, text = self._frame.problem.variable_names, text.strip()
            like = (place for place, name in enumerate(names) if text.lower() in name.lower())
            found = names.positions[text] if text in names.positions else next(like, None)
            self._choice.choose(self._frame.problem, found if text else None)

    def _pick(self) -> None:
        if self._frame and (groups := self.table.selected()):
            self._choice.choose(self._frame.problem, int(groups[0][0]))

    def _follow(self) -> None:
        if not (frame := self._frame):
            return
        variable = self._choice.variable_of(frame.problem)
        labels = frame.hierarchy.group_of(frame.level)
        own = None if variable is None else labels[variable]
        with QSignalBlocker(self.table):
            self.table.select(group for group in self.table.rows if labels[group[0]] == own)
        if not self.search.hasFocus():
            self.search.setText("" if variable is None else self._choice.name)
        self.details.setText(
            "Click a variable to follow it." if variable is None else _links(frame, variable)
        )

    def _save(self) -> None:
        if self._frame:
            self._studio.export_table(self, "Save the groups", "groups", group_rows(self._frame))


def _links(frame: Frame, variable: int) -> str:
    names, links = frame.problem.variable_names, frame.links
    kinds = {"Linked to": links.true, "Spurious": links.spurious, "Not learned": frame.missed}
    lines = []
    for kind, (pairs, *_) in kinds.items():
        first, second = pairs.chosen(pairs.touching(variable))
        if len(first):
            lines.append(f"{kind}: {listed(names, first + second - variable, NAMES_IN_A_LINE)}")
    return "\n".join([f"Variable {names[variable]}", *(lines or ["No links"])])
