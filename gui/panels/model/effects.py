"""Which variables matter, what each does to the value, and the heaviest interactions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from gui.panels.model.frame import Frame
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.layout import column
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, tip
from solver.problems.space import value_words

MOST_BARS = 30
SHARE_HELP = "Its share of the variance of the value, over solutions drawn evenly"
WEIGHT_HELP = "What the term adds to the value. In a product, a bit counts as +1 or −1."
IMPORTANCE_COLUMNS = (
    Column("Variable", lambda row: row[1]),
    Column("Importance", lambda row: row[2], SHARE_HELP, "{:.1%}".format, True, 90),
    Column("Effect", lambda row: row[3].words(row[0]), "Unsure if it rests on a few calls"),
)
TERM_COLUMNS = (
    Column("Variables", lambda term: term.words),
    Column("Weight", lambda term: term.weight, WEIGHT_HELP, "{:.4g}".format, True, 70),
    Column("Share", lambda term: term.share, SHARE_HELP, "{:.1%}".format, True, 60),
)


class ImportancePlot(Plot):
    picked = Signal(int)

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Importance", "", "Share of variance")
        self.title.setToolTip(tip(SHARE_HELP))
        self._frame: Frame | None = None
        self.order = np.zeros(0, np.int64)
        self.view.scene().sigMouseClicked.connect(self._pick)

    def show_frame(self, frame: Frame) -> None:
        self._frame, names = frame, frame.problem.space.names
        shares = frame.inspection.effects.importance[: len(names)]
        self.order = np.argsort(-shares.round(9), kind="stable")[: MOST_BARS * shares.any()]
        self.set_series([Series("", np.arange(len(self.order)), shares[self.order], 0, "bars")])
        self.name_ticks("bottom", enumerate(names[one] for one in self.order.tolist()))
        some = f"The first {MOST_BARS} of {len(names):,} variables"
        # The axis has no room for every name.
        first = "First " + ", ".join(names[one] for one in self.order[:3].tolist())
        words = some if len(names) > MOST_BARS else first
        self.name_axes(words if shares.any() else "No effect beats chance", "Share")

    def rows(self) -> Iterator[list[object]]:
        yield ["variable", "share"]
        if frame := self._frame:
            shares = frame.inspection.effects.importance.tolist()
            yield from map(list, zip(frame.problem.space.names, shares, strict=False))

    def _pick(self, click: Any) -> None:
        bar = round(self.item.vb.mapSceneToView(click.scenePos()).x())
        if 0 <= bar < len(self.order):
            self.picked.emit(int(self.order[bar]))


class EffectView(QWidget):
    """Every variable's importance, above the effect of the marked one or else of the first."""

    picked = Signal(int)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._frame: Frame | None = None
        self.table = RecordTable(IMPORTANCE_COLUMNS, key=lambda row: row[0], single=True)
        self.effect = Plot(studio, "Effect", "", "Change of the value")
        self.effect.title.setToolTip(tip("From the mean, averaged over all other variables"))
        self.setLayout(column((self.table, 1), (self.effect, 1), spacing=4))
        self.table.selection_changed.connect(self._pick)

    def show_frame(self, frame: Frame) -> None:
        if not self._frame or self._frame.inspection is not frame.inspection:
            names, effects = frame.problem.space.names, frame.inspection.effects
            shares = effects.importance
            order = np.argsort(-shares[: len(names)].round(9), kind="stable").tolist()
            with QSignalBlocker(self.table):
                self.table.set_rows((at, names[at], shares.item(at), effects) for at in order)
        self._frame = frame

    def mark(self, variable: int | None) -> None:
        if not (frame := self._frame):
            return
        effects, space = frame.inspection.effects, frame.problem.space
        with QSignalBlocker(self.table):
            self.table.select(row for row in self.table.rows if row[0] == variable)
        at = self.table.rows[0][0] if variable is None or variable >= len(space) else variable
        (values, changes), one = effects.curve(at), space[at]
        is_number = one.type in ("integer", "real")
        x = np.array(values) if is_number else np.arange(len(values))
        self.effect.title.setText(f"Effect of {one.name}")
        self.effect.set_logarithmic(x=one.log)
        self.effect.set_series([Series("", x, changes, 0, "line" if is_number else "bars")])
        self.effect.name_ticks("bottom", None if is_number else enumerate(map(value_words, values)))
        self.effect.name_axes(one.name, "Change")

    def _pick(self) -> None:
        if rows := self.table.selected():
            self.picked.emit(rows[0][0])


class TermList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._frame: Frame | None = None
        self.title = ElidedLabel(role="heading")
        self.table = RecordTable(TERM_COLUMNS)
        self.setLayout(column(self.title, self.table, spacing=6))

    def show_frame(self, frame: Frame) -> None:
        self._frame = frame

    def mark(self, variable: int | None) -> None:
        """List only that variable's terms."""
        if frame := self._frame:
            name = "" if variable is None else f" with {frame.problem.variable_names[variable]}"
            self.title.setText(f"Heaviest interactions{name}")
            terms = frame.inspection.effects.terms
            self.table.set_rows(one for one in terms if variable in (None, *one.variables))
