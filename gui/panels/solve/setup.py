"""The choices before a run: algorithm and bias, with the reasons for them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLayout, QWidget

from fca.advisor.discrete import choose
from gui.panels.methods import ALGORITHM_NAMES, method_name, with_names
from gui.panels.solve.details import Details
from gui.panels.solve.queue import Run
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, check_box, number_in
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, form, holder, row
from gui.widgets.text import label, set_role
from solver.operations.solving import AlgorithmChoice, RunRequest, choose_for
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.pools import core_count
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, Algorithm

if TYPE_CHECKING:
    from solver.store.fitting import BiasFit

MOST_QUEUED = 20_000
TITLES = {name: key for key, name in ALGORITHM_NAMES.items()}
# Listed only while the advisor's choices differ between the selected instances.
EACH_ITS_OWN = "auto"
ALGORITHM_HELP = "\n".join(f"{one.title}: {one.summary}" for one in ALGORITHMS.values())


class Setup(QWidget):
    def __init__(self, studio: Studio, controls: QLayout) -> None:
        """`controls` go above whatever comes and goes, so that they never move."""
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        self._problems: Sequence[AnyProblem] = ()
        self._offers: dict[str, BiasFit] = {}
        self._wanted: str | None = None
        self.algorithm = Dropdown(TITLES, ALGORITHM_HELP)
        self.bias = Dropdown(
            {"No bias": None}, "Experience from earlier runs, to guide hBOA's models"
        )
        self.details = Details()
        self.details.hide()
        self.more = button("Settings", "Show or hide further settings", self._fold)
        self.more.setCheckable(True)
        self.auto_button = button(
            "Auto",
            "Let the advisor choose the algorithm and bias, and say why",
            partial(studio.attempt, self._ask_advisor),
        )
        self.advisor = studio.worker(self)
        self._advice: dict[AnyProblem, AlgorithmChoice] = {}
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
        self.setLayout(column(choices, controls, JobStrip(self.advisor), self._hints, self.details))
        self.algorithm.currentIndexChanged.connect(self._explain)
        self.bias.currentIndexChanged.connect(self._explain)
        studio.workspace_changed.connect(self._find_offers)
        self._explain()

    def set_problems(self, problems: Sequence[AnyProblem]) -> None:
        self._problems, self._advice = problems, {}
        self.algorithm.set_options(TITLES)
        self.advisor.cancel()
        self.auto_button.setEnabled(bool(problems))
        self._explain()
        self._find_offers()

    def use_bias(self, name: str) -> None:
        """Select a bias, once the list has caught up with the workspace."""
        self._wanted = name
        if not self._entry().accepts("bias"):
            self.algorithm.select(DEFAULT_ALGORITHM)
        self._find_offers()

    def runs(self) -> list[Run]:
        """What the user has asked for; raises `InputError` for a field that makes no sense."""
        if len(self._problems) * self.details.repeats.value() > MOST_QUEUED:
            raise InputError(f"At most {MOST_QUEUED:,} runs can be queued at once.")
        offer, repeats = self._chosen_offer(), self.details.repeats.value()
        if offer and offer.refusal:
            raise InputError(f"The bias “{offer.row.name}” cannot apply: {offer.refusal}.")
        request = RunRequest(
            settings=self.details.settings(self._entry().name, offer is not None),
            bias=offer.row.name if offer else None,
            searches=core_count() if self.details.all_cores.isChecked() else 1,
        )
        runs = []
        for problem in self._problems:
            is_advised = self.algorithm.value == EACH_ITS_OWN
            asked = request.following(self._advice[problem]) if is_advised else request
            for own in asked.repeated(repeats):
                if offer and self.compare.isChecked():
                    runs.append(Run(problem, own.without_bias()))
                runs.append(Run(problem, own))
        return runs

    def _entry(self) -> Algorithm:
        return ALGORITHMS.get(self.algorithm.value, ALGORITHMS[DEFAULT_ALGORITHM])

    def _takes_bias(self) -> bool:
        return self.algorithm.value != EACH_ITS_OWN and self._entry().accepts("bias")

    def _chosen_offer(self) -> "BiasFit | None":
        return self._offers.get(self.bias.value) if self._takes_bias() else None

    def _ask_advisor(self) -> None:
        problems, target = self._problems, number_in(self.details.target, "target")

        def ask(progress: Progress) -> dict[AnyProblem, AlgorithmChoice]:
            from gui.compiling import watching_compiler

            advice: dict[AnyProblem, AlgorithmChoice] = {}
            with watching_compiler(progress):
                for problem in problems:
                    progress.check()
                    progress.report("Choosing", len(advice), len(problems))
                    advice[problem] = choose_for(choose, self._studio.workspace(), problem, target)
            return advice

        self.advisor.start(ask, self._follow, message="Choosing")

    def _follow(self, advice: dict[AnyProblem, AlgorithmChoice]) -> None:
        self._advice = advice
        algorithm, bias = self._advised()
        extra = {"Each its own": EACH_ITS_OWN} if algorithm == EACH_ITS_OWN else {}
        self.algorithm.set_options(TITLES | extra)
        self.algorithm.select(algorithm)
        self.bias.select(bias)
        self._explain()

    def _advised(self) -> tuple[str, str | None]:
        """What the two lists show when they follow the advice."""
        choices = {(one.algorithm, one.bias) for one in self._advice.values()}
        return choices.pop() if len(choices) == 1 else (EACH_ITS_OWN, None)

    def _fold(self) -> None:
        self.details.setVisible(self.more.isChecked())

    def _find_offers(self) -> None:
        if self._problems:
            find = partial(_offers_for_all, self._studio, self._problems)
            self._worker.start(find, self._show_offers)

    def _show_offers(self, offers: "list[BiasFit]") -> None:
        self._offers = {offer.row.name: offer for offer in offers}
        options: dict[str, str | None] = {"No bias": None}
        for name, offer in self._offers.items():
            options[f"{name} (cannot apply)" if offer.refusal else f"{name} "] = name
        self.bias.set_options(options)
        if self._wanted:
            self.bias.select(self._wanted)
            self._wanted = None
        self._explain()

    def _best_offer(self) -> "BiasFit | None":
        fitting = (one for one in self._offers.values() if one.same_family and not one.refusal)
        return next(fitting, None) if self._takes_bias() else None

    def _use_best_offer(self) -> None:
        if offer := self._best_offer():
            self.bias.select(offer.row.name)

    def _explain(self) -> None:
        chosen, best = self._chosen_offer(), self._best_offer()
        self.bias.setEnabled(self._takes_bias())
        self.details.enable_for(self._entry(), chosen is not None)
        if self._advice and self._advised() == (self.algorithm.value, chosen and chosen.row.name):
            self.hint.setText(_reasons(self._advice))
        elif chosen and chosen.refusal:
            self.hint.setText(f"This bias cannot apply: {chosen.refusal}.")
        elif chosen:
            self.hint.setText(chosen.reason[:1].upper() + chosen.reason[1:])
        elif best:
            them = "these instances" if len(self._problems) > 1 else "this instance"
            self.hint.setText(f"The bias “{best.row.name}” fits {them}.")
        else:
            self.hint.clear()
        set_role(self.hint, "bad" if chosen and chosen.refusal else "muted")
        self.use_button.setVisible(bool(best and not chosen))
        self.compare.setVisible(chosen is not None and not chosen.refusal)
        self._hints.setVisible(bool(self.hint.text()))


def _offers_for_all(
    studio: Studio, problems: Sequence[AnyProblem], progress: Progress
) -> "list[BiasFit]":
    """Each bias as it stands with the instance that it suits least."""
    from solver.store.fitting import offer_biases

    def misfit(offer: "BiasFit") -> tuple[bool, bool]:
        return bool(offer.refusal), not offer.same_family

    kinds = {(one.family, one.size, one.distances is None): one for one in problems}
    worst: dict[str, BiasFit] = {}
    for problem in kinds.values():
        progress.check()
        for offer in offer_biases(studio.workspace(), problem):
            if offer.refusal and len(kinds) > 1:
                offer = offer._replace(refusal=f"{offer.refusal} ({problem.name})")
            worst[offer.row.name] = max(worst.get(offer.row.name, offer), offer, key=misfit)
    return sorted(worst.values(), key=misfit)


def _reasons(advice: dict[AnyProblem, AlgorithmChoice]) -> str:
    problem, first = next(iter(advice.items()))
    if len(advice) == 1:
        return with_names(first.reason)
    methods = Counter(
        method_name(one.algorithm) + (f" + {one.bias}" if one.bias else "")
        for one in advice.values()
    )
    if len(methods) == 1:
        return f"The same for all {len(advice):,}. For {problem.name}: {with_names(first.reason)}"
    shares = ", ".join(f"{method} for {count:,}" for method, count in methods.most_common())
    return f"{shares}. Select one instance and press Auto for the reason."
