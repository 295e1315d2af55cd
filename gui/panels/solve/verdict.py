"""What the runs made with and without a bias show, and how sure that is."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from gui.panels.solve.queue import Run, unbiased
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.layout import row
from gui.widgets.text import counted, duration, label, set_role
from solver.experiments.statistics import speedup
from solver.search.result import Result

Pair = tuple[Run, Run]
# On shorter runs, working out distances costs about as much as a bias saves.
SHORT_RUN_SECONDS = 0.02
FEWEST_PAIRS = 3


class Finding(NamedTuple):
    text: str
    # The role of its label: good, bad, or "" for what may be chance.
    role: str = ""


def twins(runs: Sequence[Run]) -> list[Pair]:
    """Each finished run with the bias used last, after its unbiased twin."""
    finished = [run for run in runs if run.result]
    plain = {(run.problem, run.settings): run for run in finished if run.is_plain_hboa}
    biased = [run for run in finished if run.bias]
    method = biased[-1].method if biased else None
    pairs = [
        (plain.get((run.problem, unbiased(run.settings))), run)
        for run in biased
        if run.method == method
    ]
    return [(twin, run) for twin, run in pairs if twin]


def judge(pairs: Sequence[Pair]) -> Finding:
    timed: list[tuple[float, float]] = []
    leads: list[float] = []
    for plain, biased in pairs:
        assert plain.result and biased.result
        if plain.result.reached and biased.result.reached:
            timed.append((plain.result.cpu_seconds, biased.result.cpu_seconds))
        else:
            before, after = (
                _merit(one, plain.problem.sign) for one in (plain.result, biased.result)
            )
            leads.append((after > before) - (after < before))
    text, role = _by_time(timed) if timed else Finding("")
    typical = statistics.median(plain for plain, _ in timed) if timed else math.inf
    if leads:
        text += (
            f" {'In' if timed else 'in'} {counted(len(leads), 'pair')} a run reached no target; "
            f"the biased one ended better in {leads.count(1):,} and worse in {leads.count(-1):,}."
        )
    elif role != "good" and typical < SHORT_RUN_SECONDS:
        text, role = f"{text} Runs of {duration(typical)} are too short for a bias to pay.", ""
    return Finding(f"With “{pairs[-1][1].bias_name}”: {text.strip()}", role)


def _merit(result: Result, sign: float) -> float:
    return -math.inf if result.best is None else sign * result.best


def _by_time(seconds: Sequence[tuple[float, float]]) -> Finding:
    gain = speedup(*zip(*seconds, strict=True))
    is_faster = gain.value >= 1
    value, *ends = (one if is_faster else 1 / one for one in gain[:3])
    change = f"{value:.2f}× {'faster' if is_faster else 'slower'}"
    change += f" over {counted(len(seconds), 'pair')}"
    if len(seconds) < FEWEST_PAIRS:
        return Finding(f"{change}, too few to tell that from chance.")
    if min(ends) <= 1:
        return Finding(
            f"no clear difference over {len(seconds):,} pairs; a speedup of {gain} is within noise."
        )
    interval = f"95% interval {min(ends):.2f} to {max(ends):.2f}"
    return Finding(f"{change} ({interval}).", "good" if is_faster else "bad")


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

    def show_runs(self, runs: Sequence[Run]) -> None:
        pairs = twins(runs)
        if pairs == self._pairs:
            return
        self._pairs = pairs
        if pairs:
            # In a job, since the statistics take a while to import.
            self._worker.start(lambda _: judge(pairs), self._show)
        else:
            self._worker.cancel()
            self.hide()

    def _show(self, finding: Finding) -> None:
        self.message.setText(finding.text)
        set_role(self.message, finding.role)
        self.show()
