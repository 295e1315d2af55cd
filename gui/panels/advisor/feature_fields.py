"""A field for each feature of a study's problems."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from fca.advisor.features import Feature, Value
from gui.widgets.controls import Dropdown, explained, text_field
from gui.widgets.layout import STRETCH, column, form, scrolling
from gui.widgets.text import label

LONGEST_CAPTION = 22


class FeatureFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Dropdown | QLineEdit] = {}
        self._offered: Sequence[tuple[Feature, str]] = ()
        self._area = scrolling(column())
        self.setLayout(column(self._area))

    @property
    def values(self) -> dict[str, Value]:
        stated = {
            name: field.value if isinstance(field, Dropdown) else field.text().strip()
            for name, field in self.fields.items()
        }
        return {name: value for name, value in stated.items() if value}

    def offer(self, features: Sequence[tuple[Feature, str]]) -> None:
        """Each with the range of its known values, in words. What was stated stays."""
        if features == self._offered:
            return
        stated, self._offered, self.fields = self.values, features, {}
        layout = form({})
        for feature, span in features:
            tooltip = f"{feature.label}. {feature.description or 'Leave it empty if unknown.'}"
            field: Dropdown | QLineEdit
            if feature.levels:
                levels = {level: level for level in feature.levels}
                field = Dropdown({"unknown": None} | levels, tooltip, letters=6)
                field.currentIndexChanged.connect(self.changed)
            else:
                field = text_field(span, tooltip)
                field.textEdited.connect(self.changed)
            self.fields[feature.name] = field
            caption = feature.label[:1].upper() + feature.label[1:]
            if len(caption) > LONGEST_CAPTION:
                caption = f"{caption[: LONGEST_CAPTION - 8]}…{caption[-7:]}"
            field.setAccessibleName(feature.label)
            layout.addRow(explained(label(caption, "caption"), tooltip), field)
        scrolling(column(layout, STRETCH), self._area)
        self.state(stated)

    def state(self, values: Mapping[str, Value]) -> None:
        """Without a signal. The features left out become unknown."""
        with QSignalBlocker(self):
            for name, field in self.fields.items():
                value = values.get(name)
                if isinstance(field, Dropdown):
                    field.select(None)
                    field.select(value)
                else:
                    field.setText(
                        f"{value:.12g}" if isinstance(value, float | int) else value or ""
                    )
