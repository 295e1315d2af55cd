"""Bisection alone: the population that each selected instance needs."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.panels.experiments.bias_choice import BiasChoice
from gui.panels.experiments.machines import Machines
from gui.panels.instances.listing import InstanceList
from gui.studio import Studio
from gui.widgets.controls import button, number_in, text_field, whole_number
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.result_table import ResultTable
from solver.experiments.tables import TableCells
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.settings import Settings


class BisectionPanel(QWidget):
    def __init__(self, studio: Studio, instances: InstanceList) -> None:
        super().__init__()
        self._studio, self._instances = studio, instances
        self.worker = studio.worker(self)
        self.runs = whole_number(10, 1, 1000, "A population is enough when all these runs succeed")
        self.bias = BiasChoice(studio, "The bias that the runs use")
        self.kappa = text_field("automatic", "κ: how much the bias counts against the data")
        self.kappa.setMaximumWidth(90)
        self.machines = Machines()
        self.table = ResultTable(studio)
        bisect = partial(instances.library.when_current, self._start)
        start = button("Bisect", "On the selected instances", bisect, "primary")
        export = button(
            "Export table…", "Save it as CSV", partial(self.table.ask_export, "bisection"), "quiet"
        )
        self.state = EmptyState(
            holder(column(self.table, row(STRETCH, export))),
            "How large a population does hBOA need?",
            "Select instances without linear constraints on the left, and press Bisect to find, "
            "within 5%, the smallest that succeeds in every run.",
        )
        fields = {"Runs": self.runs, "Bias": self.bias, "Strength κ": self.kappa}
        controls = row(
            start, *(form({name: one}) for name, one in fields.items()), STRETCH, spacing=16
        )
        self.controls = holder(controls)
        parts = self.controls, JobStrip(self.worker), (self.state, 1), self.machines
        self.setLayout(column(*parts, margin=6))
        self.worker.busy_changed.connect(start.setDisabled)

    def _start(self) -> None:
        problems, name = self._instances.selected(), self.bias.value
        if not problems:
            raise InputError("Select instances on the left first.")
        kappa = Settings(kappa=number_in(self.kappa, "strength κ")).kappa if name else None
        runs, where = self.runs.value(), self.machines.options()

        def job(progress: Progress) -> TableCells:
            from solver.experiments.experiment import bisect_problems

            bias = self._studio.workspace().biases.get(name) if name else None
            return bisect_problems(problems, bias, progress, kappa=kappa, runs=runs, **where)

        self.worker.start(job, self._show)

    def _show(self, table: TableCells) -> None:
        self.table.set_table(table)
        self.state.set_empty(False)
