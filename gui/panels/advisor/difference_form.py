"""Asking what sets two problems apart: a yes or no, a column of numbers, or a function."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from fca.advisor import differences
from fca.advisor.features import FeatureTable
from fca.advisor.knowledge import Knowledge
from gui import dialogs
from gui.panels.advisor.asking import ask_until_valid
from gui.panels.advisor.tick_list import SearchableTicks
from gui.widgets.controls import button, explained, text_field
from gui.widgets.layout import STRETCH, Part, column, holder, row, tabs
from gui.widgets.text import label
from solver.calling.files import FileFunction
from solver.runtime.progress import Progress

COLUMN = "Paste a value a line, in the order of the problems; or a problem and its value a line."
FUNCTION = (
    "The function gets a problem's name, such as {example!r}, and returns a number, or True or "
    "False. The file is run, so pick only one that you trust."
)

Maker = Callable[[Progress], FeatureTable]


class DifferenceForm(QWidget):
    def __init__(self, knowledge: Knowledge, first: Sequence[str]) -> None:
        super().__init__()
        self._knowledge = knowledge
        order = dict.fromkeys([*first, *knowledge.problems])
        self._problems = {knowledge.title(problem): problem for problem in order}
        self.name = text_field("Name of the feature", "What the two differ in")
        self.ticks = SearchableTicks(
            "Tick it if it has the feature", [*self._problems], [*self._problems][:1]
        )
        self.values = explained(QPlainTextEdit(), COLUMN)
        copy = button(
            "Copy the problems",
            "Put their names on the clipboard, for a spreadsheet",
            lambda: QGuiApplication.clipboard().setText("\n".join(knowledge.problems)),
        )
        self.function = text_field("features.py:name", "A Python file, and a function in it")
        browse = button("Choose…", "Pick the Python file", self._browse)
        ways: dict[str, tuple[str, list[Part]]] = {
            "Yes or no": ("Tick every problem that has it.", [(self.ticks, 1)]),
            "A column of numbers": (COLUMN, [(self.values, 1), row(copy, STRETCH)]),
            "A Python function": (
                FUNCTION.format(example=first[0]),
                [row((self.function, 1), browse), STRETCH],
            ),
        }
        pages = {
            title: holder(column(label(hint, "muted", wrap=True), *parts, margin=6))
            for title, (hint, parts) in ways.items()
        }
        self.ways = tabs(pages, documentMode=True)
        self.ways.setMinimumSize(520, 330)
        self.fault = label(role="bad", wrap=True)
        self.setLayout(column(self.name, (self.ways, 1), self.fault))

    def maker(self) -> Maker:
        name, problems = self.name.text(), self._knowledge.problems
        differences.check_new_name(name, self._knowledge)
        if self.ways.currentIndex() == 0:
            holders = [self._problems[title] for title in self.ticks.ticked]
            feature = differences.yes_no_feature(name, holders, problems)
        elif self.ways.currentIndex() == 1:
            feature = differences.column_feature(name, self.values.toPlainText(), problems)
        else:
            FileFunction.named(reference := self.function.text().strip())
            return partial(differences.computed_feature, name, reference, problems)
        return lambda _: feature

    def _browse(self) -> None:
        if path := dialogs.open_file(self, "Choose a Python file to run", "Python files (*.py)"):
            self.function.setText(str(path))


def ask_for_difference(parent: QWidget, knowledge: Knowledge, first: Sequence[str]) -> Maker | None:
    """A job that gives the new feature. The `first` problems head the list to be ticked."""
    body = DifferenceForm(knowledge, first)
    question = f"What sets {knowledge.title(first[0])} apart?"
    return ask_until_valid(parent, question, body, "Add and test", body.maker, body.fault)
