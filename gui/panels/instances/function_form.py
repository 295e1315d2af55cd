"""Asking how to read a function in a Python file as a problem. None of its code runs here."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.memory import recall
from gui.panels.instances.sources import InstanceSource, OpenInstance
from gui.panels.instances.variable_table import VariableTable
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, check_box, number_in, text_field, whole_number
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.text import label, tip
from solver.calling.files import functions_in
from solver.operations.functions import FunctionInstance, Variables, read_variables, variables_from
from solver.problems.variable_table import MAX_ROWS, VariableRow
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

INTRODUCTION = (
    "The function returns a number. It runs in a process of its own, in its file's folder, and "
    "only when you press Solve."
)
BITS, REALS, NAMED = "bits", "reals", "named"
ARGUMENTS = {
    "An array of bits": BITS,
    "An array of reals": REALS,
    "A dict of bits, choices, integers and reals": NAMED,
}
TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
WIDTH = 760
TABLE_HEIGHT = 250


def ask_function(
    parent: QWidget, studio: Studio, file: Path, listed: Sequence[dict[str, Any]]
) -> OpenInstance | None:
    """`listed` holds the answers given before. A bad answer brings the form back, as it was."""
    fields = FunctionForm(studio, file, [*_once_minimised(studio), *listed])
    while dialogs.ask_form(parent, f"Optimise a function in {file.name}", fields, "Open"):
        # The dialog would take the form with it.
        fields.setParent(None)
        try:
            return open_function(fields.instance())
        except InputError as error:
            fields.fault.setText(str(error))
    return None


def open_function(function: FunctionInstance) -> OpenInstance:
    return InstanceSource(function=asdict(function)).load(function.reference, Progress())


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
        for reference, fields in recall(studio.settings, "minimise/functions", {}).items()
    ]


class FunctionForm(QWidget):
    def __init__(self, studio: Studio, file: Path, earlier: Sequence[dict[str, Any]]) -> None:
        """It starts from the last of the `earlier` answers about this file."""
        super().__init__()
        self._studio, self._file = studio, file.absolute()
        own = (one for one in earlier if one["reference"].rpartition(":")[0] == str(self._file))
        self._earlier = [FunctionInstance(**one) for one in own]
        names = functions_in(file)
        self.name = Dropdown({name: name for name in names}, "Or type the name of any callable")
        self.name.setEditable(True)
        self.argument = Dropdown(ARGUMENTS, "What the function is given; an array is NumPy's")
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
            variables=self._variables(),
            sense=self.sense.value,
            noisy=self.noisy.isChecked(),
            interpreter=self.interpreter.text().strip() or None,
            call_timeout=number_in(self.timeout, "longest call"),
            folder=str(self._file.parent),
        )

    def _lay_out(self) -> None:
        columns = "name, type, lower, upper, choices, log and start"
        self.load_button = button(
            "Load a table…", f"Read a table with columns such as {columns}", self._load
        )
        self.load_button.setAutoDefault(False)
        amount = holder(row((self.variables, 1), (self.count, 1), self.load_button))
        amount.setToolTip(tip("How many there are, or a table of them"))
        what = form({"Function": self.name, "It takes": self.argument, "Variables": amount})
        how = form(
            {"Goal": self.sense, "Python": self.interpreter, "Longest call (s)": self.timeout}
        )
        fields = row((what, 3), (how, 2), spacing=20)
        introduction = label(INTRODUCTION, "muted", wrap=True)
        self.setLayout(
            column(introduction, fields, self.noisy, (self.table, 100), STRETCH, self.fault)
        )
        self.setMinimumWidth(WIDTH)
        self.table.setMinimumHeight(TABLE_HEIGHT)

    def _reference(self) -> str:
        return f"{self._file}:{self.name.currentText().strip()}"

    def _variables(self) -> Variables:
        if self.argument.value != BITS:
            self.count.interpretText()
            return self.table.rows
        text = self.variables.text().strip()
        beside = self._file.parent / text[:200]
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
        self._show_variables(earlier.variables)
        self.sense.select(earlier.sense)
        self._is_sense_chosen = True
        self.noisy.setChecked(earlier.noisy)
        self.interpreter.setText(earlier.interpreter or "")
        self.timeout.setText(f"{earlier.call_timeout:g}" if earlier.call_timeout else "")
