"""What the runs made with and without a bias show, and how sure that is."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.layout import row
from gui.widgets.text import label, set_role
from solver.operations.verdicts import BiasVerdict, RunPair, judge_bias

Pair = tuple[QueuedRun, QueuedRun]


def twins(runs: Sequence[QueuedRun]) -> list[Pair]:
    """Each finished run with the bias used last, after its unbiased twin."""
    finished = [run for run in runs if run.result]
    plain = {(run.problem, run.request): run for run in finished if run.is_unbiased}
    biased = [run for run in finished if run.has_bias]
    method = biased[-1].method if biased else None
    pairs = [
        (plain.get((run.problem, run.request.without_bias())), run)
        for run in biased
        if run.method == method
    ]
    return [(twin, run) for twin, run in pairs if twin]


class Verdict(QWidget):
    """Hidden until there is a pair of runs to judge."""

    def __init__(self, studio: Studio, test: Callable[[], object]) -> None:
        super().__init__()
        self._worker = studio.worker(self)
        self._pairs: list[Pair] = []
        self.message = label(wrap=True)
        tooltip = (
            "Set up a short experiment on the paper's hBOA, where a bias gains most: each side "
            "gets its best fixed population"
        )
        self.setLayout(row((self.message, 1), button("Test as in the paper", tooltip, test)))
        self.hide()

    def show_runs(self, runs: Sequence[QueuedRun]) -> None:
        pairs = twins(runs)
        if pairs == self._pairs:
            return
        self._pairs = pairs
        if pairs:
            name = pairs[-1][1].request.bias or ""
            results = [
                RunPair(one.result, other.result, one.problem.sign)
                for one, other in pairs
                if one.result and other.result
            ]
            # In a job, since the statistics take a while to import.
            self._worker.start(lambda _: judge_bias(name, results), self._show)
        else:
            self._worker.cancel()
            self.hide()

    def _show(self, finding: BiasVerdict) -> None:
        self.message.setText(finding.text)
        set_role(self.message, finding.tone)
        self.show()
