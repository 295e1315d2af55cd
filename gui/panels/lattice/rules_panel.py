"""The table of implications and association rules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext
from fca.diagram.document import Document
from fca.diagram.options import View
from fca.diagram.part import shown_context
from fca.implications.rules import Rule
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, check_box, text_field, whole_number
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, as_sentence, counted
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress

if TYPE_CHECKING:
    from fca.implications.packed import Rules

_MOST_ROWS = 100_000
_MOST_CELLS_AT_FIRST = 2_000_000
_KINDS = {
    "Implications": (True, False),
    "Association rules": (False, True),
    "Both kinds": (True, True),
}


_SUPPORT = "Support: the objects that have premise and conclusion"
_CONFIDENCE = "Confidence: the share of the objects with the premise that have the conclusion"


class RulesPanel(QWidget):
    """Works only while it is shown, and covers the objects and the iceberg that the view does."""

    # The context and the rule; the rule is None once nothing is selected.
    rule_selected = Signal(object, object)

    def __init__(self, studio: Studio, bench: Workbench) -> None:
        super().__init__()
        self._studio, self._bench = studio, bench
        self._worker, self._exporter = studio.worker(self), studio.worker(self)
        self._found: Rules | None = None
        self._asked: tuple[object, ...] = ()
        self.kind = Dropdown(
            _KINDS,
            "Implications (the canonical basis) hold for every object. Association rules "
            "(Luxenburger's) hold for most.",
        )
        least = "The least confidence of an association rule"
        self.confidence = whole_number(80, 0, 100, least, "≥ {}%")
        fewest = "Hide rules that fewer objects support"
        self.support = whole_number(0, 0, 1_000_000, fewest, "≥ {} objects")
        self.premise = text_field("If…", "Parts of names in the premise, with commas between")
        self.conclusion = text_field("Then…", "Parts of names in the conclusion")
        self.only_shown = check_box("Shown columns", "Leave out the columns that are not drawn")
        self.table = RecordTable(self._columns(), key=int, single=True)
        self.table.setWordWrap(True)
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self.state = EmptyState(self.table, "", "")
        self.summary = ElidedLabel(role="muted")
        self._export = button(
            "Save as CSV…", "Save every rule that passes the filters", self._save, "quiet"
        )
        self._export.setEnabled(False)
        self.setLayout(
            column(
                row((self.kind, 1), self.confidence, self.support, spacing=6),
                row((self.premise, 1), (self.conclusion, 1), self.only_shown, spacing=6),
                (self.state, 1),
                JobStrip(self._worker),
                row((self.summary, 1), self._export),
                spacing=6,
            )
        )
        for signal in (bench.changed, self.kind.currentIndexChanged, self.confidence.valueChanged):
            signal.connect(self._refresh)
        self.only_shown.toggled.connect(self._refresh)
        for field in (self.premise, self.conclusion):
            field.setClearButtonEnabled(True)
            field.textChanged.connect(self._fill)
        self.support.valueChanged.connect(self._fill)
        self.table.selection_changed.connect(self._announce)

    @property
    def rules(self) -> "Rules":
        """What the table's rows are indices of."""
        assert self._found is not None
        return self._found

    def start_over(self, context: Context) -> None:
        """For a new document. A very large table has too many rules over all its columns."""
        for field in (self.premise, self.conclusion):
            field.clear()
        with QSignalBlocker(self.only_shown):
            self.only_shown.setChecked(context.incidence.size > _MOST_CELLS_AT_FIRST)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _columns(self) -> list[Column]:
        """A side's value is its row, so that names are looked up only for the rows in sight."""
        return [
            Column(
                "If",
                int,
                "The premise; sorts by its length",
                lambda row: ", ".join(self.rules[row].premise) or "(always)",
                order=lambda row: (self.rules.premise_sizes[row], row),
            ),
            Column(
                "Then",
                int,
                "The conclusion; sorts by its length",
                lambda row: _conclusion_words(self.rules[row]),
                order=lambda row: (self.rules.conclusion_sizes[row], row),
            ),
            Column("Objects", self._support, _SUPPORT, numeric=True, width=66),
            Column("Holds", self._confidence, _CONFIDENCE, _percent, numeric=True, width=56),
        ]

    def _support(self, row: int) -> int:
        return int(self.rules.supports[row])

    def _confidence(self, row: int) -> float:
        return float(self.rules.confidences[row])

    def _refresh(self) -> None:
        document, kinds = self._bench.document, self.kind.value
        view, confidence = document.view, self.confidence.value() / 100
        self.confidence.setEnabled(kinds[1])
        self.only_shown.setEnabled(bool(view.hidden))
        hidden = view.hidden if self.only_shown.isChecked() else frozenset()
        view = View(
            min_support=view.min_support, hidden=hidden, zoom=view.zoom, without=view.without
        )
        asked = (document.context, document.table, view, kinds, confidence)
        if asked == self._asked or not self.isVisible():
            return
        self._asked = asked
        job = partial(_find_rules, replace(document, view=view), kinds, confidence)
        self._worker.start(job, self._take, failed=self._fail, message="Finding the rules")

    def _take(self, rules: "Rules") -> None:
        self._replace(rules)
        self._fill()

    def _replace(self, rules: "Rules | None") -> None:
        self.table.set_rows([])
        self._found = rules
        self._export.setEnabled(rules is not None)

    def _fail(self, error: BaseException) -> None:
        self._replace(None)
        self._asked = ()
        advice = "“Shown columns”, or “Least objects” on the View tab, leaves fewer."
        self.state.explain("The rules could not be listed", f"{as_sentence(str(error))} {advice}")
        self.summary.setText("")
        if not isinstance(error, InputError):
            self._studio.show_error(error)

    def _passing(self) -> np.ndarray:
        kept = self.rules.mentioning(self.premise.text(), self.conclusion.text())
        return np.flatnonzero(kept & (self.rules.supports >= self.support.value()))

    def _fill(self) -> None:
        if self._found is None:
            return
        rows, total = self._passing(), len(self.rules)
        self.table.set_rows(rows[:_MOST_ROWS].tolist())
        shown = len(self.table.rows)
        self.summary.setText((f"{shown:,} of " if shown < total else "") + counted(total, "rule"))
        if shown:
            self.state.set_empty(False)
        elif total:
            self.state.explain(
                "No rule passes the filters", "Clear the text, or ask for fewer objects."
            )
        else:
            advice = "Choose the other kind of rule, or lower the confidence."
            self.state.explain("No rule of this kind holds", advice)

    def _announce(self) -> None:
        rows = self.table.selected()
        if self._found is not None:
            self.rule_selected.emit(self.rules.context, self.rules[rows[0]] if rows else None)

    def _save(self) -> None:
        name, rows = f"{self._bench.title} rules", _csv_rows(self.rules.take(self._passing()))
        self._studio.export_table(self, "Save the rules", name, rows, self._exporter)


def _csv_rows(rules: "Rules") -> Iterator[tuple[object, ...]]:
    yield "premise", "conclusion", "support", "confidence"
    for rule in rules:
        yield "; ".join(rule.premise), "; ".join(rule.conclusion), rule.support, rule.confidence


def _percent(share: float) -> str:
    """Rounded down, so that only an implication reads 100%."""
    return f"{int(share * 100 + 1e-9)}%"


def _conclusion_words(rule: Rule) -> str:
    return ", ".join(rule.conclusion) if rule.support else "(no object has these)"


def _find_rules(
    document: Document, kinds: tuple[bool, bool], confidence: float, progress: Progress
) -> "Rules":
    from fca.implications.association import luxenburger_rules
    from fca.implications.background import ScaleBackground
    from fca.implications.packed import Rules
    from fca.lattice.lattice import build_lattice

    context = shown_context(document.context, document.view)
    support = min(document.view.min_support, len(context.objects))
    # A cross table has no scales.
    scales = ScaleBackground(document.table or ManyValuedContext((), ()), context)
    found = []
    try:
        if kinds[0]:
            found.append(scales.basis(min_support=support, progress=progress))
        if kinds[1]:
            lattice = build_lattice(context, support, progress=progress)
            found.append(scales.shortened(luxenburger_rules(lattice, confidence)))
    except Cancelled:
        cause = "you stopped the search; it starts again when you next open this tab"
        raise InputError(cause) from None
    arrays = ("premises", "closures", "supports", "confidences")
    premises, closures, supports, confidences = (
        np.concatenate([getattr(part, name) for part in found]) for name in arrays
    )
    return Rules(context, premises, closures, supports, confidences).without_constants()
