"""Browsing, tagging, deleting and replaying stored runs."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.editing import Editor
from gui.panels.experience.runs_table import RunsTable
from gui.panels.run_export import run_exports
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, menu_button, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, row
from gui.widgets.text import ElidedLabel, counted, label
from solver.runtime.progress import Progress
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

TYPING_PAUSE_MS = 120
VIEWS = {
    "All runs": RunFilter(),
    "Without a bias": RunFilter(biased=False),
    "With a bias": RunFilter(biased=True),
    "Reached the target": RunFilter(reached=True),
    "Did not reach it": RunFilter(reached=False),
    "Interrupted": RunFilter(status="interrupted"),
    "Trash": RunFilter(deleted=True),
}


class RunsPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._reader = studio.worker(self)
        self._editor = Editor(studio, self)
        self.table = RunsTable(studio)
        self.filter = text_field(
            "Filter by instance, family, algorithm, bias or tag", "Each word must be in the run"
        )
        self.filter.setClearButtonEnabled(True)
        self.view = Dropdown(VIEWS, "Which runs to list", letters=16)
        self.count = ElidedLabel(role="muted")
        self.solution_button = button(
            "Solution", "Open the run's solution; with two selected, see what changed", self._open
        )
        self.replay_button = button("Replay", "Repeat the run on the Solve page", self._replay)
        self.compare_button = button(
            "Compare", "Plot the selected runs, or else all that are listed", self._compare
        )
        tags = {"Add a tag…": partial(self._tag, True), "Remove a tag…": partial(self._tag, False)}
        self.tag_button = menu_button("Tag", "Label the selected runs", tags)
        self.export_button = menu_button(
            "Export",
            "Save the selected runs, or else all that are listed",
            run_exports(self, self._editor, self.chosen),
        )
        self.delete_button = button("Delete", "Move the selected runs to the trash", self._delete)
        self.restore_button = button("Restore", "Take the selected runs back", self._restore)
        self.empty_button = button("Empty the trash…", "Free their space for good", self._empty)
        self._solve_button = button(
            "Solve an instance", "Go to the Solve page", partial(studio.open, "solve"), "primary"
        )
        self.state = EmptyState(self.table, "", "", self._solve_button)
        self._lay_out()
        typing = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        typing.timeout.connect(self.refresh)
        self.filter.textChanged.connect(typing.start)
        self.view.currentIndexChanged.connect(self.refresh)
        self.table.order_changed.connect(self.refresh)
        self.table.selection_changed.connect(self._enable)
        self.table.row_activated.connect(self._open)
        studio.workspace_changed.connect(self.refresh)
        self._enable()

    def _lay_out(self) -> None:
        top = row(label("Runs", "heading"), (self.filter, 1), self.view, spacing=12)
        looking = self.solution_button, self.replay_button, self.compare_button
        trash = self.delete_button, self.restore_button, self.empty_button
        actions = row((self.count, 1), *looking, self.tag_button, self.export_button, *trash)
        self.setLayout(column(top, (self.state, 1), JobStrip(self._editor.worker), actions))
        self.table.on_delete_key(self._delete)

    def chosen(self) -> list[int]:
        """The selected runs, or else all that are listed."""
        return self.table.selected() or self.table.rows

    def showEvent(self, _event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        which, order = replace(self.view.value, text=self.filter.text()), self.table.order()

        def read(_progress: Progress) -> tuple[list[int], list[str]]:
            runs = self._studio.workspace().runs
            return runs.ids(which, *order), runs.tags()

        self._reader.start(read, self._show)

    def undo_delete(self) -> None:
        self._editor.run(partial(_restore, None))

    def _show(self, found: tuple[list[int], list[str]]) -> None:
        ids, tags = found
        self.view.set_options(VIEWS | {f"Tagged {tag}": RunFilter(tag=tag) for tag in tags})
        self.table.set_ids(ids)
        filtered = bool(self.filter.text() or self.view.currentIndex())
        self._solve_button.setVisible(not filtered)
        if ids:
            self.state.set_empty(False)
        elif filtered:
            self.state.explain("No run matches", "Clear the filter, or list all runs.")
        else:
            self.state.explain(
                "No runs yet", "Every run is kept here, from the window or the shell."
            )
        self._enable()

    def _enable(self) -> None:
        listed, selected = len(self.table.rows), len(self.table.selected())
        in_trash = bool(self.view.value.deleted)
        self.count.setText(
            counted(listed, "run") + (f", {selected:,} selected" if selected else "")
        )
        self.solution_button.setEnabled(1 <= selected <= 2)
        self.replay_button.setEnabled(selected == 1)
        for widget in (self.compare_button, self.export_button):
            widget.setEnabled(listed > 0)
        for widget in (self.tag_button, self.delete_button, self.restore_button):
            widget.setEnabled(selected > 0)
        self.delete_button.setVisible(not in_trash)
        self.restore_button.setVisible(in_trash)
        self.empty_button.setVisible(in_trash)

    def _open(self) -> None:
        rows = [
            row for run_id in sorted(self.table.selected()[:2]) if (row := self.table.run(run_id))
        ]
        if rows and all(row.status == "finished" for row in rows):
            self._studio.open("solve", rows)
        else:
            self._studio.notify("Only a finished run has a solution.")

    def _replay(self) -> None:
        for run_id in self.table.selected()[:1]:
            self._studio.open("solve", self.table.run(run_id))

    def _compare(self) -> None:
        self._studio.open("experiments", list(self.chosen()))

    def _tag(self, add: bool) -> None:
        ids = self.table.selected()
        runs = counted(len(ids), "run")
        tag = dialogs.ask_text(self, f"The tag to {'add to' if add else 'remove from'} {runs}")

        def edit(workspace: Workspace, _progress: Progress) -> str:
            (workspace.runs.tag if add else workspace.runs.untag)(ids, tag or "")
            return f"Tagged {runs} “{tag}”." if add else f"Removed “{tag}” from {runs}."

        if tag:
            self._editor.run(edit)

    def _delete(self) -> None:
        if (ids := self.table.selected()) and not self.view.value.deleted:
            self._editor.run(partial(_delete, ids), undo=partial(_restore, ids))

    def _restore(self) -> None:
        self._editor.run(partial(_restore, self.table.selected()))

    def _empty(self) -> None:
        question = "Remove every deleted run and bias for good? This cannot be undone."
        if dialogs.confirm(self, question, "Empty the trash"):
            self._editor.run(_empty_trash)


def _delete(ids: list[int], workspace: Workspace, _progress: Progress) -> str:
    return f"Moved {counted(workspace.runs.delete(ids), 'run')} to the trash."


def _restore(ids: list[int] | None, workspace: Workspace, _progress: Progress) -> str:
    return f"Restored {counted(workspace.runs.restore(ids), 'run')}."


def _empty_trash(workspace: Workspace, _progress: Progress) -> str:
    workspace.empty_trash()
    return "The trash is empty."
