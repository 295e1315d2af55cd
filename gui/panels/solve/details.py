"""The settings of a run that few people need."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from gui.panels.methods import PRUNING_HELP
from gui.widgets.controls import check_box, number_in, text_field, whole_number
from gui.widgets.layout import STRETCH, column, form, row
from solver.operations.solving import random_seed
from solver.runtime.errors import InputError
from solver.search.algorithms import OPTIONS, Algorithm, can_be_given
from solver.search.settings import DEFAULT_TIME_LIMIT, MAX_POPULATION, Settings

MOST_REPEATS = 1000


class Details(QWidget):
    """The fields of `Settings`."""

    def __init__(self) -> None:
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
        self.all_cores = check_box("All cores", "Search on every core at once, and keep the best")
        general = {
            "Time limit (s)": self.time_limit,
            "Target": self.target,
            "Runs each": self.repeats,
            "Seed": self.seed,
        }
        special = {
            "Population": self.population,
            "Strength κ": self.kappa,
            "Max. distance": self.max_distance,
        }
        switches = row(self.hill_climbing, self.pruning, self.all_cores, STRETCH)
        self.setLayout(row((form(general), 1), (column(form(special), switches), 1), spacing=16))

    def enable_for(self, algorithm: Algorithm, biased: bool) -> None:
        for option in OPTIONS.keys() & vars(self):
            getattr(self, option).setEnabled(can_be_given(option, algorithm.name))
        self.kappa.setEnabled(biased)
        self.pruning.setEnabled(biased)

    def settings(self, algorithm: str, biased: bool) -> Settings:
        seed = self.seed.text().strip()
        if seed and not (seed.isdecimal() and len(seed) < 20):
            raise InputError(f"The seed must be a whole number of up to 19 digits, not “{seed}”.")
        settings = Settings(
            algorithm=algorithm,
            seed=int(seed) if seed else random_seed(),
            target=number_in(self.target, "target"),
            time_limit=number_in(self.time_limit, "time limit"),
        )
        special: dict[str, Any] = {
            "population": self.population.value() if self.population.value() > 1 else None,
            "hill_climbing": self.hill_climbing.isChecked(),
            "max_distance": number_in(self.max_distance, "maximum distance"),
        }
        return replace(
            settings,
            kappa=number_in(self.kappa, "strength κ") if biased else None,
            pruning=self.pruning.isChecked() or not biased,
            **{key: one for key, one in special.items() if can_be_given(key, algorithm)},
        )
