"""Asking how to read a Python function, or a program, as a problem. None of its code runs here."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui import dialogs
from gui.memory import recall
from gui.panels.instances.variable_table import VariableTable
from gui.studio import Studio
from gui.widgets.controls import (
    Dropdown,
    button,
    check_box,
    explained,
    number_in,
    text_field,
    whole_number,
)
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.text import label, tip
from solver.calling.files import functions_in
from solver.operations.functions import FunctionInstance, Variables, read_variables, variables_from
from solver.operations.sources import InstanceSource, OpenInstance
from solver.problems.variable_table import MAX_ROWS, VariableRow
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

INTRODUCTION = (
    "The function returns a number. It runs in a process of its own, in its file's folder, and "
    "only when you press Solve."
)
FOR_PROGRAMS = (
    "Write {name} for each variable. The last number that the program prints is its value. No "
    "shell reads the command, and it runs only when you press Solve."
)
CONSTRAINTS = "If any, one a line: a + 2 b <= 6, or sum(zone*) <= 6"
BITS, REALS, NAMED = "bits", "reals", "named"
ARGUMENTS = {
    "An array of bits": BITS,
    "An array of reals": REALS,
    "A dict of bits, choices, integers and reals": NAMED,
}
TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
WIDTH = 760
TABLE_HEIGHT = 220


def ask_function(
    parent: QWidget, studio: Studio, file: Path | None, listed: Sequence[dict[str, Any]]
) -> OpenInstance | None:
    """Without a file, it asks for a program. `listed` holds the answers given before.

    A bad answer brings the form back, as it was.
    """
    fields = FunctionForm(studio, file, [*_once_minimised(studio), *listed])
    heading = f"Optimise a function in {file.name}" if file else "Optimise a program"
    while dialogs.ask_form(parent, heading, fields, "Open"):
        # The dialog would take the form with it.
        fields.setParent(None)
        try:
            return open_function(fields.instance())
        except InputError as error:
            fields.fault.setText(str(error))
    return None


def open_function(function: FunctionInstance) -> OpenInstance:
    key = f"{function.folder}: " * function.is_command + function.reference
    return InstanceSource(function=asdict(function)).load(key, Progress())


def _once_minimised(studio: Studio) -> list[dict[str, Any]]:
    """The bounds that were typed in when functions of reals had a form of their own."""
    keys = ("name", "lower", "upper", "start")
    return [
        {
            "reference": reference,
            "variables": [dict(zip(keys, cells, strict=False)) for cells in fields["variables"]],
            "sense": "min",
            "noisy": fields["noisy"],
            "interpreter": fields["python"],
        }
        for reference, fields in recall(studio.preferences, "minimise/functions", {}).items()
    ]


class FunctionForm(QWidget):
    def __init__(
        self, studio: Studio, file: Path | None, earlier: Sequence[dict[str, Any]]
    ) -> None:
        """It starts from the last of the `earlier` answers about this file, or about programs."""
        super().__init__()
        self._studio, self._file = studio, file and file.absolute()
        own = (one for one in earlier if InstanceSource(function=one).python_file == self._file)
        self._earlier = [FunctionInstance(**one) for one in own]
        names = functions_in(file) if file else []
        self.command = text_field("sim --pickers {pickers}", "The program, and its arguments")
        self.folder = text_field("", "The folder in which it runs", str(Path.cwd()))
        self.constraints = explained(
            QPlainTextEdit(placeholderText=CONSTRAINTS, tabChangesFocus=True),
            "Linear rules on the variables. No call breaks one.",
        )
        self.constraints.setFixedHeight(3 * self.fontMetrics().height() + 16)
        self.name = Dropdown({name: name for name in names}, "Or type the name of any callable")
        self.name.setEditable(True)
        self.argument = Dropdown(
            ARGUMENTS if file else {"": NAMED}, "What the function is given; an array is NumPy's"
        )
        self.variables = text_field(
            "40, or names: age, income, …",
            "A number, names with commas between them, or the path of a file of names",
        )
        self.variables.setMaxLength(2**30)
        self.table = VariableTable()
        self.count = whole_number(2, 1, MAX_ROWS, "How many variables the function has")
        self.count.setKeyboardTracking(False)
        self.sense = Dropdown({"Maximise": "max", "Minimise": "min"}, "Which values are better")
        self.noisy = check_box("Noisy", "Two calls on the same point may give different values")
        self.interpreter = text_field(
            "this program's", "Your own Python, or the folder of an environment with your packages"
        )
        self.timeout = text_field("automatic", "Seconds after which a call counts as hung")
        self.fault = label(role="bad", wrap=True)
        self._lay_out()
        self.table.set_count(self.count.value())
        self.count.valueChanged.connect(self.table.set_count)
        self.table.resized.connect(self.count.setValue)
        self.argument.currentIndexChanged.connect(self._follow_argument)
        self.name.activated.connect(self._recall)
        self._is_sense_chosen = False
        self.sense.activated.connect(lambda: setattr(self, "_is_sense_chosen", True))
        self._follow_argument()
        self.variables.setFocus()
        if self._earlier:
            self._fill(self._earlier[-1])

    def instance(self) -> FunctionInstance:
        return FunctionInstance(
            reference=self._reference(),
            is_command=self._file is None,
            constraints=[
                line for line in self.constraints.toPlainText().splitlines() if line.strip()
            ],
            variables=self._variables(),
            sense=self.sense.value,
            noisy=self.noisy.isChecked(),
            interpreter=self.interpreter.text().strip() or None,
            call_timeout=number_in(self.timeout, "longest call"),
            folder=str(self._folder()),
        )

    def _lay_out(self) -> None:
        columns = "name, type, lower, upper, choices, log and start"
        self.load_button = button(
            "Load a table…", f"Read a table with columns such as {columns}", self._load
        )
        self.load_button.setAutoDefault(False)
        amount = holder(row((self.variables, 1), (self.count, 1), self.load_button))
        amount.setToolTip(tip("How many there are, or a table of them"))
        what: dict[str, QWidget] = {"Command": self.command, "Folder": self.folder}
        how: dict[str, QWidget] = {"Goal": self.sense, "Longest call (s)": self.timeout}
        if self._file:
            what = {"Function": self.name, "It takes": self.argument}
            how["Python"] = self.interpreter
        what |= {"Variables": amount, "Constraints": self.constraints}
        fields = row((form(what), 3), (column(form(how), self.noisy, STRETCH), 2), spacing=20)
        introduction = label(INTRODUCTION if self._file else FOR_PROGRAMS, "muted", wrap=True)
        self.setLayout(column(introduction, fields, (self.table, 100), STRETCH, self.fault))
        self.setMinimumWidth(WIDTH)
        self.table.setMinimumHeight(TABLE_HEIGHT)

    def _reference(self) -> str:
        if self._file is None:
            return self.command.text().strip()
        return f"{self._file}:{self.name.currentText().strip()}"

    def _folder(self) -> Path:
        if self._file:
            return self._file.parent
        if not os.path.isdir(folder := os.path.expanduser(self.folder.text().strip())):  # noqa: PTH111, PTH112
            raise InputError("is no folder", folder)
        return Path(folder).absolute()

    def _variables(self) -> Variables:
        if self.argument.value != BITS:
            self.count.interpretText()
            return self.table.rows
        text = self.variables.text().strip()
        beside = self._folder() / text[:200]
        return variables_from(str(beside) if beside.is_file() else text)

    def _follow_argument(self) -> None:
        is_bits = self.argument.value == BITS
        self.variables.setVisible(is_bits)
        self.count.setVisible(not is_bits)
        self.table.setVisible(not is_bits)
        self.table.show_types(self.argument.value == NAMED)
        if not self._is_sense_chosen:
            self.sense.select("min" if self.argument.value == REALS else "max")

    def _load(self) -> None:
        if path := dialogs.open_file(self, "Choose a table of variables", TABLES):
            self._studio.inputs.add(path.absolute())
            self.fault.clear()
            try:
                self._show_variables(read_variables(path))
            except InputError as error:
                self.fault.setText(str(error))

    def _recall(self) -> None:
        for earlier in self._earlier:
            if earlier.reference == self._reference():
                self._fill(earlier)

    def _show_variables(self, variables: Variables) -> None:
        if isinstance(variables, int) or isinstance(variables[0], str):
            self.argument.select(BITS)
            words = [variables] if isinstance(variables, int) else variables
            self.variables.setText(", ".join(map(str, words)))
        else:
            rows = cast(Sequence[VariableRow], variables)
            is_named = any(row.get("type") for row in rows)
            self.argument.select(NAMED if is_named else REALS)
            self.table.set_rows(rows if is_named else [{**row, "type": "real"} for row in rows])

    def _fill(self, earlier: FunctionInstance) -> None:
        self.name.setCurrentText(earlier.reference.rpartition(":")[2])
        self.command.setText(earlier.reference)
        self.folder.setText(earlier.folder or "")
        self.constraints.setPlainText("\n".join(earlier.constraints))
        self._show_variables(earlier.variables)
        self.sense.select(earlier.sense)
        self._is_sense_chosen = True
        self.noisy.setChecked(earlier.noisy)
        self.interpreter.setText(earlier.interpreter or "")
        self.timeout.setText(f"{earlier.call_timeout:g}" if earlier.call_timeout else "")
