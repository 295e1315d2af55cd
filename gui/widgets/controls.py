"""Buttons and fields. Each takes a tooltip, so that none goes without."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QMenu, QPushButton, QSpinBox, QWidget

from gui.widgets.text import tip
from solver.runtime.errors import InputError
from solver.tables.numbers import number_readings

Control = TypeVar("Control", bound=QWidget)


def explained(widget: Control, tooltip: str) -> Control:
    widget.setToolTip(tip(tooltip))
    return widget


def button(text: str, tooltip: str, act: Callable[[], object], role: str = "") -> QPushButton:
    """`role` is primary, for the one obvious next step, or quiet."""
    widget = explained(QPushButton(text), tooltip)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: act())
    return widget


def menu_button(
    text: str, tooltip: str, entries: Mapping[str, Callable[[], object]], role: str = ""
) -> QPushButton:
    widget = explained(QPushButton(text), tooltip)
    widget.setProperty("role", role)
    widget.setProperty("menu", True)
    menu = QMenu(widget)
    for wording, act in entries.items():
        menu.addAction(wording).triggered.connect(lambda _checked=False, act=act: act())
    widget.setMenu(menu)
    return widget


def check_box(text: str, tooltip: str, checked: bool = False) -> QCheckBox:
    widget = explained(QCheckBox(text), tooltip)
    widget.setChecked(checked)
    return widget


def text_field(placeholder: str, tooltip: str, text: str = "") -> QLineEdit:
    return explained(QLineEdit(text, placeholderText=placeholder), tooltip)


def whole_number(value: int, least: int, most: int, tooltip: str, wording: str = "{}") -> QSpinBox:
    """`wording` is the text around the number, as in "≥ {}%"."""
    prefix, suffix = wording.split("{}")
    widget = explained(QSpinBox(minimum=least, maximum=most, prefix=prefix, suffix=suffix), tooltip)
    widget.setValue(value)
    return widget


def number_in(field: QLineEdit, name: str) -> float | None:
    """What the user typed, with a decimal point or comma; None for an empty field."""
    text = field.text().strip()
    if not text:
        return None
    readings = number_readings(text)
    if len(readings) > 1 and "," in text:
        raise InputError(f"The {name} {text} is ambiguous: write it without the comma.")
    number = readings.get(".", readings.get(",", math.nan))
    if not math.isfinite(number):
        raise InputError(f"The {name} must be a number, not “{text}”.")
    return number


class Dropdown(QComboBox):
    """A drop-down list of wordings, each standing for a Python value."""

    def __init__(self, options: Mapping[str, Any], tooltip: str, letters: int = 0) -> None:
        """It is never narrower than `letters`; by default that suits its first options."""
        super().__init__()
        self.setToolTip(tip(tooltip))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters or min(max(map(len, options), default=8), 12))
        self._values: list[Any] = []
        self.set_options(options)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def select(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def select_silently(self, value: Any) -> None:
        with QSignalBlocker(self):
            self.select(value)

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Replace the options without a signal, keeping the choice if it is still there."""
        chosen = self.value
        with QSignalBlocker(self):
            self.clear()
            self._values = list(options.values())
            self.addItems(list(options))
            self.select(chosen)
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
