"""The results tab: sources and algorithms on the left; a map, a table or curves on the right."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from fca.advisor import curves
from fca.advisor.knowledge import Knowledge, built_in_table
from fca.advisor.optimisers.benchmark import BUDGET
from fca.advisor.performance.measures import Calls
from fca.advisor.performance.runs import RELATIVE
from fca.advisor.performance.vocabulary import compact
from fca.advisor.studies import Study
from gui import dialogs
from gui.panels.advisor.algorithms import AlgorithmsPanel
from gui.panels.advisor.layers import Grids, Layer, grids_of
from gui.panels.advisor.model import StudyModel, Tab
from gui.panels.advisor.performance_map import PerformanceMap
from gui.panels.advisor.scoring import ask_for_scoring
from gui.panels.advisor.sources import SourcesPanel
from gui.plots.plot import Plot, Series
from gui.widgets.controls import Dropdown, button, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, card, column, row, stack
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label
from solver.runtime.errors import InputError
from solver.tables.saving import save_csv

MAP, TABLE, ECDF, SCALING = "Heat map", "Table", "Distribution (ECDF)", "Scaling"


class ResultsTab(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self.grids: Grids | None = None
        self._saver = self.studio.worker(self)
        self.sources = SourcesPanel(model)
        self.algorithms = AlgorithmsPanel(model, self._algorithms_of_source)
        views = {each: each for each in (MAP, TABLE, ECDF, SCALING)}
        self.view = Dropdown(views, "What is shown", letters=15)
        self.dimension = Dropdown({"All dimensions": None}, "The number of variables")
        self.feature = Dropdown({}, "The feature along the horizontal axis", letters=14)
        self.map, self.table = PerformanceMap(self.studio), RecordTable([])
        self.plot = Plot(self.studio, "")
        self.views = stack(self.map, self.table, self.plot)
        self.remark = label(role="muted", wrap=True)
        self.state = EmptyState(self.views, "Reading the results…", "")
        self.scoring_button = button(
            "Scoring…", "Edit the targets, the penalty and the classes of outcomes", self._rescore
        )
        self.save_button = menu_button(
            "Save as CSV",
            "Save the results of the ticked algorithms",
            {f"{what}…": partial(self._save, what) for what in ("Results", "Scores")},
        )
        choices = self.view, self.dimension, self.feature
        tools = row(*choices, STRETCH, self.scoring_button, self.save_button)
        left = card(column((self.sources, 2), (self.algorithms, 3), spacing=14))
        left.setFixedWidth(290)
        self.setLayout(row(left, (card(column(tools, (self.state, 1), self.remark)), 1)))
        for choice in choices:
            choice.currentIndexChanged.connect(self._draw)

    def forget_study(self) -> None:
        self.feature.set_options({})

    def show_study(self, study: Study) -> None:
        self.sources.show_study(study)
        self.algorithms.show_study(study)
        sizes = {f"{size}-D": size for size in study.knowledge.dimensions}
        self.dimension.set_options({"All dimensions": None} | sizes)
        self.scoring_button.setVisible(study.knowledge.table.holds_erts)
        self._draw()

    def _algorithms_of_source(self) -> tuple[str, ...]:
        return self.sources.selected.algorithms if self.sources.selected else ()

    def _draw(self) -> None:
        if not self.model.study:
            return
        whole, view = self.model.study.knowledge, self.view.value
        self.dimension.setVisible(len(whole.dimensions) > 1 and view != SCALING)
        self.feature.setVisible(view == SCALING)
        self.remark.hide()
        chosen = partial(whole.select, None, self.dimension.value and [self.dimension.value])
        if view == SCALING:
            name = self.feature.value
            self.fill(lambda _: _scaling(whole, name), self._show_scaling)
        elif view == ECDF:
            self.fill(lambda _: curves.ecdfs(chosen()), self._show_ecdfs)
        else:
            self.fill(lambda _: _tabulate(chosen()), self._show_grids)

    def _show_grids(self, outcome: tuple[Grids, str]) -> None:
        self.grids, remarks = outcome
        if self.view.value == MAP:
            self.map.show_grids(self.grids)
        else:
            self.table.set_columns(_columns(self.grids))
            self.table.set_rows(_runs(self.grids))
        self.views.setCurrentWidget(self.map if self.view.value == MAP else self.table)
        self._remark(remarks)

    def _show_ecdfs(self, found: curves.Curves) -> None:
        self._show_curves(found, "Higher and further left is better", "steps")

    def _show_scaling(self, outcome: tuple[list[str], curves.Curves]) -> None:
        self.feature.set_options({name.replace("_", " "): name for name in outcome[0]})
        self._show_curves(outcome[1], "A line ends where most cases fail", "marked")

    def _show_curves(
        self, found: curves.Curves, title: str, style: Literal["steps", "marked"]
    ) -> None:
        self.plot.title.setText(title)
        self.plot.name_axes(found.x, found.y)
        self.plot.set_logarithmic(*found.logarithmic)
        self.plot.set_series([Series(*curve, at, style) for at, curve in enumerate(found.curves)])
        self.plot.item.enableAutoRange()
        self.views.setCurrentWidget(self.plot)
        some = self.model.study and len(found.curves) < len(self.model.study.knowledge.algorithms)
        self._remark(
            "These algorithms best make up for each other; tick fewer to see others." * bool(some)
        )

    def _remark(self, text: str) -> None:
        self.remark.setText(text)
        self.remark.setVisible(bool(text))

    def _rescore(self) -> None:
        knowledge = self.model.study and self.model.study.knowledge
        if knowledge and (new := ask_for_scoring(self, knowledge.scoring)):
            self.model.save(lambda library: setattr(library, "scoring", new))

    def _save(self, what: str) -> None:
        if not (study := self.model.study):
            return
        origins = [Path(part.origin) for part in study.sources if part.origin]
        kinds, inputs = {".csv": "CSV table"}, [*self.studio.inputs, *origins]
        if path := dialogs.save_file(self, f"Save the {what.lower()}", what.lower(), kinds, inputs):
            measure, saved = study.knowledge.measure, f"Saved {path.name}"
            rows = measure.score_rows if what == "Scores" else measure.result_rows
            self._saver.start(lambda _: save_csv(path, rows()), lambda _: self.studio.notify(saved))


def _scaling(knowledge: Knowledge, name: str | None) -> tuple[list[str], curves.Curves]:
    cases = knowledge.cases
    if not (places := curves.scaling_features(cases)):
        raise InputError("scaling needs a numeric feature, such as the problems' size")
    features = {cases.features[at].name: at for at in places}
    return [*features], curves.scaling(knowledge, features.get(name or "", places[0]))


def _tabulate(knowledge: Knowledge) -> tuple[Grids, str]:
    if not knowledge.algorithms:
        raise InputError("there are no results yet")
    return grids_of(knowledge), " ".join(_remarks(knowledge))


def _remarks(knowledge: Knowledge) -> Iterator[str]:
    if not isinstance(knowledge.measure, Calls):
        return
    table, scores = knowledge.table, knowledge.measure.scores
    if unmeasured := ", ".join(map(compact, scores.unmeasured)):
        yield f"No result has the target {unmeasured}, so the score leaves it out."
    if undecided := np.count_nonzero(table.was_run & ~scores.was_run):
        yield f"{undecided:,} results lack a row for a target and count as not run."
    if any(str(function).endswith(RELATIVE) for function in table.functions):
        yield (
            f"Functions marked{RELATIVE} have no known optimum: their targets count from the best "
            "value imported."
        )
    built_in = set(built_in_table().algorithms)
    if knowledge.on_bbob and {name in built_in for name in table.algorithms} == {True, False}:
        yield (
            f"Built-in runs stop at {BUDGET:,} calls a variable; runs with a larger budget reach "
            "more targets."
        )


def _runs(grids: Grids) -> Iterable[tuple[int, int]]:
    """Each (algorithm, case) that was run."""
    ran = np.logical_or.reduce([~np.isnan(layer.values) for layer in grids.layers])
    cases, algorithms = np.nonzero(ran.T)
    return zip(algorithms.tolist(), cases.tolist(), strict=True)


def _columns(grids: Grids) -> list[Column]:
    def of(layer: Layer) -> Column:
        title = layer.title.removeprefix("Calls ")
        return Column(title, layer.values.item, layer.tooltip, layer.text, numeric=True, width=76)

    return [
        Column("Algorithm", lambda at: grids.algorithms[at[0]]),
        Column("Problem", lambda at: at[1], text=grids.labels.__getitem__),
        *map(of, grids.layers),
    ]
