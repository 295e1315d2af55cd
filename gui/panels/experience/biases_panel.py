"""The stored biases: where each came from, and what it says."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui.panels.experience.bias_actions import BiasActions
from gui.panels.experience.helping import Helping
from gui.panels.scheme import scheme_words
from gui.panels.series_plot import SeriesPlot
from gui.plots.heat_map import HeatMap
from gui.studio import Studio
from gui.widgets.controls import button, explained, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, row, splitter
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, free_name, label
from solver.operations.series import holdings
from solver.runtime.errors import InputError
from solver.search.algorithms import with_names
from solver.store.biases import BiasRow

COLUMNS = (
    Column("Name", lambda bias: bias.name, "Select two to compare them"),
    Column("Runs", lambda bias: bias.runs, numeric=True),
)
CHANCE = "Chance of one more split, P_k(d)"


class Picture(NamedTuple):
    title: str
    labels: list[str]
    values: np.ndarray
    levels: tuple[float, float]
    remark: str = ""


class BiasesPanel(QWidget):
    def __init__(self, studio: Studio, chosen_runs: Callable[[], Sequence[int]]) -> None:
        super().__init__()
        self._studio, self._chosen_runs = studio, chosen_runs
        self._lister, self._painter = studio.worker(self), studio.worker(self)
        self._deleted: list[BiasRow] = []
        self._wanted: int | None = None
        self.do = BiasActions(studio, self, self._new_name)
        self.table = RecordTable(COLUMNS, key=lambda bias: bias.id)
        self.heat_map = HeatMap(studio, CHANCE, "Distance d", "Split k")
        self.helping = Helping(studio)
        self.series = SeriesPlot(studio)
        # The story beside it says the same.
        self.series.learned.hide()
        self.story = explained(QPlainTextEdit(readOnly=True), "What it holds, and its history")
        sources: dict[str, Callable[[], object]] = {
            "From the runs above…": lambda: self.do.learn_from_runs(list(chosen_runs())),
            "From a folder of instances…": self.do.learn_from_folder,
            "Import from a file…": self.do.ask_import,
            "Restore a deleted one…": self._restore,
        }
        edits = {
            "Extend with the runs above": self._on_one(self._extend),
            "Extend with a folder of instances…": self._on_one(self.do.learn_from_folder),
            "Merge the selected biases…": self._merge,
            "Count its runs another way…": self._on_one(self.do.rebuild),
            "Rename…": self._on_one(self.do.rename),
            "Export to a file…": self._on_one(self.do.export),
            "Delete": lambda: self.do.delete(self.table.selected()),
        }
        use = self._on_one(partial(studio.open, "solve"))
        self.new_button = menu_button(
            "New bias", "“The runs above” are those selected, or else all that are listed", sources
        )
        self.edit_button = menu_button("Edit", "Change the selected bias", edits)
        self.use_button = button("Solve with it", "Go to the Solve page with this bias", use)
        widths = {self.table: 180, self.story: 270, self.series: 370, self.heat_map: 330}
        parts = splitter(widths, childrenCollapsible=False, handleWidth=14)
        self.state = EmptyState(
            parts,
            "No biases yet",
            "A bias is what past runs have taught about a kind of problem. "
            "Press New bias to learn one from stored runs or from a folder of instances.",
        )
        self._hint = label("Select two biases to compare them.", "muted")
        buttons = row(
            self.new_button,
            self.edit_button,
            self.use_button,
            self.helping.buttons,
            (self._hint, 1),
        )
        strips = JobStrip(self.do.loader.worker), JobStrip(self.do.editor.worker)
        self.setLayout(column(buttons, *strips, self.helping, (self.state, 1)))
        self.helping.changed.connect(self._tell)
        self.table.selection_changed.connect(self._describe)
        studio.workspace_changed.connect(self.refresh)
        self._describe()

    def show_bias(self, bias: BiasRow) -> None:
        self._wanted = bias.id
        self.refresh()

    def showEvent(self, _event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        def read(_progress: object) -> tuple[list[BiasRow], list[BiasRow]]:
            biases = self._studio.workspace().biases
            return biases.find(), biases.find(deleted=True)

        if self.isVisible():
            self._lister.start(read, self._show)

    def _show(self, found: tuple[list[BiasRow], list[BiasRow]]) -> None:
        biases, self._deleted = found
        known = {bias.id for bias in self.table.rows}
        wanted = [bias for bias in biases if bias.id == self._wanted]
        wanted = wanted or [bias for bias in biases if bias.id not in known]
        self._wanted = None
        self.table.set_rows(biases)
        if wanted or not self.table.selected():
            self.table.select((wanted or biases)[:1])
        self.state.set_empty(not biases)
        self._describe()

    def _describe(self) -> None:
        biases = self.table.selected()
        self.edit_button.setEnabled(bool(biases))
        self.use_button.setEnabled(len(biases) == 1)
        self._hint.setText("Select two biases to compare them." * (len(self.table.rows) > 1))
        self.helping.show_bias(biases[0].name if len(biases) == 1 else "")
        self._tell()
        self.series.setVisible(len(biases) == 1)
        self.heat_map.setVisible(any(bias.models for bias in biases))
        if biases:
            self.series.show_bias(biases[0].name)
            self._painter.start(partial(self._picture, biases[:2]), partial(self._paint, biases[0]))

    def _tell(self) -> None:
        stories = [_story(bias) for bias in self.table.selected()[:2]]
        others = [with_names(str(rule)) for rule in self.helping.rules[1:]]
        self.story.setPlainText("\n\n".join([*others, *stories]))

    def _picture(self, rows: list[BiasRow], _progress: object) -> Picture:
        from solver.experience.difference import compare_biases

        biases = [self._studio.workspace().biases.load(one) for one in rows]
        if len(biases) == 1:
            return Picture(CHANCE, *biases[0].splits.table(), (0, 1))
        try:
            difference = compare_biases(*biases)
        except InputError as refusal:
            return Picture(
                "No comparison", [], np.zeros((0, 0)), (0, 1), f"{refusal}.".capitalize()
            )
        title = f"log₂ P_k(d): “{rows[1].name}” minus “{rows[0].name}”"
        reach = max(float(np.abs(difference.bits).max()), 1.0)
        remark = f"They differ by {difference.typical_bits:.2f} bits in a typical split."
        return Picture(title, difference.labels, difference.bits, (-reach, reach), remark)

    def _paint(self, bias: BiasRow, picture: Picture) -> None:
        splits = [str(k) for k in range(1, len(picture.values) + 1)]
        across = "Variable split on" if bias.categories == "pair" else "Distance d"
        self.heat_map.title.setText(picture.title)
        self.heat_map.name_axes(across, "Split k")
        self.heat_map.set_values(picture.values, splits, picture.labels, picture.levels)
        if picture.remark:
            self._hint.setText(picture.remark)

    def _new_name(self, wanted: str) -> str:
        return free_name(wanted, {bias.name for bias in self.table.rows})

    def _on_one(self, act: Callable[[BiasRow], object]) -> Callable[[], None]:
        def on_selection() -> None:
            if len(biases := self.table.selected()) == 1:
                act(biases[0])
            else:
                self._studio.notify("Select one bias first.")

        return on_selection

    def _extend(self, bias: BiasRow) -> None:
        self.do.extend(bias, list(self._chosen_runs()))

    def _merge(self) -> None:
        if len(biases := self.table.selected()) > 1:
            self.do.merge(biases)
        else:
            self._studio.notify("Hold Ctrl, and select the biases to merge.")

    def _restore(self) -> None:
        if self._deleted:
            self.do.restore(self._deleted)
        else:
            self._studio.notify("The trash holds no bias.")


def _story(bias: BiasRow) -> str:
    facts = [f"From {counted(bias.runs, 'run')} on {bias.source}, “{bias.name}” holds:"]
    facts += [f"• {holding}" for holding in holdings(bias)]
    if bias.models:
        facts.append(
            f"Counts splits by: {scheme_words(bias.categories, bias.per_variable).lower()}."
        )
    events = [
        f"{datetime.fromtimestamp(when):%Y-%m-%d %H:%M}  {what}" for when, what in bias.history
    ]
    return "\n".join([*facts, "", *events])
