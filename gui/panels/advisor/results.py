"""The results tab: sources and algorithms on the left, their ERT and pERT on the right."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from fca.advisor.knowledge import Knowledge, built_in_table
from fca.advisor.optimisers.benchmark import BUDGET
from fca.advisor.performance.library import Library
from fca.advisor.performance.runs import RELATIVE
from fca.advisor.performance.scores import Scores, score
from fca.advisor.performance.sheet import save_scores, save_table
from fca.advisor.performance.table import PerformanceTable, compact, ert_text, function_label
from gui import dialogs
from gui.panels.advisor.algorithms import AlgorithmsPanel
from gui.panels.advisor.model import Model, Snapshot, Tab
from gui.panels.advisor.performance_map import PerformanceMap
from gui.panels.advisor.scoring import ask_for_scoring
from gui.panels.advisor.sources import SourcesPanel
from gui.widgets.controls import Dropdown, button, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, card, column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label


@dataclass(frozen=True, eq=False)
class Shown:
    """The results in the chosen dimension; a row is an (algorithm, case) that was run."""

    table: PerformanceTable
    scores: Scores
    rows: list[tuple[int, int]]


class ResultsTab(Tab):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.shown: Shown | None = None
        self.sources = SourcesPanel(model)
        self.algorithms = AlgorithmsPanel(model, self._algorithms_of_source)
        self.view = Dropdown({"Heat map": 0, "Table": 1}, "How the results are shown")
        self.dimension = Dropdown({"All dimensions": None}, "The number of variables")
        self.dimension.setMinimumContentsLength(11)
        self.map = PerformanceMap(self.studio)
        self.table = RecordTable([])
        self.views = QStackedWidget()
        self.views.addWidget(self.map)
        self.views.addWidget(self.table)
        self.remark = label(role="muted", wrap=True)
        self.state = EmptyState(self.views, "Reading the benchmark results…", "")
        self.scoring_button = button(
            "Scoring…", "Edit the targets, the penalty and the performance classes", self._rescore
        )
        self.save_button = menu_button(
            "Save as CSV",
            "Save the results of the ticked algorithms in all dimensions",
            {"ERT…": partial(self._save, "ERT"), "pERT…": partial(self._save, "pERT")},
        )
        self._saver = self.studio.worker(self)
        tools = row(self.view, self.dimension, STRETCH, self.scoring_button, self.save_button)
        left = card(column((self.sources, 2), (self.algorithms, 3), spacing=14))
        left.setFixedWidth(290)
        self.setLayout(row(left, (card(column(tools, (self.state, 1), self.remark)), 1)))
        self.view.currentIndexChanged.connect(self.views.setCurrentIndex)
        self.dimension.currentIndexChanged.connect(self._tabulate)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        self.sources.show_knowledge(snapshot)
        self.algorithms.show_knowledge(snapshot)
        sizes = {f"{size}-D": size for size in snapshot.knowledge.table.dimensions}
        self.dimension.set_options({"All dimensions": None} | sizes)
        self._tabulate()

    def _algorithms_of_source(self) -> tuple[str, ...]:
        return self.sources.selected.algorithms if self.sources.selected else ()

    def _tabulate(self) -> None:
        if self.model.snapshot:
            knowledge, dimension = self.model.snapshot.knowledge, self.dimension.value
            self.fill(self.state, lambda _: _in_dimension(knowledge, dimension), self._show)

    def _show(self, shown: Shown) -> None:
        self.shown = shown
        self.map.show_results(shown.table, shown.scores)
        # The targets are columns, so the table is made anew.
        self.views.removeWidget(self.table)
        self.table.deleteLater()
        self.table = RecordTable(_columns(shown))
        self.table.set_rows(shown.rows)
        self.views.addWidget(self.table)
        self.views.setCurrentIndex(self.view.value)
        remarks = []
        if unmeasured := ", ".join(map(compact, shown.scores.unmeasured)):
            remarks.append(f"No result has the target {unmeasured}, so pERT leaves it out.")
        if undecided := np.count_nonzero(shown.table.was_run & ~shown.scores.was_run):
            remarks.append(f"{undecided:,} results lack a row for a target and count as not run.")
        if any(str(function).endswith(RELATIVE) for function in shown.table.functions):
            remarks.append(
                f"Functions marked{RELATIVE} have no known optimum: their targets count from the "
                "best value imported, so their ERTs are not true ones."
            )
        built_in = set(built_in_table().algorithms)
        if {name in built_in for name in shown.table.algorithms} == {True, False}:
            remarks.append(
                f"Built-in runs stop at {BUDGET:,} evaluations a variable; runs with a larger "
                "budget reach more targets."
            )
        self.remark.setText(" ".join(remarks))
        self.remark.setVisible(bool(remarks))

    def _rescore(self) -> None:
        snapshot = self.model.snapshot
        if snapshot and (scoring := ask_for_scoring(self, snapshot.knowledge.scoring)):
            self.model.save(lambda workspace: setattr(Library(workspace), "scoring", scoring))

    def _save(self, measure: str) -> None:
        snapshot = self.model.snapshot
        path = dialogs.save_file(self, f"Save {measure}", measure.lower(), {".csv": "CSV table"})
        if not snapshot or not path:
            return

        def save(_progress: object) -> None:
            if measure == "ERT":
                save_table(path, snapshot.knowledge.table)
            else:
                save_scores(path, snapshot.knowledge.scores)

        self._saver.start(save, lambda _: self.studio.notify(f"Saved {path.name}"))


def _in_dimension(knowledge: Knowledge, dimension: int | None) -> Shown:
    table = knowledge.table.select(dimensions=[dimension] if dimension else None)
    cases, algorithms = np.nonzero(table.was_run.T)
    rows = list(zip(algorithms.tolist(), cases.tolist(), strict=True))
    return Shown(table, score(table, knowledge.scoring), rows)


def _columns(shown: Shown) -> list[Column]:
    table, scores = shown.table, shown.scores
    classes, ranks, pert = scores.scoring.classes, scores.ranks + 1, scores.pert
    grades = scores.classes

    def figure(title: str, value: Any, tooltip: str, text: Any, width: int) -> Column:
        return Column(title, value, tooltip, text, numeric=True, width=width)

    def ert(target: float) -> Column:
        erts = table.ert[..., table.targets.index(target)]
        tooltip = f"ERT: the expected evaluations to come within {compact(target)} of the optimum"
        return figure(compact(target), erts.item, tooltip, ert_text, 72)

    return [
        Column("Algorithm", lambda at: table.algorithms[at[0]], width=124),
        Column(
            "Function",
            lambda at: at[1],
            text=lambda case: function_label(table.cases[case].function),
            width=70 if all(isinstance(each, int) for each in table.functions) else 210,
        ),
        figure("D", lambda at: table.cases[at[1]].dimension, "Dimension", str, 32),
        figure(
            "Rank",
            lambda at: ranks.item(at) or None,
            "Among the algorithms on this case: by targets reached, then by speed",
            str,
            46,
        ),
        figure(
            "Class",
            lambda at: None if math.isnan(pert[at]) else grades.item(at),
            "\n".join(f"{each.name} {each.meaning}" for each in classes),
            lambda grade: classes[grade].name,
            48,
        ),
        figure(
            "pERT",
            pert.item,
            "ERT at the tightest target reached over the dimension, plus the penalties",
            ert_text,
            78,
        ),
        *(ert(target) for target in scores.scoring.targets if target in table.targets),
    ]
