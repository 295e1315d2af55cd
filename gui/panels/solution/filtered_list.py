"""What the lists of variables and of constraints share."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from gui.panels.solution.reading import ShownSolution
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import Dropdown, text_field
from gui.widgets.layout import column, row
from gui.widgets.table import RecordTable
from gui.widgets.text import ElidedLabel, label


class FilteredList(QWidget):
    """A table under a search field and a filter, with details of the selected row."""

    def __init__(
        self, studio: Studio, choice: VariableChoice, noun: str, filters: Mapping[str, object]
    ) -> None:
        super().__init__()
        self._choice = choice
        self._shown: ShownSolution | None = None
        self._worker = studio.worker(self)
        self.search = text_field(f"Search {noun}", "Each word must be part of the name")
        self.search.setClearButtonEnabled(True)
        self.which = Dropdown(filters, f"Which {noun} to list")
        self.table = RecordTable([], key=int, single=True)
        self.count = ElidedLabel(role="muted")
        self.details = label(wrap=True)
        top = row((self.search, 1), self.which)
        self.setLayout(column(top, (self.table, 1), self.details, self.count, spacing=6))
        self.search.textChanged.connect(self._filter)
        self.which.currentIndexChanged.connect(self._filter)

    def _filter(self) -> None:
        raise NotImplementedError
