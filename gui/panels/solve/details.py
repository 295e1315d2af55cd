"""The settings of a run that few people need."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from gui.memory import Field, change_signal, field_value, remember_fields, set_field
from gui.panels.methods import PRUNING_HELP
from gui.widgets.controls import button, check_box, number_in, text_field, whole_number
from gui.widgets.layout import form, holder, row
from solver.operations.solving import random_seed
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.search.algorithms import Algorithm
from solver.search.settings import DEFAULT_TIME_LIMIT, MAX_POPULATION, Settings

MOST_REPEATS = 1000
FIELDS_IN_A_ROW = 4
POPULATION_HELP = "A number runs the paper's hBOA once at that size, with no restart"
CAPTIONS = {
    "time_limit": "Time limit (s)",
    "target": "Target",
    "gap": "Stop at gap (%)",
    "repeats": "Runs each",
    "seed": "Seed",
    "population": "Population",
    "max_distance": "Max. distance",
    "kappa": "Bias strength κ",
}


class Details(QWidget):
    """The fields of `Settings`. One that does not apply is hidden, and ignored."""

    changed = Signal()

    def __init__(self, memory: QSettings) -> None:
        super().__init__()
        self.time_limit = text_field(
            "none", "Stop after this many CPU seconds", f"{DEFAULT_TIME_LIMIT:g}"
        )
        self.target = text_field("the optimum", "Stop at this value, in the instance's own units")
        self.gap = text_field("none", "Stop once no solution can be better by more than this")
        self.repeats = whole_number(1, 1, MOST_REPEATS, "Runs of each instance; seeds count up")
        self.seed = text_field("random", "The same seed repeats the same run")
        self.population = whole_number(1, 1, MAX_POPULATION, POPULATION_HELP)
        self.population.setSpecialValueText("automatic")
        self.kappa = text_field("automatic", "κ: how much the bias counts against the data")
        self.max_distance = text_field(
            "none", "The hard bias: no dependency between variables further apart than this"
        )
        self.hill_climbing = check_box("Hill climbing", "Improve each solution bit by bit", True)
        self.pruning = check_box("Pruning", PRUNING_HELP, True)
        self._fields = {name: one for name, one in vars(self).items() if isinstance(one, Field)}
        self._defaults = {name: field_value(field) for name, field in self._fields.items()}
        remember_fields(memory, "solve", self._fields)
        for field in self._fields.values():
            change_signal(field).connect(self.changed)
        self._lay_out()

    def _lay_out(self) -> None:
        self._cells = {
            name: holder(form({CAPTIONS[name]: field})) if name in CAPTIONS else field
            for name, field in self._fields.items()
        }
        self._used: list[str] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(16)
        for place in range(FIELDS_IN_A_ROW):
            self._grid.setColumnStretch(place, 1)
        for cell in self._cells.values():
            cell.setParent(self)
        reset = button("Reset", "Go back to the default settings", self._reset, "quiet")
        self.setLayout(row((self._grid, 1), reset))

    def show_for(self, algorithm: Algorithm, problems: Sequence[AnyProblem], biased: bool) -> None:
        is_function = any(problem.counts_calls for problem in problems)
        self.target.setPlaceholderText("none" if is_function else "the optimum")
        unused = algorithm.unused_settings(problems, biased)
        # A function's time limit is beside its budget of calls.
        unused |= {"time_limit"} if is_function else set()
        used = [name for name in self._cells if name not in unused]
        if used == self._used:
            return
        self._used = used
        for name, cell in self._cells.items():
            self._grid.removeWidget(cell)
            cell.setVisible(name in used)
        for place, name in enumerate(used):
            self._grid.addWidget(self._cells[name], *divmod(place, FIELDS_IN_A_ROW))

    def changes(self) -> int:
        """How many of the fields that apply are not at their defaults."""
        return sum(field_value(self._fields[name]) != self._defaults[name] for name in self._used)

    def settings(self, algorithm: Algorithm) -> Settings:
        seed = self.seed.text().strip()
        if seed and not (seed.isdecimal() and len(seed) < 20):
            raise InputError(f"The seed must be a whole number of up to 19 digits, not “{seed}”.")
        readers: dict[str, Callable[[], Any]] = {
            "time_limit": partial(number_in, self.time_limit, "time limit"),
            "target": partial(number_in, self.target, "target"),
            "gap": lambda: (percent := number_in(self.gap, "gap")) and percent / 100,
            "population": lambda: self.population.value() if self.population.value() > 1 else None,
            "max_distance": partial(number_in, self.max_distance, "maximum distance"),
            "kappa": partial(number_in, self.kappa, "strength κ"),
            "hill_climbing": self.hill_climbing.isChecked,
            "pruning": self.pruning.isChecked,
        }
        return Settings(
            algorithm=algorithm.name,
            seed=int(seed) if seed else random_seed(),
            **{name: read() for name, read in readers.items() if name in self._used},
        )

    def _reset(self) -> None:
        for name, field in self._fields.items():
            set_field(field, self._defaults[name])
