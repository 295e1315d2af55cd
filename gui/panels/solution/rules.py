"""The rules that a run's good solutions follow, and the way to their lattice."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt

from gui.panels.solution.inquiry import Inquiry
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.layout import column, row, scrolling
from gui.widgets.text import label
from gui.workers import Channel
from solver.operations.alternatives import DEFAULT_SECONDS

if TYPE_CHECKING:
    from fca.advisor.solutions.rules import SolutionRules


class RulesView(Inquiry):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.found: SolutionRules | None = None
        self.rules = label(wrap=True)
        self.rules.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.summary.setProperty("role", "muted")
        self.lattice_button = button(
            "Open in the lattice", "These solutions by their values, as a context", self._open
        )
        self.more_button = button(
            "Search and prove",
            f"Spend up to {DEFAULT_SECONDS:g} seconds on more solutions, and on proofs",
            partial(self._look, DEFAULT_SECONDS),
        )
        words = scrolling(column(self.rules, self.summary, None, spacing=12))
        controls = row(self.lattice_button, self.more_button, None)
        self.setLayout(column(controls, self.strip, (words, 1), spacing=10))

    def _clear(self) -> None:
        self.found = None
        self.rules.hide()
        self.lattice_button.setEnabled(False)
        self.more_button.setVisible(bool(self._run and not self._run.problem.counts_calls))

    def _first_look(self) -> None:
        self._look(self.first_seconds)

    def _look(self, seconds: float) -> None:
        self._start(partial(_read, seconds), self._show, "Looking for rules")

    def _show(self, found: "SolutionRules") -> None:
        self.found = found
        self.rules.setText("\n\n".join(map(str, found.rules)))
        self.rules.setVisible(bool(found.rules))
        self.summary.setText(found.summary)
        self.lattice_button.setEnabled(bool(found.context.attributes))

    def _open(self) -> None:
        if self.found:
            self._studio.open("lattice", self.found.document())


def _read(seconds: float, workspace: Any, run_id: int, progress: Channel) -> "SolutionRules":
    from fca.advisor.solutions.rules import solution_rules

    return solution_rules(workspace, run_id, progress, time_limit=seconds)
