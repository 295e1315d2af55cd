"""Questions about the whole table: type or click attributes, and see what follows."""

from operator import itemgetter

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fca.diagram import navigation
from fca.lattice.query import Query, ask
from gui.panels.lattice.details import ConceptDetails
from gui.panels.lattice.workbench import Workbench
from gui.widgets.controls import button, text_field
from gui.widgets.layout import column, row, splitter
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import as_sentence, label, set_role
from solver.runtime.errors import InputError

_TYPING_PAUSE_MS = 120


class AskPanel(QWidget):
    """It covers every column, hidden or not, and the objects that have been zoomed into."""

    # The attributes that the objects share, or None for no question.
    answered = Signal(object)

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._followed: tuple[object, ...] = ()
        self.typed: Query | None = None
        self.query: Query | None = None
        self.field = text_field(
            "Attributes, as in: red and not round",
            "Join attributes with “and” or commas. A part of a name will do if it leaves no doubt.",
        )
        self.field.setClearButtonEnabled(True)
        self.zoom_button = button("Zoom to these", "Draw only these objects", self._zoom)
        self.reading = label(role="muted", wrap=True)
        self.answer = ConceptDetails()
        columns = [
            Column("Split by", itemgetter(0), "Click one to add it to the question"),
            Column("With", itemgetter(1), "The objects that have it", numeric=True),
            Column("Without", itemgetter(2), "Click for those that lack it", numeric=True),
        ]
        self.splits = RecordTable(columns, key=itemgetter(0), single=True)
        both = splitter({self.answer: 1000, self.splits: 1000}, True, childrenCollapsible=False)
        top = row((self.field, 1), self.zoom_button, spacing=6)
        self.setLayout(column(top, self.reading, (both, 1), spacing=6))
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._timer.timeout.connect(self.ask)
        self.field.textChanged.connect(lambda: self._timer.start())
        self.field.returnPressed.connect(self.ask)
        self.splits.clicked.connect(self._add_split)
        bench.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def ask(self) -> None:
        self._timer.stop()
        document = self._bench.document
        try:
            self.typed = ask(document.context, self.field.text())
        except InputError as error:
            self.typed = None
            self.zoom_button.setEnabled(False)
            self._say(as_sentence(error.cause), "bad")
            return
        everything = navigation.in_view(document)
        self.query = query = everything & self.typed
        self._say(f"{query or 'Everything'}: {query.support:,} of {everything.support:,}", "muted")
        self.zoom_button.setEnabled(0 < query.support < everything.support)
        self.answer.show_query(query)
        self.splits.select([])
        self.splits.set_rows((name, n, query.support - n) for name, n in query.splits.items())
        self.answered.emit(query.intent if str(self.typed) and query.support else None)

    def _say(self, text: str, role: str) -> None:
        self.reading.setText(text)
        set_role(self.reading, role)

    def _add_split(self, index: QModelIndex) -> None:
        names, context = (self.splits.rows[index.row()][0],), self._bench.context
        added = Query(context, lacks=names) if index.column() == 2 else Query(context, names)
        self.field.setText(str(self.typed & added if self.typed else added))
        self.ask()

    def _zoom(self) -> None:
        if typed := self.typed:
            self.field.clear()
            self._bench.look(navigation.zoomed(self._bench.document, typed.has, typed.lacks))

    def _follow(self) -> None:
        document = self._bench.document
        followed = (document.context, document.view.zoom, document.view.without)
        if self.isVisible() and followed != self._followed:
            self._followed = followed
            self.ask()
