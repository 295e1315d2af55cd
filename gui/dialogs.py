"""Every modal question. Call them as `dialogs.name(...)`, so that tests can answer."""

import re
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QWidget,
)

from gui.widgets.layout import column
from gui.widgets.text import label
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.saving import check_output

Option = TypeVar("Option")
Buttons = QDialogButtonBox.StandardButton


def open_files(parent: QWidget, title: str, kinds: str = "All files (*)") -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", kinds)[0]]


def open_file(parent: QWidget, title: str, kinds: str = "All files (*)") -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, "", kinds)[0]
    return Path(name) if name else None


def open_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def save_file(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, str], inputs: Iterable[AnyPath] = ()
) -> Path | None:
    """`kinds` maps suffixes to names, as in {".svg": "SVG drawing"}; `name` needs no suffix.

    It asks again for a workspace, or for one of the `inputs` that the output is made from.
    """
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title, "", ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it asks before replacing that very file.
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(re.sub(r"[^\w ()+-]", "-", name))
    path, inputs = None, list(inputs)
    while path is None and dialog.exec():
        try:
            check_output(dialog.selectedFiles()[0], inputs, force=True)
            path = Path(dialog.selectedFiles()[0])
        except InputError as error:
            _run(parent, str(error), column(), QDialogButtonBox(Buttons.Close))
    dialog.deleteLater()
    return path


def ask_text(parent: QWidget, question: str, text: str = "") -> str | None:
    field = QLineEdit(text)
    field.selectAll()
    return field.text().strip() if ask_form(parent, question, field) else None


def choose(parent: QWidget, question: str, options: Mapping[str, Option]) -> Option | None:
    """The value of the option whose wording the user picks."""
    buttons = [QRadioButton(wording.replace("&", "&&")) for wording in options]
    buttons[0].setChecked(True)
    if not ask_form(parent, question, column(*buttons)):
        return None
    pairs = zip(buttons, options.values(), strict=True)
    return next(value for button, value in pairs if button.isChecked())


def confirm(parent: QWidget, question: str, action: str) -> bool:
    return ask_form(parent, question, column(), action)


def permit(parent: QWidget, question: str, text: str, action: str) -> bool:
    """Like `confirm`, with a text to read first. Enter says no."""
    box = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    box.setMinimumSize(640, 160)
    buttons = QDialogButtonBox(Buttons.Cancel)
    buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole).setAutoDefault(False)
    buttons.button(Buttons.Cancel).setDefault(True)
    return _run(parent, question, box, buttons)


def ask_form(parent: QWidget, question: str, body: QWidget | QLayout, action: str = "OK") -> bool:
    """Whether the user accepts; read the fields at once, since they are deleted afterwards."""
    buttons = QDialogButtonBox(Buttons.Cancel)
    accept = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
    accept.setProperty("role", "primary")
    accept.setDefault(True)
    return _run(parent, question, body, buttons)


def show_text(parent: QWidget, heading: str, text: str) -> None:
    box = QPlainTextEdit(text, readOnly=True)
    box.setMinimumSize(640, 300)
    _run(parent, heading, box, QDialogButtonBox(Buttons.Close))


def about(parent: QWidget) -> None:
    text = (
        "Solves optimisation problems with hBOA, learns from its past runs, and turns benchmark "
        "results into advice by formal concept analysis.\n\n"
        "Run hboa-studio --help for the same features on the command line."
    )
    heading = f"hBOA Studio {metadata.version('hboa-studio')}"
    _run(parent, heading, label(text, wrap=True), QDialogButtonBox(Buttons.Close))


def _run(parent: QWidget, heading: str, body: QWidget | QLayout, buttons: QDialogButtonBox) -> bool:
    dialog = QDialog(parent)
    dialog.setWindowTitle("hBOA Studio")
    title = label(heading, "heading", wrap=True)
    dialog.setLayout(layout := column(title, body, buttons, margin=18, spacing=14))
    # A minimum width would replace that of the contents, and a small screen would cut them off.
    layout.addStrut(404)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    accepted = bool(dialog.exec())
    dialog.deleteLater()
    return accepted
