"""Stored runs as files for other tools."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.editing import Editor
from gui.widgets.text import counted
from solver.experiments.export import export_csv, export_ioh
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace


def run_exports(
    panel: QWidget, editor: Editor, ids: Callable[[], Sequence[int]]
) -> dict[str, Callable[[], object]]:
    """Menu entries that export the runs that `ids` gives."""

    def export(suffix: str, kind: str) -> None:
        chosen = list(ids())
        path = dialogs.save_file(
            panel, "Export the runs", "runs", {suffix: kind}, editor.studio.inputs
        )
        if path is None:
            return

        def save(workspace: Workspace, progress: Progress) -> str:
            count = len(chosen)
            if suffix == ".csv":
                export_csv(workspace, chosen, path)
            else:
                count = export_ioh(workspace, chosen, path, progress)
            return f"Saved {counted(count, 'run')} in {path.name}"

        editor.run(save)

    return {
        "Runs as a CSV table…": partial(export, ".csv", "CSV table"),
        "Runs for IOHanalyzer…": partial(export, ".zip", "IOHprofiler archive"),
    }
