"""Starting, resuming and keeping experiments on whether a bias helps."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.editing import Editor
from gui.panels.experiments.machines import Machines
from gui.panels.experiments.plan_form import SELECTED, PlanForm
from gui.panels.experiments.report_view import Digest, ReportView
from gui.panels.instances.listing import InstanceList
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, menu_button
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, row, stack
from gui.workers import Channel
from solver.experiments.catalogue import delete_experiment, experiment_names, load_report, register
from solver.experiments.plan import Plan
from solver.experiments.report import REPORT_FILES, export_report
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

NEW = "A new experiment"


class BiasTest(QWidget):
    def __init__(self, studio: Studio, instances: InstanceList) -> None:
        super().__init__()
        self._studio, self._instances = studio, instances
        self.worker = studio.worker(self)
        self._lister, self._reader = studio.worker(self), studio.worker(self)
        self._editor = Editor(studio, self)
        self._running: str | None = None
        self.start_button = button("Start", "Run this experiment", self._start, "primary")
        self.form = PlanForm(self.start_button)
        self.view = ReportView(studio)
        self.machines = Machines()
        self.experiment = Dropdown({NEW: None}, "Set up an experiment, or look at a stored one", 26)
        self.new_button = button("New", "Set up another", partial(self.experiment.select, None))
        self.resume_button = button("Resume", "Do what is left of it", self._resume, "primary")
        self.delete_button = button("Delete…", "Remove it and its results", self._delete)
        exports: dict[str, Callable[[], object]] = {
            "The speedups as shown…": partial(self.view.table.ask_export, "speedups"),
            "All numbers, to a folder…": self._export,
        }
        self.export_button = menu_button("Export tables", "Save the results as CSV", exports)
        self._pages = stack(self.form, self.view)
        left, right = (
            (self.new_button, self.resume_button),
            (self.export_button, self.delete_button),
        )
        self._buttons = left + right
        top = row(self.experiment, *left, STRETCH, *right)
        self.strip = JobStrip(self.worker)
        self.setLayout(column(top, self.strip, (self._pages, 1), self.machines, margin=6))
        self.experiment.currentIndexChanged.connect(self._load)
        self.worker.busy_changed.connect(self._load)
        studio.workspace_changed.connect(self._list)
        self._enable()

    def showEvent(self, _event: object) -> None:
        self._list()

    def _list(self) -> None:
        if self.isVisible():
            self._lister.start(lambda _: experiment_names(self._studio.workspace()), self._offer)

    def _offer(self, names: list[str]) -> None:
        before = self.experiment.value
        self.experiment.set_options({NEW: None} | {f"{name} ": name for name in reversed(names)})
        if self.experiment.value != before:
            self._load()

    def _load(self) -> None:
        self._enable()
        if name := self.experiment.value:
            self._reader.start(
                lambda _: Digest.of(load_report(self._studio.workspace(), name)), self._show
            )

    def _show(self, digest: Digest) -> None:
        if digest.report.name == self.experiment.value:
            self.view.show_digest(digest)
            self._enable()

    def _enable(self) -> None:
        name, report, busy = self.experiment.value, self.view.report, self.worker.busy
        self._pages.setCurrentWidget(self.view if name else self.form)
        for widget in self._buttons:
            widget.setVisible(bool(name))
        unfinished = bool(report and report.name == name and not report.finished)
        self.resume_button.setVisible(unfinished and not busy)
        self.delete_button.setEnabled(not (busy and name == self._running))
        self.start_button.setEnabled(not busy)
        self.machines.setVisible(not busy and (not name or unfinished))

    def _start(self) -> None:
        name = self.form.name.text()
        if self.form.source.value == SELECTED:
            selected = self._instances.selected
            self._instances.library.when_current(
                lambda: self._run(self.form.planner(selected()), name)
            )
        else:
            self._studio.attempt(lambda: self._run(self.form.planner([]), name))

    def _resume(self) -> None:
        if report := self.view.report:
            self._run(lambda _: report.plan, report.name)

    def _run(self, planner: Callable[[Workspace], Plan], name: str) -> None:
        job = partial(self._carry_out, planner, name, self.machines.options())
        self.worker.start(job, self._announce, each=self._receive, message="Preparing")

    def _carry_out(
        self,
        planner: Callable[[Workspace], Plan],
        name: str,
        where: dict[str, Any],
        channel: Channel,
    ) -> str:
        from solver.experiments.experiment import run_experiment

        workspace = self._studio.workspace()
        plan = planner(workspace)
        name = register(workspace, plan, name)
        channel.send((name, experiment_names(workspace)))
        # Otherwise every worker would compile the same kernels, with no sign of it.
        run_experiment(
            workspace, plan, channel, lambda part: channel.send(Digest.of(part)), name=name, **where
        )
        return name

    def _receive(self, news: Digest | tuple[str, list[str]]) -> None:
        if isinstance(news, Digest):
            self._show(news)
        else:
            self._running, names = news
            self._offer(names)
            self.experiment.select(self._running)

    def _announce(self, name: str) -> None:
        if not self.isVisible():
            show = ("Show it", partial(self._studio.open, "experiments"))
            self._studio.notify(f"The experiment “{name}” has finished.", show)

    def _export(self) -> None:
        report = self.view.report
        folder = dialogs.open_folder(self, "Export the results into")
        if not (report and folder):
            return
        if any((folder / name).exists() for name in REPORT_FILES):
            question = f"{folder.name} already holds the tables of an experiment. Replace them?"
            if not dialogs.confirm(self, question, "Replace"):
                return
        saved = f"Saved speedups.csv, splits.csv and instances.csv in {folder.name}"
        self._studio.attempt(partial(export_report, report, folder), saved)

    def _delete(self) -> None:
        name = self.experiment.value

        def delete(workspace: Workspace, _progress: Progress) -> str:
            delete_experiment(workspace, name)
            return f"Deleted “{name}”."

        if dialogs.confirm(self, f"Delete “{name}” and its results for good?", "Delete"):
            self.experiment.select(None)
            self._editor.run(delete)
