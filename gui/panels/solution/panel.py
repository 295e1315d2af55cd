"""A run's answer: what it is worth, its variables, and what has changed since another."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.panels.methods import outcome_words
from gui.panels.solution.constraints import ConstraintList
from gui.panels.solution.drawing import MEANINGS, SolutionGraph
from gui.panels.solution.grid import GridView
from gui.panels.solution.reading import ShownSolution
from gui.panels.solution.variables import VariableList
from gui.panels.solve.instance_view import picture
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import button, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import column, holder, row, splitter, tabs
from gui.widgets.table import cell_text
from gui.widgets.text import ElidedLabel, counted, label, set_role
from gui.workers import Channel
from solver.operations.answers import last_answer
from solver.operations.solution_files import SOLUTION_FORMS, save_solution
from solver.operations.verdicts import bound_words

NO_RUN = ("No solution yet", "Solve an instance, or open a stored run on the Experience page.")
UNFINISHED = (
    "Still searching",
    "The solution appears when the run ends. Stop keeps the best so far.",
)


class SolutionPanel(QWidget):
    # A `StoredAnswer` to start a run from.
    start_requested = Signal(object)

    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__()
        self._studio, self._choice = studio, choice
        self._worker = studio.worker(self)
        self._run: QueuedRun | None = None
        self._other: QueuedRun | None = None
        self._asked: tuple[object, ...] = ()
        self.shown: ShownSolution | None = None
        self.value, self.standing = label(role="figure"), label()
        self.changes = ElidedLabel(role="muted")
        self.variables = VariableList(studio, choice)
        self.constraints = ConstraintList(studio, choice)
        self.graph = SolutionGraph(studio)
        self.grid = GridView(choice)
        self.tabs = tabs({"Grid": self.grid, "Constraints": self.constraints, "Graph": self.graph})
        self.tabs.tabBar().setProperty("role", "minor")
        again = button(
            "Solve from this answer",
            "Solve the selected instance as its file is now, starting from this solution",
            self._request_start,
        )
        forms = {f"{one.title}…": partial(self.save, name) for name, one in SOLUTION_FORMS.items()}
        self.save_button = menu_button("Save solution", "Save it in a file (Ctrl+S)", forms)
        summary = row(self.value, self.standing, (self.changes, 1), again, self.save_button)
        summary.setSpacing(10)
        parts = splitter({self.variables: 430, self.tabs: 470}, handleWidth=14)
        self.state = EmptyState(holder(column(summary, (parts, 1))), *NO_RUN)
        self.setLayout(column(self.state))
        self.setContentsMargins(0, 8, 0, 0)
        self.graph.picked.connect(self._pick)
        choice.changed.connect(self._mark)

    def show_runs(self, run: QueuedRun | None, other: QueuedRun | None) -> None:
        self._run, self._other = run, other
        self._refresh()

    def save(self, form: str = "csv") -> None:
        run = self._run
        if not (run and run.result):
            self._studio.notify("There is a solution to save once a run has ended, or is stopped.")
            return
        name, kinds = run.problem.name, {SOLUTION_FORMS[form].suffix: SOLUTION_FORMS[form].title}
        save = partial(save_solution, problem=run.problem, result=run.result, form=form)
        self._studio.export(self, "Save the solution", name, kinds, save)

    def showEvent(self, _event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        run, other = self._run, self._other
        asked = (run, run and (run.result or run.state), other, other and other.result)
        if not self.isVisible() or asked == self._asked:
            return
        self._asked = asked
        if run and run.result:
            self._worker.start(partial(self._read, run, other), self._show)
            return
        self._worker.cancel()
        self.state.explain(*(UNFINISHED if run and run.state != "failed" else NO_RUN))

    def _read(self, run: QueuedRun, other: QueuedRun | None, progress: Channel) -> ShownSolution:
        """Without another run, it is compared with its start, or else the answer before."""
        assert run.result
        problem, earlier = run.problem, (other and other.answer) or run.origin
        if earlier is None and run.stored_id is not None:
            earlier = last_answer(self._studio.workspace(), problem, before=run.stored_id)
        return ShownSolution(problem, run.result, picture(problem, progress), earlier)

    def _show(self, shown: ShownSolution) -> None:
        is_new = not self.shown or self.shown.problem.name != shown.problem.name
        self.shown, result = shown, shown.result
        self.value.setText(cell_text(result.best) if result.valid else "Not valid")
        self.standing.setText(_standing(shown))
        set_role(self.standing, "good" if result.optimal else "" if result.valid else "bad")
        self.changes.setText(_changes(shown))
        self.save_button.setEnabled(result.valid)
        for form, action in zip(SOLUTION_FORMS, self.save_button.menu().actions(), strict=True):
            action.setVisible(form == "csv" or result.is_binary)
        self.variables.show_solution(shown)
        self.graph.show_solution(shown)
        self.grid.show_solution(shown)
        self.constraints.show_solution(shown)
        has_rows = len(shown.explanation.slacks) > 0
        has_graph = shown.picture.places is not None and not shown.picture.is_blob
        has_grid = bool(shown.explanation.grids)
        views = {self.grid: has_grid, self.constraints: has_rows, self.graph: has_graph}
        for view, is_offered in views.items():
            self.tabs.setTabVisible(self.tabs.indexOf(view), is_offered)
        if is_new:
            is_graph = has_graph and shown.problem.family in MEANINGS
            first = self.constraints if has_rows and not is_graph else self.graph
            self.tabs.setCurrentWidget(self.grid if has_grid and result.valid else first)
        self.tabs.setVisible(any(views.values()))
        self.tabs.tabBar().setVisible(sum(views.values()) > 1)
        self.state.set_empty(False)
        self._mark()

    def _request_start(self) -> None:
        if self._run and self._run.answer:
            self.start_requested.emit(self._run.answer)

    def _pick(self, variable: int) -> None:
        if self.shown:
            self._choice.choose(self.shown.problem, variable)

    def _mark(self) -> None:
        if self.shown:
            self.graph.mark(self._choice.variable_of(self.shown.problem))


def _standing(shown: ShownSolution) -> str:
    result = shown.result
    if result.conflict:
        return f"{counted(len(result.conflict), 'constraint')} cannot hold together"
    if not result.valid:
        return f"{counted(result.violations, 'constraint')} broken"
    if result.claim:
        return outcome_words(result)
    if result.bound is not None:
        return f"{bound_words(result.best, result.bound)}; {outcome_words(result)}"
    return f"{'highest' if shown.problem.sign > 0 else 'lowest'} found; {outcome_words(result)}"


def _changes(shown: ShownSolution) -> str:
    if shown.earlier is None:
        return ""
    run = f"run {shown.earlier.run_id}"
    if shown.difference is None:
        return f"{run.capitalize()} is on other variables."
    _, changed, added, removed = shown.difference
    counts = {"changed": len(changed), "new": len(added), "gone": len(removed)}
    moves = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    words = f"{moves} since {run}" if moves else f"The same as in {run}"
    best = shown.earlier.best
    return words + ("" if best is None else f", which had {cell_text(best)}")
