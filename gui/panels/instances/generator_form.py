"""Asking which random instances to generate."""

from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QStackedWidget, QWidget

from gui.widgets.controls import Dropdown, whole_number
from gui.widgets.layout import STRETCH, column, form, holder
from gui.widgets.text import label, tip
from solver.problems.generators import GENERATORS, Parameter

MOST_GENERATED = 10_000
LARGEST_FIELD = 2**31 - 1
CAPTION_WIDTH = 124


class GeneratorForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.kind = Dropdown(
            {one.title: kind for kind, one in GENERATORS.items()}, "What to generate"
        )
        self.count = whole_number(10, 1, MOST_GENERATED, "How many instances to generate")
        self.seed = whole_number(
            0, 0, LARGEST_FIELD, "The first instance's seed; the rest count up"
        )
        self.fields: dict[str, dict[str, Any]] = {}
        pages = QStackedWidget()
        for kind, generator in GENERATORS.items():
            fields = self.fields[kind] = {one.name: _field(one) for one in generator.parameters}
            named = form({one.title: fields[one.name] for one in generator.parameters})
            description = label(generator.description, "muted", wrap=True)
            pages.addWidget(holder(column(description, named, STRETCH)))
        self.kind.currentIndexChanged.connect(pages.setCurrentIndex)
        common = form({"Kind": self.kind, "Instances": self.count, "First seed": self.seed})
        self.setLayout(column(common, pages, spacing=14))
        # The forms above and below line up.
        for caption in self.findChildren(QLabel):
            caption.setMinimumWidth(CAPTION_WIDTH)

    def seeds(self) -> range:
        return range(self.seed.value(), self.seed.value() + self.count.value())

    def parameters(self) -> dict[str, Any]:
        fields = self.fields[self.kind.value].items()
        return {
            name: one.value if isinstance(one, Dropdown) else one.value() for name, one in fields
        }


def _wording(choice: str) -> str:
    return "±J (pm)" if choice == "pm" else choice.capitalize()


def _field(parameter: Parameter) -> QWidget:
    if isinstance(parameter.default, str):
        choice = Dropdown({_wording(name): name for name in parameter.choices}, parameter.help)
        choice.select(parameter.default)
        return choice
    if isinstance(parameter.default, int):
        low, high = int(parameter.low), int(min(parameter.high, LARGEST_FIELD))
        return whole_number(parameter.default, low, high, parameter.help)
    field = QDoubleSpinBox(minimum=parameter.low, maximum=parameter.high, singleStep=0.1)
    field.setValue(parameter.default)
    field.setToolTip(tip(parameter.help))
    return field
