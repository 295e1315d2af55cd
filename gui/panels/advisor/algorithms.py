"""Which algorithms advice may choose among, and their features."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from fca.advisor.algorithms import KINDS
from fca.advisor.knowledge import save_kinds
from fca.advisor.performance.library import Library
from gui import dialogs
from gui.panels.advisor.model import Model, Snapshot
from gui.widgets.controls import button, check_box, menu_button, text_field
from gui.widgets.layout import column, holder, row
from gui.widgets.text import ElidedLabel, label, tip

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class AlgorithmsPanel(QWidget):
    def __init__(self, model: Model, of_selected_source: Callable[[], Collection[str]]) -> None:
        super().__init__()
        self._model = model
        self.heading = label("Algorithms", "heading")
        self.list = QListWidget()
        self.list.setToolTip(tip("Advice chooses among the ticked algorithms"))
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search = text_field("Find", "Show only the algorithms with this in their name")
        self.tick_button = menu_button(
            "Tick",
            "Tick many algorithms at once",
            {
                "All": lambda: self._keep(self._names()),
                "Only those found": lambda: self._keep(self._names(found=True)),
                "Only those of the selected source": lambda: self._keep(of_selected_source()),
                "Only the selected one": lambda: self._keep([self._current]),
            },
        )
        self.kinds = ElidedLabel(role="muted")
        self.edit_button = button(
            "Edit features", "Say what kind of algorithm the selected one is", self._edit_kinds
        )
        self.setLayout(
            column(
                self.heading,
                row((self.search, 1), self.tick_button),
                (self.list, 1),
                row((self.kinds, 1), self.edit_button),
                spacing=6,
            )
        )
        self.search.textChanged.connect(self._filter)
        self.list.itemChanged.connect(self._take_ticks)
        self.list.currentRowChanged.connect(self._show_kinds)

    @property
    def _current(self) -> str:
        return self.list.currentItem().text() if self.list.currentItem() else ""

    def show_knowledge(self, snapshot: Snapshot) -> None:
        used = set(snapshot.knowledge.table.algorithms)
        self.list.blockSignals(True)
        if self._names() != list(snapshot.algorithms):
            self.list.clear()
            self.list.addItems(snapshot.algorithms)
            self.list.setCurrentRow(0)
        for item in self._items():
            item.setCheckState(CHECKED if item.text() in used else UNCHECKED)
        self.list.blockSignals(False)
        self.heading.setText(f"Algorithms: {len(used):,} of {len(snapshot.algorithms):,} used")
        self._filter()
        self._show_kinds()

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(place) for place in range(self.list.count())]

    def _names(self, found: bool = False) -> list[str]:
        return [item.text() for item in self._items() if not (found and item.isHidden())]

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        for item in self._items():
            item.setHidden(wanted not in item.text().casefold())

    def _take_ticks(self) -> None:
        self._keep([item.text() for item in self._items() if item.checkState() == CHECKED])

    def _keep(self, algorithms: Collection[str]) -> None:
        left_out = set(self._names()) - set(algorithms)
        if len(left_out) == self.list.count():
            self._model.studio.notify("At least one algorithm must stay ticked.")
            self._model.reload()
        else:
            self._model.save(lambda workspace: setattr(Library(workspace), "left_out", left_out))

    def _kinds_of(self, algorithm: str) -> frozenset[str]:
        snapshot = self._model.snapshot
        return snapshot.knowledge.kinds.get(algorithm, frozenset()) if snapshot else frozenset()

    def _show_kinds(self) -> None:
        self.kinds.setText(", ".join(sorted(self._kinds_of(self._current))) or "No features yet")

    def _edit_kinds(self) -> None:
        if not (algorithm := self._current):
            return
        has = self._kinds_of(algorithm)
        own = sorted({kind for name in self._names() for kind in self._kinds_of(name)} - {*KINDS})
        boxes = {
            kind: check_box(kind.replace("&", "&&"), KINDS.get(kind, "Your own"), kind in has)
            for kind in (*KINDS, *own)
        }
        more = text_field("Others, with commas between them", "New features of algorithms")
        body = holder(column(*boxes.values(), more))
        if dialogs.ask_form(self, f"What kind of algorithm is {algorithm}?", body, "Save"):
            kinds = [kind for kind, box in boxes.items() if box.isChecked()]
            kinds += more.text().replace(";", ",").split(",")
            self._model.save(lambda workspace: save_kinds(workspace, algorithm, kinds))
