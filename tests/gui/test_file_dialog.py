"""Qt's own file dialog opens the files that it lists, the workspace among them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFileDialog, QFileSystemModel

from gui import dialogs
from gui.dialogs import open_files
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace
from tests.store.samples import nk
from tests.store.test_sharing import OURS, elsewhere


def test_ctrl_o_beside_the_workspace_loses_nothing(user, workspace_path, monkeypatch):
    monkeypatch.setattr(dialogs, "open_files", open_files)
    monkeypatch.chdir(workspace_path.parent)
    workspace, kinds = user.window.studio.workspace(), []
    solve_and_record(workspace, nk(0), tags=["before"])

    def look_and_escape():
        dialog = QApplication.activeModalWidget()
        assert isinstance(dialog, QFileDialog)
        dialog.setDirectory(str(workspace_path.parent))
        files = dialog.findChild(QFileSystemModel)
        try:
            kinds.extend(
                files.type(files.index(str(p))) for p in workspace_path.parent.glob("*.db*")
            )
        finally:
            user.qtbot.keyClick(dialog, Qt.Key.Key_Escape)

    QTimer.singleShot(0, look_and_escape)
    next(one for one in user.window.findChildren(QAction) if one.shortcut() == "Ctrl+O").trigger()
    assert len(kinds) == 3
    assert not elsewhere(workspace_path, OURS)
    assert workspace_path.with_suffix(".db-wal").exists()
    solve_and_record(workspace, nk(1), tags=["after"])
    assert not elsewhere(workspace_path, OURS.replace("theirs", "last"))
    workspace.close()
    with Workspace(workspace_path) as reopened:
        assert [row.tags for row in reopened.runs.find()] == [("after",), ("before",)]
        assert set(reopened.documents("notes")) == {"theirs", "last"}
