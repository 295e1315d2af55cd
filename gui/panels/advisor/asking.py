"""A form that comes back, with what was typed, until it makes sense or the user gives up."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QLabel, QWidget

from gui import dialogs
from gui.widgets.text import as_sentence, set_role
from solver.runtime.errors import InputError

Answer = TypeVar("Answer")


def ask_until_valid(
    parent: QWidget,
    question: str,
    body: QWidget,
    action: str,
    read: Callable[[], Answer],
    fault: QLabel,
) -> Answer | None:
    try:
        while dialogs.ask_form(parent, question, body, action):
            try:
                return read()
            except InputError as error:
                show_fault(fault, error)
                # The closed dialog is about to be deleted, and would take the form along.
                body.setParent(None)
        return None
    finally:
        body.deleteLater()


def show_fault(place: QLabel, error: BaseException) -> None:
    if isinstance(error, InputError):
        error = InputError(error.cause, None, error.place)
    place.setText(as_sentence(str(error)))
    set_role(place, "bad")
    place.show()
