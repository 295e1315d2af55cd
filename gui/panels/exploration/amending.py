"""The dialogs' bodies for correcting an example, and for adding an item."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from fca.exploration.answers import Example
from gui.widgets.controls import Dropdown, text_field
from gui.widgets.layout import column
from gui.widgets.text import label

YES, NO, UNKNOWN = Qt.CheckState.Checked, Qt.CheckState.Unchecked, Qt.CheckState.PartiallyChecked
_KEY = "Click for yes (ticked), no (empty) or don't know (half ticked)."


class TickList(QListWidget):
    def __init__(self, names: Iterable[str], state: Qt.CheckState, tristate: bool = True) -> None:
        super().__init__()
        self.setSpacing(2)
        self.setUniformItemSizes(True)
        self.addItems(list(names))
        self.items_by_name = {item.text(): item for item in map(self.item, range(self.count()))}
        for item in self.items_by_name.values():
            item.setCheckState(state)
            if tristate:
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsUserTristate)

    def having(self, state: Qt.CheckState) -> tuple[str, ...]:
        return tuple(name for name, it in self.items_by_name.items() if it.checkState() == state)


class CorrectionForm(QWidget):
    def __init__(self, examples: Sequence[Example], items: Sequence[str], first: int) -> None:
        super().__init__()
        self.which = Dropdown({example.name: example for example in examples}, "Which is wrong")
        self.which.setCurrentIndex(max(0, first))
        self.ticks = TickList(items, UNKNOWN)
        self.setLayout(column(self.which, (self.ticks, 1), label(_KEY, "muted")))
        self.which.currentIndexChanged.connect(self._fill)
        self._fill()

    def example(self) -> Example:
        return Example(self.which.value.name, self.ticks.having(YES), self.ticks.having(NO))

    def _fill(self) -> None:
        example = self.which.value
        for name, item in self.ticks.items_by_name.items():
            item.setCheckState(
                YES if name in example.has else NO if name in example.lacks else UNKNOWN
            )


class NewItemForm(QWidget):
    """Nothing is assumed: every example starts at don't know."""

    def __init__(self, examples: Sequence[Example]) -> None:
        super().__init__()
        self.name = text_field("Its name", "The questions will ask about it too")
        self.ticks = TickList((example.name for example in examples), UNKNOWN)
        asking = label(f"For which does it hold? {_KEY}", "muted", wrap=True)
        self.setLayout(column(self.name, asking, (self.ticks, 1)))
