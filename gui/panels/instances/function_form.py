"""Asking how to read a function in a Python file as a problem. None of its code runs here."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.instances.sources import InstanceSource, OpenInstance
from gui.widgets.controls import Dropdown, check_box, number_in, text_field
from gui.widgets.layout import column, form
from gui.widgets.text import label
from solver.calling.files import functions_in
from solver.operations.functions import FunctionInstance, variables_from
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

INTRODUCTION = (
    "The function is given a NumPy array of 0s and 1s, and returns a number. It runs in a process "
    "of its own, in its file's folder, and only when you press Solve."
)


def ask_function(parent: QWidget, file: Path, earlier: dict[str, Any]) -> OpenInstance | None:
    """`earlier` holds the answers given before. A bad answer brings the form back, as it was."""
    fields = FunctionForm(file, earlier)
    while dialogs.ask_form(parent, f"Optimise a function in {file.name}", fields, "Open"):
        # The dialog would take the form with it.
        fields.setParent(None)
        try:
            return open_function(fields.instance())
        except InputError as error:
            fields.fault.setText(str(error))
            fields.fault.show()
    return None


def open_function(function: FunctionInstance) -> OpenInstance:
    return InstanceSource(function=asdict(function)).load(function.reference, Progress())


class FunctionForm(QWidget):
    def __init__(self, file: Path, earlier: dict[str, Any]) -> None:
        super().__init__()
        self._file = file.absolute()
        names = functions_in(file)
        self.name = Dropdown({name: name for name in names}, "Or type the name of any callable")
        self.name.setEditable(True)
        self.variables = text_field(
            "40, or names: age, income, …",
            "A number, names with commas between them, or the path of a text file of names",
        )
        self.sense = Dropdown({"Maximise": "max", "Minimise": "min"}, "Which values are better")
        self.noisy = check_box("Noisy", "Two calls on the same bits may give different values")
        self.interpreter = text_field(
            "this program's", "Your own Python, or the folder of an environment with your packages"
        )
        self.timeout = text_field("automatic", "Seconds after which a call counts as hung")
        self.fault = label(role="bad", wrap=True)
        fields = {
            "Function": self.name,
            "Variables": self.variables,
            "Goal": self.sense,
            "Python": self.interpreter,
            "Longest call (s)": self.timeout,
            "": self.noisy,
        }
        self.setLayout(column(label(INTRODUCTION, "muted", wrap=True), form(fields), self.fault))
        self.fault.hide()
        self.variables.setMaxLength(2**30)
        self.variables.setFocus()
        if earlier:
            self._fill(FunctionInstance(**earlier))

    def instance(self) -> FunctionInstance:
        text = self.variables.text().strip()
        beside = self._file.parent / text[:200]
        return FunctionInstance(
            reference=f"{self._file}:{self.name.currentText().strip()}",
            variables=variables_from(str(beside) if beside.is_file() else text),
            sense=self.sense.value,
            noisy=self.noisy.isChecked(),
            interpreter=self.interpreter.text().strip() or None,
            call_timeout=number_in(self.timeout, "longest call"),
            folder=str(self._file.parent),
        )

    def _fill(self, earlier: FunctionInstance) -> None:
        variables = earlier.variables
        self.name.setCurrentText(earlier.reference.rpartition(":")[2])
        self.variables.setText(
            str(variables) if isinstance(variables, int) else ", ".join(variables)
        )
        self.sense.select(earlier.sense)
        self.noisy.setChecked(earlier.noisy)
        self.interpreter.setText(earlier.interpreter or "")
        self.timeout.setText(f"{earlier.call_timeout:g}" if earlier.call_timeout else "")
