"""The choices before a run: algorithm and bias, with the reasons for them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from fca.advisor.discrete import choose
from gui.panels.methods import ALGORITHM_NAMES
from gui.panels.solve.details import Details
from gui.panels.solve.queue import Run
from gui.studio import Studio
from gui.widgets.controls import Choice, button, check_box
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, form, holder, row
from gui.widgets.text import label, set_role
from solver.experiments.pools import core_count
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store.solving import Choice as Advice
from solver.store.solving import repeated

if TYPE_CHECKING:
    from solver.store.fitting import Offer

MOST_QUEUED = 20_000
ALGORITHM_HELP = (
    "hBOA learns which variables depend on which, and can use a bias. Annealing and iterated "
    "local search build no model, and are often quicker on spin glasses and max-cut. Exact proves "
    "the optimum, or says at once that the instance is out of its reach."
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
        self.auto_button = button(
            "Auto", "Let the advisor choose the algorithm and bias, and say why", self._ask_advisor
        )
        self.advisor = studio.worker(self)
        self._advice: Advice | None = None
        # Says why: the advisor's reason, or which bias is offered or refused.
        self.hint = label(role="muted", wrap=True)
        self.use_button = button("Use it", "Apply this bias", self._use_best_offer, "quiet")
        self.compare = check_box(
            "Also without it", "Make each run twice, with the same seed, to compare them", True
        )
        self._hints = holder(row((self.hint, 1), self.use_button, self.compare))
        choices = row(
            (form({"Algorithm": self.algorithm}), 2),
            (form({"Bias": self.bias}), 2),
            self.auto_button,
            self.more,
        )
        self.setLayout(column(choices, JobStrip(self.advisor), self._hints, self.details))
        self.algorithm.currentIndexChanged.connect(self._explain)
        self.bias.currentIndexChanged.connect(self._explain)
        studio.workspace_changed.connect(self._find_offers)
        self._explain()

    def set_problems(self, problems: Sequence[AnyProblem]) -> None:
        self._problems, self._advice = problems, None
        self.advisor.cancel()
        self.auto_button.setEnabled(bool(problems))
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

    def _ask_advisor(self) -> None:
        def ask(progress: Progress) -> Advice:
            from gui.compiling import watching_compiler

            with watching_compiler(progress):
                advice = choose(problem, self._studio.workspace())
            return replace(advice, reason=about + advice.reason)

        if self._problems:
            problem = self._problems[0]
            about = f"For {problem.name}, the first selected. " * (len(self._problems) > 1)
            self.advisor.start(ask, self._follow, message="Choosing")

    def _follow(self, advice: Advice) -> None:
        self._advice = advice
        self.algorithm.select(advice.algorithm)
        self.bias.select(advice.bias)
        self._explain()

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
        advice, setting = self._advice, (self.algorithm.value, chosen and chosen.row.name)
        if advice and (advice.algorithm, advice.bias) == setting:
            self.hint.setText(advice.reason)
        elif chosen and chosen.refusal:
            self.hint.setText(f"This bias cannot apply: {chosen.refusal}.")
        elif chosen:
            self.hint.setText(chosen.reason[:1].upper() + chosen.reason[1:])
        elif best:
            self.hint.setText(f"The bias “{best.row.name}” fits this instance.")
        else:
            self.hint.clear()
        set_role(self.hint, "bad" if chosen and chosen.refusal else "muted")
        self.use_button.setVisible(bool(best and not chosen))
        self.compare.setVisible(chosen is not None and not chosen.refusal)
        self._hints.setVisible(bool(self.hint.text()))
