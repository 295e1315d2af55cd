"""Which methods a run used: what each cost and gained, and why the advisor chose it."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui.panels.solve.queued_run import QueuedRun
from gui.widgets.controls import explained
from gui.widgets.layout import STRETCH, row
from gui.widgets.table import Column, RecordTable
from solver.search.algorithms import method_name

GAIN_HELP = "How much it improved the best valid value, in the problem's own units"
MOST_LINES = 4
TABLE_WIDTH = 460


class RunStory(QWidget):
    """Hidden for a run that has nothing to tell."""

    def __init__(self) -> None:
        super().__init__()
        self._told: tuple[object, ...] = ()
        self.methods = RecordTable([], single=True)
        self.reasons = explained(QPlainTextEdit(readOnly=True), "The advisor's choices, and why")
        self.setLayout(row((self.methods, 200), (self.reasons, 300), STRETCH))
        self.methods.setMaximumWidth(TABLE_WIDTH)

    def show_run(self, run: QueuedRun | None) -> None:
        methods = list(run.result.methods) if run and run.result else []
        stages = list((run.result or run).stages) if run else []
        self.setVisible(len(methods) > 1 or bool(stages))
        if (run, methods, stages) == self._told:
            return
        self._told = run, methods, stages
        total = sum(one.work for one in methods) or 1
        work = Column("Work", lambda one: one.work / total, "Its share", "{:.0%}".format, True)
        if run and run.problem.counts_calls:
            work = Column("Calls", lambda one: round(one.work), numeric=True)
        self.methods.set_columns(
            [
                Column("Method", lambda one: method_name(one.method)),
                work,
                Column("Gain", lambda one: one.gain, GAIN_HELP, "{:.6g}".format, True),
                Column("New bests", lambda one: one.improvements, numeric=True),
            ]
        )
        self.methods.set_rows(sorted(methods, key=lambda one: -one.work))
        self.methods.setVisible(bool(methods))
        self.reasons.setPlainText("\n".join(map(str, stages)))
        self.reasons.setVisible(bool(stages))
        lines = MOST_LINES if stages else min(len(methods), MOST_LINES)
        self.setFixedHeight((lines + 1) * self.methods.verticalHeader().defaultSectionSize() + 8)
