"""The user's function, its variables and the limits of a run, each remembered by function."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fca.advisor.objective import MAX_DIMENSION, Objective
from fca.advisor.optimisers.catalogue import OPTIMISERS
from fca.advisor.optimisers.run import AUTO, DEFAULT_CALLS_A_VARIABLE
from fca.advisor.variables import objective_over, read_variables
from gui import dialogs
from gui.memory import keep, recall
from gui.panels.advisor.variables import VariableTable
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, check_box, menu_button, text_field, whole_number
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.text import ElidedLabel, counted, label
from resources import FOLDER
from solver.calling.callers import MAX_WORKERS, FileFunction
from solver.calling.files import functions_in
from solver.runtime.errors import InputError

EXAMPLE = FOLDER / "functions" / "decay.py"
TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
_FORMS, _LAST = "minimise/functions", "minimise/last"


class BoundsForm(QWidget):
    """Choosing a function never runs its file."""

    function_changed = Signal()
    edited = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        # "file.py:name", or empty.
        self.reference = self._python = ""
        self.name = ElidedLabel("None chosen", "muted")
        choices = {
            "Python function…": self.ask_for_function,
            "An example": self._use_example,
            "The Python to run it in…": self._ask_for_python,
        }
        self.choose_button = menu_button("Choose", "Pick the function to minimise", choices)
        self.table = VariableTable()
        self.count = whole_number(2, 1, MAX_DIMENSION, "How many variables the function has")
        self.count.setKeyboardTracking(False)
        load = "Read a table with the columns name, lower, upper and perhaps start"
        self.load_button = button("Load…", load, self._ask_for_table, "quiet")
        self.budget = whole_number(0, 0, 2_000_000_000, "The most calls that a run may make")
        self.budget.setSingleStep(100)
        self.budget.setSuffix(" calls")
        self.target = text_field("none", "Stop at this value or below")
        self.algorithm = Dropdown(
            {"Automatic": AUTO} | {name: name for name in OPTIMISERS},
            "Automatic lets rules choose, and change the optimiser as the run goes",
        )
        self.workers = whole_number(1, 1, MAX_WORKERS, "How many calls may run at once")
        self.noisy = check_box("Noisy", "Call the function again, rather than use stored calls")
        calling = holder(row((self.workers, 1), self.noisy))
        calling.setToolTip(self.workers.toolTip())
        fields = {"Budget": self.budget, "Target": self.target, "Optimiser": self.algorithm}
        self.setLayout(
            column(
                row(label("Function", "heading"), (self.name, 1), self.choose_button),
                row(label("Variables", "heading"), self.count, STRETCH, self.load_button),
                (self.table, 1),
                form({**fields, "Workers": calling}),
            )
        )
        self.table.set_count(self.count.value())
        self.count.valueChanged.connect(self.table.set_count)
        self._is_filling = False
        for signal in (
            self.table.edited,
            self.budget.valueChanged,
            self.target.textChanged,
            self.algorithm.currentIndexChanged,
            self.workers.valueChanged,
            self.noisy.toggled,
        ):
            signal.connect(self._note_edit)
        self._use(recall(studio.settings, _LAST, ""))

    @property
    def calls(self) -> int:
        return self.budget.value() or DEFAULT_CALLS_A_VARIABLE * self.table.rowCount()

    def objective(self) -> Objective:
        """Raises `InputError` for whatever is missing or wrong."""
        folder = Path(self.reference.rpartition(":")[0]).parent
        function = FileFunction.named(self.reference, self._python or None, folder=folder)
        return objective_over(function, self.table.rows)

    def ask_for_function(self, path: Path | None = None) -> None:
        if reference := choose_function(self, self._studio, path):
            self._use(reference)

    def _use(self, reference: str) -> None:
        """Brings back the function's own fields, or else keeps those shown."""
        file, _, name = reference.rpartition(":")
        self.reference, self._is_filling = reference, True
        self.name.setText(f"{name} in {Path(file).name}" if reference else "None chosen")
        if fields := recall(self._studio.settings, _FORMS, {}).get(reference):
            self.table.set_rows(fields["variables"])
            self.budget.setValue(fields["budget"])
            self.target.setText(fields["target"])
            self.algorithm.select(fields["algorithm"])
            self.workers.setValue(fields["workers"])
            self.noisy.setChecked(fields["noisy"])
            self._python = fields["python"]
        self._is_filling = False
        keep(self._studio.settings, _LAST, reference)
        self._note_edit()
        self.function_changed.emit()

    def _note_edit(self) -> None:
        self.count.setValue(self.table.rowCount())
        usual = DEFAULT_CALLS_A_VARIABLE * self.table.rowCount()
        self.budget.setSpecialValueText(counted(usual, "call"))
        if self.reference and not self._is_filling:
            fields: dict[str, Any] = {
                "variables": self.table.rows,
                "budget": self.budget.value(),
                "target": self.target.text(),
                "algorithm": self.algorithm.value,
                "workers": self.workers.value(),
                "noisy": self.noisy.isChecked(),
                "python": self._python,
            }
            forms = recall(self._studio.settings, _FORMS, {})
            keep(self._studio.settings, _FORMS, forms | {self.reference: fields})
            self.edited.emit()

    def _use_example(self) -> None:
        self._use(f"{EXAMPLE}:misfit")
        self._load(EXAMPLE.with_suffix(".csv"))
        self.budget.setValue(600)

    def _ask_for_table(self) -> None:
        if path := dialogs.open_file(self, "Choose a table of variables", TABLES):
            self._studio.attempt(partial(self._load, path))

    def _load(self, path: Path) -> None:
        self.table.set_rows(read_variables(path))
        self._studio.inputs.add(path.absolute())

    def _ask_for_python(self) -> None:
        question = "Which interpreter or environment runs the function? Leave it empty for ours."
        if (answer := dialogs.ask_text(self, question, self._python)) is not None:
            self._python = answer.strip()
            self._note_edit()


def choose_function(
    parent: QWidget, studio: Studio, path: Path | None = None, arguments: int = 1
) -> str | None:
    """Ask for a function of a Python file, as "file.py:name", without running the file."""
    path = path or dialogs.open_file(parent, "Choose a Python file to run", "Python files (*.py)")
    if not path:
        return None
    try:
        names = functions_in(path, arguments)
    except InputError as error:
        studio.show_error(error)
        return None
    studio.note_opened("advise", [path])
    if len(names) > 1:
        name = dialogs.choose(parent, "Which function?", {name: name for name in names})
    else:
        name = names[0] if names else dialogs.ask_text(parent, "What is the function's name?")
    return f"{path.absolute()}:{name}" if name else None
