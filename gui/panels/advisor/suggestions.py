"""Suggested features, each of which the user accepts, names or rejects."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import numpy as np

from fca.advisor.features import FeatureTable
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.library import Library
from fca.advisor.studies import Study
from fca.advisor.suggesting import suggestions
from fca.advisor.suggesting.candidates import Candidates, read_candidates
from fca.advisor.suggesting.instances import files_in, files_near, measure_files
from fca.advisor.suggesting.suggestions import Suggestion, Suggestions, values_by_winner
from gui import dialogs
from gui.panels.advisor.asking import ask_until_valid
from gui.panels.advisor.importer import TABLE_KINDS
from gui.panels.advisor.model import StudyModel, Tab
from gui.panels.advisor.standings import shortened
from gui.plots.plot import Plot, Series
from gui.widgets.controls import button, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, label
from solver.runtime.progress import Progress

INVITATION = "Add a table with a row a problem, or the problems' files, to give it more to try."
GAIN = "What it adds to the share of the gap that held-out advice closes, beyond those above it"
# Values that span more than this factor get a logarithmic axis.
WIDE_SPAN = 30


class SuggestionsPanel(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self._reader = self.studio.worker(self)
        # By study: the measures of files found beside its results, and all that the user added.
        self._candidates: dict[str, Candidates] = {}
        self._notes: list[str] = []
        columns = [
            Column("Suggested feature", attrgetter("feature")),
            Column("Gain", attrgetter("gain"), GAIN, "{:+.2f}".format, True, 64),
        ]
        self.table = RecordTable(columns, key=attrgetter("feature"), single=True)
        self.plot = Plot(self.studio, "Who wins where")
        self.summary, self.reason = label(role="muted", wrap=True), label(wrap=True)
        self.caution = label(role="bad", wrap=True)
        self.decisions = [
            button("Accept…", "Name it, and make it a feature", self._accept, "primary"),
            button("Reject", "Do not suggest it again in this study", self._reject),
        ]
        self.notes_button = button("", "What was left out, and why", self._show_notes, "quiet")
        self.forget_button = button("", "Suggest them again", self._forget, "quiet")
        sources = row(
            button("Add candidates…", "A table with a row a problem", self._add_table),
            button("Measure files…", "A folder of the problems' files", self._add_folder),
            STRETCH,
            self.notes_button,
            self.forget_button,
        )
        left = column(
            self.summary, (self.table, 1), self.reason, self.caution, row(*self.decisions, STRETCH)
        )
        self.again = button("Look again", "Start the search again", self.refresh)
        self.state = EmptyState(
            holder(row((left, 1), (self.plot, 1), spacing=14)), "Looking…", "", self.again
        )
        self.setLayout(
            column(sources, JobStrip(self._reader), JobStrip(self.worker), (self.state, 1))
        )
        self.table.selection_changed.connect(self._show_selected)
        self.worker.busy_changed.connect(self._show_search)
        for widget in (self.notes_button, self.forget_button, self.again):
            widget.hide()

    def forget_study(self) -> None:
        self._reader.cancel()

    def show_study(self, study: Study) -> None:
        self.fill(partial(self._search, study), self._show, "Looking for features")
        self._show_search(True)

    def _search(self, study: Study, progress: Progress) -> tuple[Suggestions, int]:
        rejected = suggestions.rejections(Library(self.studio.workspace(), study.name))
        found = suggestions.suggest(
            study.knowledge, self._gathered(study, progress), rejected=rejected, progress=progress
        )
        return found, len(rejected)

    def _gathered(self, study: Study, progress: Progress) -> Candidates:
        if study.name not in self._candidates:
            files = files_near((part.origin for part in study.sources), study.knowledge.problems)
            self._candidates.setdefault(study.name, measure_files(files, progress))
        return self._candidates[study.name]

    def _show_search(self, busy: bool) -> None:
        self.again.setHidden(busy)
        self.state.explain("Looking…" if busy else "Stopped", "")

    def _show(self, outcome: tuple[Suggestions, int]) -> None:
        found, rejected = outcome
        self._notes = found.notes
        self.notes_button.setText(counted(len(found.notes), "note"))
        self.notes_button.setVisible(bool(found.notes))
        self.forget_button.setText(f"Forget {counted(rejected, 'rejection')}")
        self.forget_button.setVisible(bool(rejected))
        self.again.hide()
        self.summary.setText(found.summary)
        self.table.set_rows(found)
        self.table.select(found[:1])
        self._show_selected()
        if not found:
            self.state.explain("No suggestion", f"{found.summary}\n{INVITATION}")

    def _show_selected(self) -> None:
        selected = self.table.selected()
        for widget in self.decisions:
            widget.setEnabled(bool(selected))
        if selected and self.shown:
            self.reason.setText(selected[0].reason)
            self.caution.setText(selected[0].caution)
            self.caution.setVisible(bool(selected[0].caution))
            self._draw(self.shown.knowledge, selected[0])

    def _draw(self, knowledge: Knowledge, suggestion: Suggestion) -> None:
        feature, values = suggestion.table.features[0], values_by_winner(knowledge, suggestion)
        everything = np.concatenate([[], *values.values()])
        # Points are spread a little, so that equal ones do not hide each other.
        spread = np.random.default_rng(0).uniform(-0.25, 0.25, (2, len(everything)))
        across, up = spread[0] * bool(feature.levels), spread[1]
        series = [
            Series("", x + across[: len(x)], up[: len(x)] - at, at, "points")
            for at, x in enumerate(values.values())
        ]
        is_wide = everything.max(initial=0) > WIDE_SPAN * everything.min(initial=np.inf) > 0
        self.plot.name_axes(feature.label, "Winner")
        self.plot.set_logarithmic(x=bool(is_wide))
        self.plot.set_series(series)
        self.plot.name_ticks("left", [(-at, shortened(name)) for at, name in enumerate(values)])
        self.plot.name_ticks("bottom", [*enumerate(feature.levels)] or None)

    def _add_table(self) -> None:
        title = "Candidates: a row a problem, a column a possible feature"
        if self.shown and (path := dialogs.open_file(self, title, TABLE_KINDS)):
            problems = self.shown.knowledge.problems
            self._add(self.shown, lambda _: read_candidates(path, problems))

    def _add_folder(self) -> None:
        if self.shown and (
            folder := dialogs.open_folder(self, "The folder of the problems' files")
        ):
            problems = self.shown.knowledge.problems
            self._add(self.shown, lambda job: measure_files(files_in(folder, problems), job))

    def _add(self, study: Study, read: Callable[[Progress], Candidates]) -> None:
        def gather(progress: Progress) -> Candidates:
            return self._gathered(study, progress).joined(read(progress))

        def take(candidates: Candidates) -> None:
            self._candidates[study.name] = candidates
            self.refresh()

        self._reader.start(gather, take, message="Reading the candidates")

    def _accept(self) -> None:
        if not (study := self.shown):
            return
        suggestion = self.table.selected()[0]
        name = text_field("Name of the feature", "What rules will call it", suggestion.feature)
        name.selectAll()
        body = holder(column(name, fault := label(role="bad", wrap=True)))

        def named() -> FeatureTable:
            return suggestion.named(study.knowledge, name.text())

        question = f"What should “{suggestion.feature}” be called?"
        if feature := ask_until_valid(self, question, body, "Accept", named, fault):
            self.model.save(lambda library: library.add_features(feature), study=study.name)

    def _reject(self) -> None:
        suggestion = self.table.selected()[0]
        self.model.save(
            lambda library: suggestions.reject(library, suggestion), False, self.refresh
        )

    def _forget(self) -> None:
        self.model.save(suggestions.forget_rejections, False, self.refresh)

    def _show_notes(self) -> None:
        dialogs.show_text(self, "Notes on the candidates", "\n".join(self._notes))
