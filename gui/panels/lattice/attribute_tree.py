"""The columns and their attributes, with ticks for those shown and those nested."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from fca.context.columns import Columns
from gui.panels.lattice.workbench import Workbench
from gui.widgets.text import tip

SHOWN, NESTED = 0, 1
_STATES = Qt.CheckState.Unchecked, Qt.CheckState.PartiallyChecked, Qt.CheckState.Checked


class AttributeTree(QTreeWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._columns: Columns = {}
        self._followed: tuple[object, ...] = ()
        self._names: list[tuple[QTreeWidgetItem, frozenset[str]]] = []
        self._narrowing = ""
        self.setHeaderLabels(["Show", "Nest"])
        self.setUniformRowHeights(True)
        self.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        self.setToolTip(tip("Tick what the diagram shows, and what it nests inside the rest"))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(SHOWN, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(NESTED, 56)
        self.itemChanged.connect(self._toggle)
        bench.changed.connect(self._follow)

    def narrow(self, text: str) -> None:
        self._narrowing = text = text.strip().casefold()
        for item, names in self._names:
            item.setHidden(not any(text in name.casefold() for name in names))
            item.setExpanded(bool(text))

    def show_listed(self, shown: bool) -> None:
        names = self._bench.context.attributes
        self._set(frozenset(n for n in names if self._narrowing in n.casefold()), SHOWN, shown)

    def _toggle(self, item: QTreeWidgetItem, place: int) -> None:
        names = next(names for other, names in self._names if other is item)
        self._set(names, place, item.checkState(place) == Qt.CheckState.Checked)

    def _set(self, names: frozenset[str], place: int, ticked: bool) -> None:
        view = self._bench.document.view
        if place == NESTED and ticked:
            self._bench.set_view(hidden=view.hidden - names, inner=view.inner | names)
        elif place == NESTED:
            self._bench.set_view(inner=view.inner - names)
        elif ticked:
            self._bench.set_view(hidden=view.hidden - names)
        else:
            self._bench.set_view(hidden=view.hidden | names, inner=view.inner - names)

    def _follow(self) -> None:
        document = self._bench.document
        view = document.view
        if (followed := (document.context, view.hidden, view.inner)) == self._followed:
            return
        self._followed = followed
        with QSignalBlocker(self):
            if list((columns := document.columns).items()) != list(self._columns.items()):
                self._list(columns)
            for item, names in self._names:
                for place, ticked in ((SHOWN, names - view.hidden), (NESTED, names & view.inner)):
                    item.setCheckState(place, _STATES[bool(ticked) + (ticked == names)])

    def _list(self, columns: Columns) -> None:
        self._columns, self._names = columns, []
        self.clear()
        for heading, names in columns.items():
            top = QTreeWidgetItem(self, [heading])
            self._names.append((top, frozenset(names)))
            if names != (heading,):
                self._names += [(QTreeWidgetItem(top, [n]), frozenset([n])) for n in names]
        self.setRootIsDecorated(len(self._names) > len(columns))
        self.narrow(self._narrowing)
