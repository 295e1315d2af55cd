"""What the runs made with and without a bias show, and how sure that is."""

from collections import defaultdict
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
    plain = defaultdict(list)
    for run in finished:
        if run.is_unbiased:
            plain[run.problem, run.settings.seed].append(run)
    biased = [run for run in finished if run.has_bias]
    method = biased[-1].method if biased else None
    pairs = [
        (twin_of(run, plain[run.problem, run.settings.seed]), run)
        for run in biased
        if run.method == method
    ]
    return [(twin, run) for twin, run in pairs if twin]


def are_twins(plain: QueuedRun, biased: QueuedRun) -> bool:
    is_pair = plain.problem is biased.problem and plain.is_unbiased and biased.has_bias
    return is_pair and plain.request == biased.request.without_bias()


def twin_of(run: QueuedRun, runs: Sequence[QueuedRun]) -> QueuedRun | None:
    """The latest run that is the same but for a bias."""
    alike = (one for one in reversed(runs) if one.problem is run.problem)
    return next((one for one in alike if are_twins(one, run) or are_twins(run, one)), None)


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
