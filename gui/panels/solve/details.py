"""The settings of a run that few people need."""

from typing import Any

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QWidget

from gui.memory import Field, change_signal, field_value, remember_fields, set_field
from gui.panels.methods import PRUNING_HELP
from gui.widgets.controls import button, check_box, number_in, text_field, whole_number
from gui.widgets.layout import STRETCH, column, form, row
from solver.operations.solving import random_seed
from solver.runtime.errors import InputError
from solver.search.algorithms import OPTIONS, Algorithm
from solver.search.settings import DEFAULT_TIME_LIMIT, MAX_POPULATION, Settings

MOST_REPEATS = 1000


class Details(QWidget):
    """The fields of `Settings`. One that does not apply is greyed out, and ignored."""

    changed = Signal()

    def __init__(self, memory: QSettings) -> None:
        super().__init__()
        self.time_limit = text_field(
            "none", "Stop after this many CPU seconds", f"{DEFAULT_TIME_LIMIT:g}"
        )
        self.target = text_field("the optimum", "Stop at this value, in the instance's own units")
        self.repeats = whole_number(1, 1, MOST_REPEATS, "Runs of each instance; seeds count up")
        self.seed = text_field("random", "The same seed repeats the same run")
        self.population = whole_number(
            1,
            1,
            MAX_POPULATION,
            "A number runs the paper's hBOA once at that size, with no restart",
        )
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
        limits = form({"Time limit (s)": self.time_limit, "Target": self.target})
        repeats = form({"Runs each": self.repeats, "Seed": self.seed})
        models = form({"Population": self.population, "Max. distance": self.max_distance})
        reset = button("Reset", "Go back to the default settings", self._reset, "quiet")
        switches = row(self.hill_climbing, self.pruning, STRETCH, reset)
        last = column(form({"Bias strength κ": self.kappa}), switches)
        self.setLayout(row((limits, 1), (repeats, 1), (models, 1), (last, 1), spacing=16))

    def enable_for(self, algorithm: Algorithm, biased: bool, is_function: bool) -> None:
        for option in OPTIONS.keys() & self._fields:
            self._fields[option].setEnabled(algorithm.accepts(option))
        self.time_limit.setEnabled(not is_function)
        self.kappa.setEnabled(biased)
        self.pruning.setEnabled(biased)

    def changes(self) -> int:
        """How many of the fields that apply are not at their defaults."""
        return sum(
            field.isEnabled() and field_value(field) != self._defaults[name]
            for name, field in self._fields.items()
        )

    def settings(self, algorithm: Algorithm, biased: bool, is_function: bool) -> Settings:
        seed = self.seed.text().strip()
        if seed and not (seed.isdecimal() and len(seed) < 20):
            raise InputError(f"The seed must be a whole number of up to 19 digits, not “{seed}”.")
        special: dict[str, Any] = {
            "population": self.population.value() if self.population.value() > 1 else None,
            "hill_climbing": self.hill_climbing.isChecked(),
            "max_distance": number_in(self.max_distance, "maximum distance"),
        }
        return Settings(
            algorithm=algorithm.name,
            seed=int(seed) if seed else random_seed(),
            target=number_in(self.target, "target"),
            time_limit=None if is_function else number_in(self.time_limit, "time limit"),
            kappa=number_in(self.kappa, "strength κ") if biased else None,
            pruning=self.pruning.isChecked() or not biased,
            **{option: value for option, value in special.items() if algorithm.accepts(option)},
        )

    def _reset(self) -> None:
        for name, field in self._fields.items():
            set_field(field, self._defaults[name])
