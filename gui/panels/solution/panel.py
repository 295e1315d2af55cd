"""A run's answer: what it is worth, its variables, and what has changed since another."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.panels.methods import outcome_words
from gui.panels.solution.alternatives import AlternativesView
from gui.panels.solution.constraints import ConstraintList
from gui.panels.solution.drawing import MEANINGS, SolutionGraph
from gui.panels.solution.grid import GridView
from gui.panels.solution.inquiry import WithProblem
from gui.panels.solution.reading import ShownSolution
from gui.panels.solution.reporting import ReportStrip
from gui.panels.solution.rules import RulesView
from gui.panels.solution.variables import VariableList
from gui.panels.solution.what_if import WhatIfView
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
from solver.alternatives.listing import Alternative
from solver.operations.alternatives import as_result
from solver.operations.answers import last_answer
from solver.operations.solution_files import SOLUTION_FORMS, save_solution
from solver.operations.verdicts import bound_words
from solver.operations.what_if import WhatIf, answer_without_holds, with_all_variables
from solver.problems.mixed import bounds_among

NO_RUN = ("No solution yet", "Solve an instance, or open a stored run on the Experience page.")
UNFINISHED = (
    "Still searching",
    "The solution appears when the run ends. Stop keeps the best so far.",
)


class SolutionPanel(QWidget):
    # A `StoredAnswer` to start a run from.
    start_requested = Signal(object)

    def __init__(self, studio: Studio, choice: VariableChoice, with_problem: WithProblem) -> None:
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
        self.alternatives, self.rules = AlternativesView(studio, with_problem), RulesView(studio)
        self.what_if = WhatIfView(studio, choice, with_problem)
        views = {"Grid": self.grid, "Constraints": self.constraints, "Graph": self.graph}
        self._inquiries = {
            "Alternatives": self.alternatives,
            "Rules": self.rules,
            "What if": self.what_if,
        }
        self.tabs = tabs({**views, **self._inquiries})
        # The run's own solution, while an alternative may be shown in its place.
        self._own: ShownSolution | None = None
        self.tabs.tabBar().setProperty("role", "minor")
        again = button(
            "Solve from this answer",
            "Solve the selected instance as its file is now, starting from this solution",
            self._request_start,
        )
        forms = {f"{one.title}…": partial(self.save, name) for name, one in SOLUTION_FORMS.items()}
        self.save_button = menu_button("Save solution", "Save it in a file (Ctrl+S)", forms)
        self._reporting = ReportStrip(studio, self)
        purpose = "Explain this answer on one web page, with its alternatives and plots"
        report = button("Report…", purpose, lambda: self._reporting.ask(self._run))
        summary = row(self.value, self.standing, (self.changes, 1), again, report, self.save_button)
        summary.setSpacing(10)
        parts = splitter({self.variables: 430, self.tabs: 470}, handleWidth=14)
        self.state = EmptyState(holder(column(summary, self._reporting, (parts, 1))), *NO_RUN)
        self.setLayout(column(self.state))
        self.setContentsMargins(0, 8, 0, 0)
        self._has_chosen_tab = False
        self.tabs.tabBarClicked.connect(lambda: setattr(self, "_has_chosen_tab", True))
        self.graph.picked.connect(self._pick)
        self.alternatives.picked.connect(self._show_alternative)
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
        shown = self.shown if self._own and self.isVisible() else None
        problem, result = (shown.problem, shown.result) if shown else (run.problem, run.result)
        save = partial(save_solution, problem=problem, result=result, form=form)
        self._studio.export(self, "Save the solution", name, kinds, save)

    def showEvent(self, _event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        run, other = self._run, self._other
        asked = (run, run and (run.result or run.state), other, other and other.result)
        if not self.isVisible() or asked == self._asked:
            return
        self._asked, self._own = asked, None
        for view in (self.alternatives, self.rules):
            view.show_run(None)
        if run and run.result:
            self._worker.start(partial(self._read, run, other), partial(self._show_run, run))
            return
        self._worker.cancel()
        self.state.explain(*(UNFINISHED if run and run.state != "failed" else NO_RUN))

    def _read(
        self, run: QueuedRun, other: QueuedRun | None, progress: Channel
    ) -> tuple[ShownSolution, WhatIf | None]:
        """Without another run, it is compared with its start, or else the answer before."""
        assert run.result
        (problem, result), origin = with_all_variables(run.problem, run.result), run.origin
        if (
            origin is None
            and run.stored_id is not None
            and (result.held or not (other and other.answer))
        ):
            find = answer_without_holds if result.held else last_answer
            origin = find(self._studio.workspace(), run.problem, run.stored_id)
        outcome = None
        if result.held:
            workspace = self._studio.workspace()
            outcome = WhatIf.of_run(workspace, run.stored_id, run.problem, run.result, origin)
        _ = outcome and outcome.changes
        earlier = (other and other.answer) or origin
        return ShownSolution(problem, result, picture(problem, progress), earlier), outcome

    def _show_run(self, run: QueuedRun, read: tuple[ShownSolution, WhatIf | None]) -> None:
        self._own = read[0]
        self._show(self._own)
        self.what_if.show_solution(run, *read)
        for view in (self.alternatives, self.rules):
            view.show_run(run)

    def _show_alternative(self, alternative: Alternative, number: int) -> None:
        if not ((own := self._own) and (run := self._run)):
            return

        def read(_progress: Channel) -> ShownSolution:
            return replace(
                own, result=as_result(own.problem, own.result, alternative), earlier=run.answer
            )

        def show(shown: ShownSolution) -> None:
            self._show(shown)
            if number > 1:
                self.standing.setText(f"alternative {number}")

        self._worker.start(read if number > 1 else lambda _: own, show)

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
        is_inquiring = (
            self._has_chosen_tab
            and self.tabs.currentWidget() in self._inquiries.values()
            and (result.valid or bool(result.held))
        )
        for view, is_offered in views.items():
            self.tabs.setTabVisible(self.tabs.indexOf(view), is_offered)
        if is_new and not is_inquiring:
            is_graph = has_graph and shown.problem.family in MEANINGS
            first = self.constraints if has_rows and not is_graph else self.graph
            first_offered = first if views[first] else self.what_if
            self.tabs.setCurrentWidget(self.grid if has_grid and result.valid else first_offered)
        self.state.set_empty(False)
        self._mark()

    def _request_start(self) -> None:
        if self._run and (answer := self._run.answer):
            if self._own and self.shown:
                answer = answer._replace(solution=self.shown.result.solution)
            self.start_requested.emit(answer)

    def _pick(self, variable: int) -> None:
        if self.shown:
            self._choice.choose(self.shown.problem, variable)

    def _mark(self) -> None:
        if self.shown:
            self.graph.mark(self._choice.variable_of(self.shown.problem))


def _standing(shown: ShownSolution) -> str:
    result = shown.result
    if result.conflict:
        noun = "condition" if result.held else "constraint"
        bounds = bounds_among(result.conflict)
        named = ", ".join(bounds) if len(bounds) <= 3 else counted(len(bounds), "bound")
        rows = counted(len(result.conflict) - len(bounds), noun)
        return f"{rows} cannot hold together" + f" with {named}" * bool(bounds)
    if not result.valid:
        return f"{counted(result.violations, 'constraint')} broken"
    if result.claim:
        return outcome_words(result)
    if result.bound is not None:
        return f"{bound_words(result.best, result.bound)}; {outcome_words(result)}"
    return f"{'highest' if shown.problem.sign > 0 else 'lowest'} found; {outcome_words(result)}"


def _changes(shown: ShownSolution) -> str:
    if shown.earlier is None or shown.result.conflict:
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
