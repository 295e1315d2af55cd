"""A list of names to tick, with a search."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from gui.widgets.controls import explained, menu_button, text_field
from gui.widgets.layout import column, row

CHECKED, UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class SearchableTicks(QWidget):
    ticks_changed = Signal()

    def __init__(
        self, tooltip: str, names: Sequence[str] = (), ticked: Collection[str] = ()
    ) -> None:
        super().__init__()
        self.list = explained(QListWidget(), tooltip)
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.search = text_field("Find", "Show only those with this in their name")
        self.tick_button = menu_button(
            "Tick",
            "Tick many at once",
            {
                "All": lambda: self.tick_only(self.names()),
                "Only those found": lambda: self.tick_only(self.names(found=True)),
                "Also those found": lambda: self.tick_only([*self.ticked, *self.names(found=True)]),
                "Only the selected one": lambda: self.tick_only([self.current]),
            },
        )
        self.setLayout(column(row((self.search, 1), self.tick_button), (self.list, 1), spacing=6))
        self.show_names(names, ticked)
        self.search.textChanged.connect(self._filter)
        self.list.itemChanged.connect(self.ticks_changed)

    @property
    def current(self) -> str:
        return self.list.currentItem().text() if self.list.currentItem() else ""

    @property
    def ticked(self) -> list[str]:
        return [item.text() for item in self._items() if item.checkState() == CHECKED]

    def names(self, found: bool = False) -> list[str]:
        return [item.text() for item in self._items() if not (found and item.isHidden())]

    def show_names(self, names: Sequence[str], ticked: Collection[str]) -> None:
        """Without a signal."""
        ticked = set(ticked)
        with QSignalBlocker(self.list):
            if self.names() != list(names):
                self.list.clear()
                self.list.addItems(names)
                self.list.setCurrentRow(0)
            for item in self._items():
                item.setCheckState(CHECKED if item.text() in ticked else UNCHECKED)
        self._filter()

    def tick_only(self, names: Collection[str]) -> None:
        self.show_names(self.names(), names)
        self.ticks_changed.emit()

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(place) for place in range(self.list.count())]

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        for item in self._items():
            item.setHidden(wanted not in item.text().casefold())
