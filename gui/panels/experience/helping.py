"""When the selected bias helps: its leading rule, the pairs that tell, and their lattice."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.panels.instances.loading import Loader
from gui.studio import Studio
from gui.widgets.controls import button, menu_button
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, row
from gui.widgets.text import label, set_role
from solver.operations.sources import OpenInstance
from solver.runtime.progress import Progress
from solver.search.algorithms import with_names

if TYPE_CHECKING:
    from fca.advisor.discrete.bias_rules import BiasRule

UNTRIED = (
    "It has not run beside runs without it on instances that it has not seen, so there is no "
    "rule on when it helps. Press Test it."
)
_ROLES = {"helps": "good", "hurts": "bad"}


class Helping(QWidget):
    """The advisor is imported inside the jobs, since that takes a while."""

    changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._name = studio, ""
        self.rules: list[BiasRule] = []
        self._reader, self.tester = studio.worker(self), studio.worker(self)
        self._loader = Loader(studio, self, self._test)
        self.finding = label(wrap=True)
        sources: dict[str, Callable[[], object]] = {
            "On stored instances that it has not seen": partial(self._test, ()),
            "On a folder of instances…": self._loader.choose_folder,
        }
        tooltip = "Solve each instance with the bias and without, to learn when it helps"
        self.test_button = menu_button("Test it", tooltip, sources)
        self.lattice_button = button(
            "Open in Lattice", "Draw where it helped, tied and hurt", self._open
        )
        strips = JobStrip(self._loader.worker), JobStrip(self.tester)
        self.setLayout(column(self.finding, *strips))
        self.buttons = row(self.test_button, self.lattice_button)
        self.tester.busy_changed.connect(self._follow_tester)

    def show_bias(self, name: str) -> None:
        """An empty name stands for none, or several."""
        if name != self._name or not name:
            self._reader.cancel()
            self._name = name
            self._show(None)
        if name:
            self._reader.start(partial(self._read, name), self._show)

    def _read(self, name: str, progress: Progress) -> "list[BiasRule] | None":
        from fca.advisor.discrete.bias_rules import bias_rules

        workspace = self._studio.workspace()
        return bias_rules(workspace, name, progress) if workspace.biases.exists(name) else None

    def _show(self, rules: "list[BiasRule] | None") -> None:
        self.rules = rules or []
        self.finding.setText(with_names(str(rules[0])) if rules else UNTRIED * (rules == []))
        set_role(self.finding, _ROLES.get(rules[0].verdict, "muted") if rules else "muted")
        self.test_button.setEnabled(bool(self._name) and not self.tester.busy)
        self.lattice_button.setEnabled(bool(rules))
        self.changed.emit()

    def _test(self, instances: Sequence[OpenInstance]) -> None:
        name, problems = self._name, [one.problem for one in instances]

        def job(progress: Progress) -> None:
            from fca.advisor.discrete.bias_pairs import try_bias

            try_bias(self._studio.workspace(), name, problems, progress=progress)

        self.tester.start(job, message="Running pairs")

    def _follow_tester(self, busy: bool) -> None:
        self.test_button.setEnabled(bool(self._name) and not busy)
        if not busy:
            self._studio.workspace_changed.emit()

    def _open(self) -> None:
        from fca.advisor.discrete.bias_study import bias_context

        self._studio.open("lattice", bias_context(self.rules))
