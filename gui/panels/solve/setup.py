"""The choices before a run: algorithm, bias and start, with the reasons for them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from gui.memory import keep, recall, remember_fields
from gui.panels.instances.library import InstanceLibrary
from gui.panels.solve.advice import Advice, ask_advisor, reasons
from gui.panels.solve.bias_picker import BiasPicker
from gui.panels.solve.budget import CallBudget
from gui.panels.solve.details import Details
from gui.panels.solve.estimating import Estimator
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.start_picker import StartPicker
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, check_box, menu_button, number_in
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, form, holder, row
from gui.widgets.text import label, set_role, tip
from solver.operations.solving import RunRequest
from solver.problems.problem import AnyProblem, BlackBox
from solver.runtime.errors import InputError
from solver.runtime.pools import core_count
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, Algorithm
from solver.search.settings import Settings

if TYPE_CHECKING:
    from solver.store.fitting import BiasFit

MOST_QUEUED = 20_000
# Listed only while the advisor's choices differ between the selected instances.
EACH_ITS_OWN = "auto"
REMEMBERED = "solve/algorithm"


class Setup(QWidget):
    def __init__(self, studio: Studio, controls: QBoxLayout) -> None:
        """`controls` go above whatever comes and goes, so that they never move."""
        super().__init__()
        self._studio = studio
        self._problems: Sequence[AnyProblem] = ()
        self._advice: Advice = {}
        self.algorithm = Dropdown(
            self._algorithms(), "Only those that take the selection are listed"
        )
        self.bias = BiasPicker(studio)
        self.start = StartPicker(studio)
        self.estimator = Estimator(studio, self)
        self.estimate_button = menu_button(
            "Estimate features",
            "Describe the function by the features that Advise asks for. Solving needs none.",
            {
                "By calling the function": partial(
                    InstanceLibrary.of(studio).when_current, self._estimate
                ),
                "From samples…": self.estimator.from_samples,
            },
            "quiet",
        )
        self.budget = CallBudget(studio.settings, self.estimate_button)
        self.details = Details(studio.settings)
        self.details.hide()
        self.more = button("Settings", "Show or hide further settings", self._fold)
        self.more.setCheckable(True)
        self.auto_button = button(
            "Auto",
            "Let the advisor choose the algorithm and bias, and say why",
            partial(studio.attempt, self._ask_advisor),
        )
        self.advisor = studio.worker(self)
        self.series = check_box(
            "Learn from each run", "Make a series: each run uses the bias, and then adds to it"
        )
        self.all_cores = check_box(
            f"Use all {core_count()} cores", "Search on every core at once, sharing what is found"
        )
        # Says why: the advisor's reason, or which bias is offered or refused.
        self.hint = label(role="muted", wrap=True)
        self.use_button = button("Use it", "Apply this bias", self._use_best_fit, "quiet")
        self.compare = check_box(
            "Also without it", "Make each run twice, with the same seed, to compare them", True
        )
        self._lay_out(controls)
        ticks = {"series": self.series, "all_cores": self.all_cores, "compare": self.compare}
        remember_fields(studio.settings, "solve", ticks)
        self.algorithm.activated.connect(self._remember)
        self.series.toggled.connect(self._follow_series)
        for signal in (
            self.algorithm.currentIndexChanged,
            self.bias.currentIndexChanged,
            self.bias.refreshed,
            self.details.changed,
        ):
            signal.connect(self._explain)
        self._explain()

    def _lay_out(self, controls: QBoxLayout) -> None:
        controls.addWidget(self.series)
        controls.addWidget(self.all_cores)
        self._hints = holder(row((self.hint, 1), self.use_button, self.compare))
        pickers = {"Algorithm": self.algorithm, "Bias": self.bias, "Start from": self.start}
        for picker in pickers.values():
            picker.setMinimumContentsLength(7)
        fields = {name: holder(form({name: picker})) for name, picker in pickers.items()}
        self._bias_field = fields["Bias"]
        choices = row(*((field, 1) for field in fields.values()), self.auto_button, self.more)
        strips = map(JobStrip, (self.advisor, self.start.worker, self.estimator.worker))
        parts = *strips, self.budget, self._hints, self.details
        self.setLayout(column(choices, controls, *parts, spacing=6))

    def set_problems(self, problems: Sequence[AnyProblem]) -> None:
        if list(problems) == list(self._problems):
            return
        self._problems, self._advice = problems, {}
        self._offer(self._algorithms())
        self.algorithm.setCurrentIndex(0)
        # The user's choice outlasts a selection that it could not take.
        self.algorithm.select(recall(self._studio.settings, REMEMBERED, ""))
        self.advisor.cancel()
        self.bias.set_problems(problems)
        self.start.offer_for(self._has_function())
        self._explain()

    def use_bias(self, name: str) -> None:
        """Select a bias, once the list has caught up with the workspace."""
        if not self._entry().accepts("bias"):
            self.algorithm.setCurrentIndex(0)
        self.bias.want(name)

    def runs(self) -> list[QueuedRun]:
        """What the user has asked for; raises `InputError` for a field that makes no sense."""
        repeats, fit, is_series = self.details.repeats.value(), self._fit(), self._is_series()
        if len(self._problems) * repeats > MOST_QUEUED:
            raise InputError(f"At most {MOST_QUEUED:,} runs can be queued at once.")
        if fit and fit.refusal and not is_series:
            raise InputError(f"The bias “{fit.row.name}” cannot apply: {fit.refusal}.")
        bias = self.bias.series_name() if is_series else (fit.row.name if fit else None)
        is_parallel = self.all_cores.isChecked() and self._is_shared_out()
        settings = self.details.settings(self._entry())
        if self._has_function():
            if not all(problem.counts_calls for problem in self._problems):
                raise InputError("Select either functions or instances; their budgets differ.")
            settings = self.budget.applied(settings, self._entry())
        request = RunRequest(
            settings=settings,
            resume=self.start.resume(is_seeded=bool(self.details.seed.text().strip())),
            bias=bias,
            learn=is_series,
            searches=core_count() if is_parallel else 1,
        )
        if bias and is_series:
            self.bias.want(bias)
        runs, may_leave = [], is_series and not self.bias.is_deliberate
        for problem in self._problems:
            is_advised = self.algorithm.value == EACH_ITS_OWN
            asked = request.following(self._advice[problem]) if is_advised else request
            if fit and self._is_following(fit):
                asked = asked.at_strength(self._advice[problem].kappa)
            for own in asked.repeated(repeats):
                if bias and self.compare.isChecked() and not self._has_function():
                    runs.append(QueuedRun(problem, own.without_bias()))
                runs.append(QueuedRun(problem, own, may_leave_series=may_leave))
        return runs

    def _algorithms(self) -> dict[str, str]:
        """Those that take every selected instance, in the table's order: the default first."""
        able = [one for one in ALGORITHMS.values() if all(map(one.can_take, self._problems))]
        return {one.title: one.name for one in able or [ALGORITHMS[DEFAULT_ALGORITHM]]}

    def _offer(self, options: dict[str, str]) -> None:
        self.algorithm.set_options(options)
        for place, name in enumerate(options.values()):
            summary = ALGORITHMS[name].summary if name in ALGORITHMS else ""
            self.algorithm.setItemData(place, tip(summary), Qt.ItemDataRole.ToolTipRole)

    def _entry(self) -> Algorithm:
        return ALGORITHMS.get(self.algorithm.value, ALGORITHMS[DEFAULT_ALGORITHM])

    def _has_function(self) -> bool:
        return any(problem.counts_calls for problem in self._problems)

    def _is_shared_out(self) -> bool:
        return "searches" not in self._entry().unused_settings(self._problems, False)

    def _has_only_reals(self) -> bool:
        needs = {one.needs for one in self._problems}
        return needs == {frozenset({"functions", "real"})}

    def _estimate(self) -> None:
        settings = self.budget.applied(Settings(), self._entry())
        self.estimator.by_calling(cast(BlackBox, self._problems[0]), settings)

    def _takes_bias(self) -> bool:
        return self.algorithm.value != EACH_ITS_OWN and self._entry().accepts("bias")

    def _is_series(self) -> bool:
        return self.series.isChecked() and self._takes_bias()

    def _fit(self) -> "BiasFit | None":
        return self.bias.chosen if self._takes_bias() else None

    def _ask_advisor(self) -> None:
        if self._has_only_reals():
            # The first algorithm for reals asks the advisor as it goes.
            self.algorithm.setCurrentIndex(0)
            self._remember()
            return
        target = number_in(self.details.target, "target")
        own_bias = self.bias.value if self.bias.is_deliberate and self._fit() else None
        job = partial(ask_advisor, self._studio, self._problems, target, own_bias)
        self.advisor.start(job, self._follow, message="Choosing")

    def _follow(self, advice: Advice) -> None:
        self._advice = advice
        algorithm, bias = self._advised()
        extra = {"Each its own": EACH_ITS_OWN} if algorithm == EACH_ITS_OWN else {}
        self._offer(self._algorithms() | extra)
        self.algorithm.select(algorithm)
        self.bias.select(bias)
        self._explain()

    def _advised(self) -> tuple[str, str | None]:
        """What the two lists show when they follow the advice."""
        choices = {(one.algorithm, one.bias) for one in self._advice.values()}
        return choices.pop() if len(choices) == 1 else (EACH_ITS_OWN, None)

    def _is_following(self, fit: "BiasFit | None") -> bool:
        shown = self.algorithm.value, fit and fit.row.name
        return bool(self._advice) and self._advised() == shown

    def _remember(self) -> None:
        keep(self._studio.settings, REMEMBERED, self.algorithm.value)

    def _fold(self) -> None:
        self.details.setVisible(self.more.isChecked())

    def _follow_series(self, is_series: bool) -> None:
        self.compare.setChecked(not is_series)
        self._explain()

    def _use_best_fit(self) -> None:
        if fit := self.bias.best:
            self.bias.select(fit.row.name)

    def _explain(self) -> None:
        fit, is_function = self._fit(), self._has_function()
        best = self.bias.best if self._takes_bias() and not fit else None
        is_refused = bool(fit and fit.refusal and not self._is_series())
        entry = self._entry()
        self._bias_field.setVisible(self._takes_bias())
        self.series.setVisible(self._takes_bias())
        self.auto_button.setVisible(
            bool(self._problems) and (self._has_only_reals() or not is_function)
        )
        self.all_cores.setVisible(core_count() > 1 and self._is_shared_out())
        self.estimate_button.setVisible(self._has_only_reals())
        self.budget.setVisible(is_function)
        self.budget.show_for(entry, self._problems[0].size if self._problems else 0)
        self.details.show_for(entry, self._problems, bool(fit and "splits" in fit.row.holds))
        # Settings come back from the last session, so the folded form must not hide them.
        changes = self.details.changes()
        self.more.setText(f"Settings ({changes})" if changes else "Settings")
        self.hint.setText(self._hint(fit, best).strip())
        set_role(self.hint, "bad" if is_refused else "muted")
        self.use_button.setVisible(best is not None)
        self.compare.setVisible(bool(fit or self._is_series()) and not (is_refused or is_function))
        self._hints.setVisible(bool(self.hint.text()))

    def _hint(self, fit: "BiasFit | None", best: "BiasFit | None") -> str:
        if self._is_following(fit):
            return reasons(self._advice)
        # The first algorithm needs no introduction, unless it is one that chooses others.
        is_plain = self.algorithm.currentIndex() <= 0 and not self._has_only_reals()
        return f"{'' if is_plain else self._entry().summary} {self._bias_hint(fit, best)}"

    def _bias_hint(self, fit: "BiasFit | None", best: "BiasFit | None") -> str:
        them = "these instances" if len(self._problems) > 1 else "this instance"
        offer = f"The bias “{best.row.name}” fits {them}." if best else ""
        if self._is_series():
            name = self.bias.series_name()
            if fit and fit.row.name != name:
                return f"“{fit.row.name}” is of other problems, so each run adds to “{name}”."
            if fit and not fit.refusal:
                return f"Each run uses “{name}”, and adds to it."
            return f"Each run adds to {'' if fit else 'a new bias, '}“{name}”. {offer}"
        if fit and fit.refusal:
            return f"This bias cannot apply: {fit.refusal}."
        return fit.reason[:1].upper() + fit.reason[1:] if fit else offer
