"""The size at which every plot is exported, kept between sessions."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.widgets.controls import Dropdown, whole_number
from gui.widgets.layout import form

Millimetres = tuple[int, int]
KEY = "export/millimetres"
LEAST_MM = 45
MOST_MM = 600
OWN = "own"
PRESETS = {
    "As on screen": None,
    "One column of a paper": (85, 65),
    "The width of a page": (170, 95),
    "A slide": (254, 143),
    "Another size": OWN,
}


def export_size(settings: QSettings) -> Millimetres | None:
    """None stands for each plot's size on screen."""
    words = str(settings.value(KEY, "")).split()
    sides = [int(word) for word in words if word.isdecimal() and LEAST_MM <= int(word) <= MOST_MM]
    return (sides[0], sides[1]) if len(sides) == 2 else None


def size_words(size: Millimetres | None) -> str:
    return f"{size[0]} × {size[1]} mm" if size else "as on screen"


def ask_export_size(parent: QWidget, settings: QSettings) -> None:
    fields = SizeForm(export_size(settings))
    if dialogs.ask_form(parent, "The size of exported plots", fields):
        settings.setValue(KEY, " ".join(map(str, fields.millimetres() or ())))


class SizeForm(QWidget):
    def __init__(self, size: Millimetres | None) -> None:
        super().__init__()
        self.preset = Dropdown(PRESETS, "Text keeps its size in points, whatever the plot's")
        sides = size or (120, 80)
        self.sides = [
            whole_number(mm, LEAST_MM, MOST_MM, "In millimetres", "{} mm") for mm in sides
        ]
        self.setLayout(form({"Size": self.preset, "Width": self.sides[0], "Height": self.sides[1]}))
        self.preset.select(size if size in PRESETS.values() else OWN)
        self.preset.currentIndexChanged.connect(self._follow)
        self._follow()

    def millimetres(self) -> Millimetres | None:
        return (self.sides[0].value(), self.sides[1].value()) if self.preset.value else None

    def _follow(self) -> None:
        for place, side in enumerate(self.sides):
            side.setEnabled(self.preset.value == OWN)
            if isinstance(self.preset.value, tuple):
                side.setValue(self.preset.value[place])
