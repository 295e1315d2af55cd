"""A table's row and column names: drag to reorder, double-click to rename, or right-click."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

_STEPS = ({"Move up": -1, "Move down": 1}, {"Move left": -1, "Move right": 1})


class TableMargins(QObject):
    """Each signal begins with the axis: 0 for rows, 1 for columns."""

    renaming = Signal(int, int)
    removing = Signal(int, object)
    # Every place, in the new order.
    reordering = Signal(int, object)

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self._table = table
        for axis, header in enumerate((table.verticalHeader(), table.horizontalHeader())):
            header.setSectionsMovable(True)
            header.sectionMoved.connect(partial(self._dragged, axis, header))
            header.sectionDoubleClicked.connect(partial(self.renaming.emit, axis))
            header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            header.customContextMenuRequested.connect(partial(self._offer, axis, header))

    def selected(self, axis: int) -> list[int]:
        selection = self._table.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        ends = ((s.left(), s.right()) if axis else (s.top(), s.bottom()) for s in spans)
        return sorted({place for first, last in ends for place in range(first, last + 1)})

    def _dragged(self, axis: int, header: QHeaderView, _section: int, old: int, new: int) -> None:
        # The data moves, and the header goes on showing it as it is.
        with QSignalBlocker(header):
            header.moveSection(new, old)
        self._move(axis, header, old, new)

    def _move(self, axis: int, header: QHeaderView, old: int, new: int) -> None:
        places = list(range(header.count()))
        places.insert(max(0, new), places.pop(old))
        self.reordering.emit(axis, places)
        self._table.clearSelection()

    def _offer(self, axis: int, header: QHeaderView, where: QPoint) -> None:
        if (place := header.logicalIndexAt(where)) < 0:
            return
        menu = QMenu(self._table)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Rename…", lambda: self.renaming.emit(axis, place))
        for wording, step in _STEPS[axis].items():
            menu.addAction(wording, partial(self._move, axis, header, place, place + step))
        menu.addAction("Remove", lambda: self.removing.emit(axis, [place]))
        menu.popup(header.mapToGlobal(where))
