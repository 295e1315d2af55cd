"""The list of biases, each as it stands with the selected instances."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from gui.memory import keep, recall
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from gui.widgets.text import free_name
from solver.operations.series_choice import series_for, series_stem
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from solver.store.fitting import BiasFit

REMEMBERED = "solve/bias"


class BiasPicker(Dropdown):
    refreshed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(
            {"No bias": None}, "Experience from earlier runs, to make this one cheaper"
        )
        self._studio = studio
        self._worker = studio.worker(self)
        self._problems: Sequence[AnyProblem] = ()
        self._fits: dict[str, BiasFit] = {}
        # Selected as soon as the list has it.
        self._wanted: str = recall(studio.settings, REMEMBERED, "")
        # The user has picked it for this very selection, rather than left it there.
        self.is_deliberate = False
        # For each bias asked about, the series that the first instance would add to.
        self._homes: dict[str, str] = {}
        self._placer = studio.worker(self)
        self.currentIndexChanged.connect(self._remember)
        self.activated.connect(self._insist)
        studio.workspace_changed.connect(self._refresh)

    @property
    def chosen(self) -> "BiasFit | None":
        return self._fits.get(self.value)

    @property
    def best(self) -> "BiasFit | None":
        return next(
            (one for one in self._fits.values() if one.same_family and not one.refusal), None
        )

    def set_problems(self, problems: Sequence[AnyProblem]) -> None:
        self._problems, self._homes, self.is_deliberate = problems, {}, False
        self._refresh()

    def want(self, name: str) -> None:
        self._wanted = name
        self._refresh()

    def series_name(self) -> str:
        """The bias that a series adds to: the chosen one if it is of such problems, or another."""
        if self.value:
            return self.value if self.is_deliberate else self._homes.get(self.value, self.value)
        stem = series_stem(self._problems[0]) if self._problems else "series"
        return self._wanted or free_name(stem, set(self._fits))

    def _insist(self) -> None:
        self.is_deliberate = bool(self.value)
        self.refreshed.emit()

    def _remember(self) -> None:
        self._wanted = ""
        keep(self._studio.settings, REMEMBERED, self.value or "")
        self._find_home()

    def _find_home(self) -> None:
        if self._problems and (name := self.value):
            problem, workspace, homes = self._problems[0], self._studio.workspace, self._homes

            def note(home: str) -> None:
                homes[name] = home
                self.refreshed.emit()

            self._placer.start(lambda _: series_for(workspace(), problem, name), note)

    def _refresh(self) -> None:
        if self._problems:
            self._worker.start(partial(_fits_for_all, self._studio, self._problems), self._show)

    def _show(self, fits: "list[BiasFit]") -> None:
        self._fits = {fit.row.name: fit for fit in fits}
        options: dict[str, str | None] = {"No bias": None}
        for name, fit in self._fits.items():
            options[f"{name} (cannot apply)" if fit.refusal else f"{name} "] = name
        self.set_options(options)
        if self._wanted in self._fits:
            self.select(self._wanted)
            self._wanted = ""
        self._find_home()
        self.refreshed.emit()


def _fits_for_all(
    studio: Studio, problems: Sequence[AnyProblem], progress: Progress
) -> "list[BiasFit]":
    """Each bias as it stands with the instance that it suits least."""
    from solver.store.fitting import offer_biases

    def misfit(fit: "BiasFit") -> tuple[bool, bool]:
        return bool(fit.refusal), not fit.same_family

    kinds = {(one.family, one.size, one.distances is None): one for one in problems}
    worst: dict[str, BiasFit] = {}
    for problem in kinds.values():
        progress.check()
        for fit in offer_biases(studio.workspace(), problem):
            if fit.refusal and len(kinds) > 1:
                fit = fit._replace(refusal=f"{fit.refusal} ({problem.name})")
            worst[fit.row.name] = max(worst.get(fit.row.name, fit), fit, key=misfit)
    return sorted(worst.values(), key=misfit)
