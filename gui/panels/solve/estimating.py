"""Describing a function of reals by the features that the Advise page asks for."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.instances.function_form import TABLES
from gui.studio import Studio
from gui.widgets.text import counted
from solver.problems.problem import BlackBox
from solver.runtime.progress import Progress
from solver.search.settings import Settings

if TYPE_CHECKING:
    from fca.advisor.estimation import Estimate


class Estimator(QObject):
    def __init__(self, studio: Studio, panel: QWidget) -> None:
        super().__init__(panel)
        self._studio, self._panel = studio, panel
        self.worker = studio.worker(self)

    def by_calling(self, function: BlackBox, settings: Settings) -> None:
        def job(progress: Progress) -> "Estimate":
            from fca.advisor.estimation import estimate_features

            return estimate_features(
                function,
                settings.max_calls,
                progress=progress,
                workspace=self._studio.workspace(),
                workers=settings.workers,
            )

        self._start(job, "call")

    def from_samples(self) -> None:
        title = "Choose samples: a column for each variable, and the value last"
        if path := dialogs.open_file(self._panel, title, TABLES):

            def job(_progress: Progress) -> "Estimate":
                from fca.advisor.estimation import estimate_from_samples

                return estimate_from_samples(path)

            self._start(job, "sample")

    def _start(self, job: Callable[[Progress], "Estimate"], unit: str) -> None:
        self.worker.start(job, partial(self._send, unit), message="Estimating features")

    def _send(self, unit: str, estimate: "Estimate") -> None:
        self._studio.open("advise", estimate)
        guesses = "\n".join(map(str, estimate.guesses))
        is_unsure = any(guess.level is None for guess in estimate.guesses)
        self._studio.notify(
            f"Features were estimated from {counted(estimate.evaluations, unit)}."
            + " What they could not tell is left unknown." * is_unsure,
            ("Details", partial(dialogs.show_text, self._panel, "Features", guesses)),
        )
