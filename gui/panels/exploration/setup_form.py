"""The body of the dialog that starts an exploration."""

from dataclasses import dataclass

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext
from fca.exploration.wording import Wording
from fca.implications.clauses import Clause, parse_known
from fca.implications.rules import Rule
from gui.widgets.controls import Dropdown, text_field
from gui.widgets.layout import form
from gui.widgets.text import counted, label, tip
from solver.runtime.errors import InputError


@dataclass(frozen=True)
class ExplorationSetup:
    """As typed. With no `context`, the exploration starts from the `items` alone."""

    context: Context | ManyValuedContext | None
    title: str = ""
    over: str = "attributes"
    items: str = ""
    example: str = ""
    background: str = ""

    def start(self) -> Context | ManyValuedContext:
        if self.context is not None:
            return self.context
        typed = self.items.strip()
        separator = next((mark for mark in "\n\t;" if mark in typed), ",")
        names = [name.strip() for name in typed.split(separator) if name.strip()]
        if not names:
            raise InputError(f"List the {self.over} to ask about, one a line.")
        empty = Context((), names, (), self.title)
        return empty if self.over == "attributes" else empty.dual()

    def rules(self) -> list[Rule | Clause]:
        context = Context.of(self.start())
        items = context.attributes if self.over == "attributes" else context.objects
        rules = []
        for number, line in enumerate(self.background.splitlines(), 1):
            try:
                rules += [parse_known(line, items)] if line.strip() else []
            except InputError as error:
                raise InputError(error.cause, "Known rules", number) from error
        return rules

    def wording(self) -> Wording:
        if not (noun := self.example.strip()):
            return Wording()
        return Wording(object=noun) if self.over == "attributes" else Wording(attribute=noun)


class SetupForm(QWidget):
    def __init__(self, setup: ExplorationSetup) -> None:
        super().__init__()
        self._context = setup.context
        self.title = text_field("Quadrilaterals", "The name under which it is saved", setup.title)
        self.over = Dropdown(
            {
                "Attributes: counterexamples are new objects": "attributes",
                "Objects: counterexamples are new attributes": "objects",
            },
            "What the questions are about",
            letters=36,
        )
        self.over.select(setup.over)
        self.items = QPlainTextEdit(setup.items, placeholderText="One a line", tabChangesFocus=True)
        self.items.setToolTip(tip("The attributes, or objects, that the questions are about"))
        self.example = text_field(
            "shape, animal, …", "What the questions call a counterexample (optional)", setup.example
        )
        self.background = QPlainTextEdit(
            setup.background,
            placeholderText="Optional, one a line: a, b -> c; or: exactly one of a, b",
            tabChangesFocus=True,
        )
        self.background.setToolTip(
            tip(
                "Background knowledge: nothing that follows from it is asked. A line is a rule, or "
                "begins with “at most one of”, “at least one of” or “exactly one of”."
            )
        )
        self.background.setMaximumHeight(90)
        start: dict[str, QWidget] = {"Their names": self.items}
        if setup.context is not None:
            sizes = map(counted, Context.of(setup.context).shape, ("object", "attribute"))
            start = {"Start from": label(", ".join(sizes))}
        fields = {"Name": self.title, "Ask about": self.over, **start}
        self.setLayout(
            form(fields | {"One example is a": self.example, "Known rules": self.background})
        )

    def setup(self) -> ExplorationSetup:
        return ExplorationSetup(
            self._context,
            self.title.text().strip(),
            self.over.value,
            self.items.toPlainText(),
            self.example.text(),
            self.background.toPlainText(),
        )
