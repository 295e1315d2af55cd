"""Which functions and programs this user has added or agreed to run.

The record is in the user's own preferences, so that no project can vouch for itself.
"""

from collections.abc import Iterable

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.memory import keep, recall
from solver.operations.functions import FunctionInstance
from solver.operations.sources import InstanceSource

KEY = "projects/allowed"
QUESTION = (
    "This came with the project. It would run with all your rights, so go on only if you trust "
    "its author."
)


class Consent:
    def __init__(self, preferences: QSettings) -> None:
        self._preferences = preferences

    def given(self) -> set[str]:
        """The sources' signatures."""
        return set(map(str, recall(self._preferences, KEY, [])))

    def give(self, sources: Iterable[InstanceSource]) -> None:
        if signatures := {one.signature for one in sources if one.function}:
            keep(self._preferences, KEY, sorted(self.given() | signatures))

    def ask(self, parent: QWidget, sources: Iterable[InstanceSource]) -> bool:
        """Whether all of these may run, asking about those that are not the user's own."""
        given = self.given()
        foreign = [one for one in sources if one.function and one.signature not in given]
        text = "\n\n".join(_what_runs(FunctionInstance(**one.function)) for one in foreign)
        if foreign and not dialogs.permit(parent, QUESTION, text, "Allow it to run"):
            return False
        self.give(foreign)
        return True


def _what_runs(function: FunctionInstance) -> str:
    lines = {
        "Command" if function.is_command else "Function": function.reference,
        "Python": function.interpreter,
        "In the folder": function.folder,
    }
    if function.is_command:
        # A choice becomes an argument, and might be a script.
        variables = function.outline().space.variables
        lines |= {f"{{{one.name}}}": "; ".join(map(str, one.choices)) for one in variables}
    return "\n".join(_visible(f"{name}: {text}") for name, text in lines.items() if text)


def _visible(text: str) -> str:
    """Line ends or a run of spaces could push part of a command out of sight."""
    return "".join(one if one.isprintable() else "?" for one in " ".join(text.split()))
