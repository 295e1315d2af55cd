"""The one variable that every view of a run follows."""

from PySide6.QtCore import QObject, Signal

from solver.problems.problem import AnyProblem


class VariableChoice(QObject):
    """It is kept by name, so that it also holds in another version of the problem."""

    changed = Signal()
    name: str | None = None

    def choose(self, problem: AnyProblem, variable: int | None) -> None:
        name = None if variable is None else problem.variable_names[variable]
        if name != self.name:
            self.name = name
            self.changed.emit()

    def variable_of(self, problem: AnyProblem) -> int | None:
        return None if self.name is None else problem.variable_names.positions.get(self.name)
