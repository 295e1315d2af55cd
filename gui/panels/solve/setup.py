"""The choices before a run: algorithm, bias, and the settings that few need."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gui.panels.methods import ALGORITHM_NAMES
from gui.panels.solve.queue import Run
from gui.studio import Studio
from gui.widgets.controls import Choice, button, check_box, number_in, text_field, whole_number
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.text import label, set_role
from solver.experiments.pools import core_count
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.search.settings import DEFAULT_TIME_LIMIT, MAX_POPULATION, Settings
from solver.store.solving import repeated

if TYPE_CHECKING:
    from solver.store.fitting import Offer

MOST_REPEATS = 1000
MOST_QUEUED = 20_000
ALGORITHM_HELP = (
    "hBOA learns which variables depend on which, and can use a bias. Annealing and iterated "
    "local search build no model, and are often quicker on spin glasses and max-cut. Exact proves "
    "the optimum, or says at once that the instance is out of its reach."
)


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
        switches = row(self.hill_climbing, self.all_cores, STRETCH)
        self.setLayout(row((form(general), 1), (column(form(special), switches), 1), spacing=16))

    def enable_for(self, algorithm: str, biased: bool) -> None:
        for field in (self.population, self.max_distance, self.hill_climbing):
            field.setEnabled(algorithm == "hboa")
        self.kappa.setEnabled(biased)

    def settings(self, algorithm: str, biased: bool) -> Settings:
        seed = self.seed.text().strip()
        if seed and not (seed.isdecimal() and len(seed) < 20):
            raise InputError(f"The seed must be a whole number of up to 19 digits, not “{seed}”.")
        settings = Settings(
            algorithm=algorithm,
            seed=int(seed) if seed else secrets.randbelow(10**9),
            target=number_in(self.target, "target"),
            time_limit=number_in(self.time_limit, "time limit"),
        )
        if algorithm != "hboa":
            return settings
        return replace(
            settings,
            population=self.population.value() if self.population.value() > 1 else None,
            hill_climbing=self.hill_climbing.isChecked(),
            kappa=number_in(self.kappa, "strength κ") if biased else None,
            max_distance=number_in(self.max_distance, "maximum distance"),
        )


class Setup(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        self._problems: Sequence[AnyProblem] = ()
        self._offers: dict[str, Offer] = {}
        self._wanted: str | None = None
        self.algorithm = Choice(
            {name: key for key, name in ALGORITHM_NAMES.items()}, ALGORITHM_HELP
        )
        self.bias = Choice(
            {"No bias": None}, "Experience from earlier runs, to guide hBOA's models"
        )
        self.details = Details()
        self.details.hide()
        self.more = button("Settings", "Show or hide further settings", self._fold)
        self.more.setCheckable(True)
        # Says why: which bias is offered or refused, and for what reason.
        self.hint = label(role="muted", wrap=True)
        self.use_button = button("Use it", "Apply this bias", self._use_best_offer, "quiet")
        self.compare = check_box(
            "Also without it", "Make each run twice, with the same seed, to compare them", True
        )
        self._advice = holder(row((self.hint, 1), self.use_button, self.compare))
        self.choices = row(
            (form({"Algorithm": self.algorithm}), 2), (form({"Bias": self.bias}), 2), self.more
        )
        self.setLayout(column(self.choices, self._advice, self.details))
        self.algorithm.currentIndexChanged.connect(self._explain)
        self.bias.currentIndexChanged.connect(self._explain)
        studio.workspace_changed.connect(self._find_offers)
        self._explain()

    def set_problems(self, problems: Sequence[AnyProblem]) -> None:
        self._problems = problems
        self._find_offers()

    def use_bias(self, name: str) -> None:
        """Select a bias, once the list has caught up with the workspace."""
        self._wanted = name
        self.algorithm.select("hboa")
        self._find_offers()

    def runs(self) -> list[Run]:
        """What the user has asked for; raises `InputError` for a field that makes no sense."""
        offer = self._chosen_offer()
        if offer and offer.refusal:
            raise InputError(f"The bias “{offer.row.name}” cannot apply: {offer.refusal}.")
        settings = self.details.settings(self.algorithm.value, offer is not None)
        if len(self._problems) * self.details.repeats.value() > MOST_QUEUED:
            raise InputError(f"At most {MOST_QUEUED:,} runs can be queued at once.")
        searches = core_count() if self.details.all_cores.isChecked() else 1
        runs = []
        for problem in self._problems:
            for own in repeated(settings, self.details.repeats.value()):
                if offer is None:
                    runs.append(Run(problem, own, searches=searches))
                    continue
                if self.compare.isChecked():
                    plain = replace(own, kappa=None, max_distance=None)
                    runs.append(Run(problem, plain, searches=searches))
                runs.append(Run(problem, own, offer.row.name, offer.row, searches))
        return runs

    def _chosen_offer(self) -> "Offer | None":
        return self._offers.get(self.bias.value) if self.algorithm.value == "hboa" else None

    def _fold(self) -> None:
        self.details.setVisible(self.more.isChecked())

    def _find_offers(self) -> None:
        def find(_progress: object) -> "list[Offer]":
            from solver.store.fitting import offer_biases

            return offer_biases(self._studio.workspace(), problem)

        if self._problems:
            problem = self._problems[0]
            self._worker.start(find, self._show_offers)

    def _show_offers(self, offers: "list[Offer]") -> None:
        self._offers = {offer.row.name: offer for offer in offers}
        options: dict[str, str | None] = {"No bias": None}
        for name, offer in self._offers.items():
            options[f"{name} (cannot apply)" if offer.refusal else f"{name} "] = name
        self.bias.set_options(options)
        if self._wanted:
            self.bias.select(self._wanted)
            self._wanted = None
        self._explain()

    def _best_offer(self) -> "Offer | None":
        fitting = (one for one in self._offers.values() if one.same_family and not one.refusal)
        return next(fitting, None) if self.algorithm.value == "hboa" else None

    def _use_best_offer(self) -> None:
        if offer := self._best_offer():
            self.bias.select(offer.row.name)

    def _explain(self) -> None:
        chosen, best = self._chosen_offer(), self._best_offer()
        self.bias.setEnabled(self.algorithm.value == "hboa")
        self.details.enable_for(self.algorithm.value, chosen is not None)
        if chosen and chosen.refusal:
            self.hint.setText(f"This bias cannot apply: {chosen.refusal}.")
        elif chosen:
            self.hint.setText(chosen.reason[:1].upper() + chosen.reason[1:])
        elif best:
            self.hint.setText(f"The bias “{best.row.name}” fits this instance.")
        set_role(self.hint, "bad" if chosen and chosen.refusal else "muted")
        self.use_button.setVisible(not chosen)
        self.compare.setVisible(chosen is not None and not chosen.refusal)
        self._advice.setVisible(bool(chosen or best))
