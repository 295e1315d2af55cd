"""Above the diagram: which columns it shows, and the trail of zooms that led to it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from fca.context.columns import Columns
from fca.diagram import navigation
from gui.panels.lattice.workbench import Workbench
from gui.widgets.controls import Dropdown, button
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.text import label

_CRUMBS = 4
_TRAIL_PIXELS = 390
_MOST_LISTED = 500


class Navigator(QWidget):
    def __init__(self, bench: Workbench, *tools: QWidget) -> None:
        super().__init__()
        self._bench = bench
        self._followed: tuple[object, ...] = ()
        self._steps: list[int] = []
        several = " The View tab chooses several."
        self.outer = Dropdown({}, f"The column that is drawn.{several}")
        self.inner = Dropdown({}, f"The column that is drawn inside each node.{several}")
        self.crumbs = [
            button("", "Go back to these objects", partial(self._go_back, place), "quiet")
            for place in range(_CRUMBS)
        ]
        self._trail = holder(row(*self.crumbs, STRETCH, spacing=0))
        choices = label("Show", "muted"), (self.outer, 1), label("Nest", "muted"), (self.inner, 1)
        self.setLayout(column(row(*choices, *tools, spacing=6), self._trail, spacing=2))
        self._trail.hide()
        self.outer.currentIndexChanged.connect(self._choose_outer)
        self.inner.currentIndexChanged.connect(self._choose_inner)
        bench.changed.connect(self._follow)

    def _choose_outer(self) -> None:
        """Choosing the nested column swaps the two."""
        outer, inner = self.outer.value, self._bench.document.view.inner
        self._show(outer, self._outer() if outer == inner else inner - outer)

    def _choose_inner(self) -> None:
        view, inner = self._bench.document.view, self.inner.value
        outer = self._outer() if view.hidden else self._all()
        self._show(outer, inner)

    def _show(self, outer: frozenset[str], inner: frozenset[str]) -> None:
        self._bench.look(self._bench.document.showing_attributes(outer, inner))

    def _all(self) -> frozenset[str]:
        return frozenset(self._bench.context.attributes)

    def _outer(self) -> frozenset[str]:
        view = self._bench.document.view
        return self._all() - view.hidden - view.inner

    def _go_back(self, place: int) -> None:
        self._bench.look(navigation.stepped_back(self._bench.document, self._steps[place]))

    def _follow(self) -> None:
        document = self._bench.document
        if (followed := (document.context, document.view)) == self._followed:
            return
        self._followed, columns = followed, document.columns
        _offer(self.outer, {"all columns": self._all()}, columns, outer := self._outer())
        others = {name: names for name, names in columns.items() if set(names) != outer}
        _offer(self.inner, {"nothing": frozenset()}, others, document.view.inner)
        words = navigation.trail_words(document)
        self._steps = [0, *range(1, len(words))[1 - _CRUMBS :]]
        self._trail.setVisible(bool(document.trail or document.view.zoom or document.view.without))
        for place, crumb in enumerate(self.crumbs):
            crumb.setVisible(place < len(self._steps))
        for crumb, step in zip(self.crumbs, self._steps, strict=False):
            _name(crumb, *words[step], not step, _TRAIL_PIXELS // max(1, len(self._steps) - 1))
            crumb.setEnabled(step < len(words) - 1)


def _offer(
    box: Dropdown, first: dict[str, frozenset[str]], columns: Columns, shown: frozenset[str]
) -> None:
    listed = list(columns.items())[:_MOST_LISTED]
    options = first | {name: frozenset(names) for name, names in listed if name not in first}
    if shown not in options.values():
        names = [name for name, attributes in columns.items() if not shown.isdisjoint(attributes)]
        options[f"{', '.join(names[:4])}{'…' * (len(names) > 4)} " if names else "nothing"] = shown
    box.set_options(options)
    box.select_silently(shown)


def _name(crumb: QPushButton, words: str, objects: int, is_first: bool, room: int) -> None:
    short = crumb.fontMetrics().elidedText(words, Qt.TextElideMode.ElideMiddle, room)
    crumb.setText(f"{'' if is_first else '› '}{short} ({objects:,})".replace("&", "&&"))
