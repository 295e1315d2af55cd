"""The features of the user's function."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from fca.advisor.features import Feature, Value, Values
from fca.advisor.objective import MAX_DIMENSION
from gui.widgets.controls import Dropdown, button, whole_number
from gui.widgets.layout import STRETCH, column, form, holder, row, scrolling
from gui.widgets.text import label

INVITATION = "State what you know; leave the rest unknown."


class FunctionPanel(QWidget):
    features_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.dimension = whole_number(5, 1, MAX_DIMENSION, "How many variables the function has")
        self.dimension.valueChanged.connect(self.features_changed)
        self.status = label(INVITATION, "muted", wrap=True)
        self.boxes: dict[str, Dropdown] = {}
        self._features: Sequence[Feature] = ()
        self._form = QWidget()
        self._form_place = QVBoxLayout()
        self._form_place.addWidget(self._form)
        content = column(
            form({"Dimension": self.dimension}),
            row(label("Its features", "heading"), STRETCH, self._clear_button()),
            self.status,
            self._form_place,
            STRETCH,
        )
        self.setLayout(column(scrolling(content)))

    @property
    def features(self) -> dict[str, Value]:
        return {name: box.value for name, box in self.boxes.items() if box.value is not None}

    def offer_features(self, features: Sequence[Feature]) -> None:
        features = [feature for feature in features if feature.levels]
        if features == self._features:
            return
        stated, self._features = self.features, features
        self.boxes, fields = {}, {}
        for feature in features:
            options = {"unknown": None} | {level: level for level in feature.levels}
            box = self.boxes[feature.name] = Dropdown(options, feature.description or feature.label)
            box.setMinimumContentsLength(5)
            box.select(stated.get(feature.name))
            box.currentIndexChanged.connect(self.features_changed)
            field = holder(row((box, 1)))
            field.setToolTip(box.toolTip())
            fields[feature.label[:1].upper() + feature.label[1:]] = field
        self._form.hide()
        self._form.deleteLater()
        layout = form(fields)
        layout.setRowWrapPolicy(layout.RowWrapPolicy.WrapLongRows)
        self._form = holder(layout)
        self._form_place.addWidget(self._form)

    def describe(self, values: Values) -> None:
        self.dimension.setValue(int(values.get("dimension", self.dimension.value())))
        for name, box in self.boxes.items():
            box.select(values.get(name))

    def _clear_button(self) -> QWidget:
        return button("Clear", "Set every feature to unknown", self._clear, "quiet")

    def _clear(self) -> None:
        for box in self.boxes.values():
            box.select(None)
        self.status.setText(INVITATION)
