"""Layouts written as nested calls."""

from collections.abc import Mapping
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from gui.widgets.text import label, tip

# Empty space that takes whatever is left.
STRETCH = None
# A (part, number) pair gives the part that share of the spare space.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Box = TypeVar("Box", bound=QBoxLayout)


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(box: Box, parts: tuple[Part, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    """Named fields, each name showing its field's tooltip."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields.items():
        caption = label(name, "caption")
        caption.setToolTip(field.toolTip())
        field.setAccessibleName(name)
        layout.addRow(caption, field)
    return layout


def holder(layout: QLayout, tooltip: str = "") -> QWidget:
    widget = QWidget(toolTip=tip(tooltip))
    widget.setLayout(layout)
    return widget


def card(content: QWidget | QLayout, margin: int = 10) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "card")
    frame.setLayout(column(content, margin=margin))
    return frame


def stack(*pages: QWidget) -> QStackedWidget:
    widget = QStackedWidget()
    for page in pages:
        widget.addWidget(page)
    return widget


def tabs(pages: Mapping[str, QWidget], **properties: Any) -> QTabWidget:
    widget = QTabWidget(**properties)
    for title, page in pages.items():
        widget.addTab(page, title)
    return widget


def splitter(extents: Mapping[QWidget, int], upright: bool = False, **properties: Any) -> QSplitter:
    """Parts side by side, or `upright` one above the other, with their first extents in pixels."""
    widget = QSplitter(**properties)
    widget.setOrientation(Qt.Orientation.Vertical if upright else Qt.Orientation.Horizontal)
    for part in extents:
        widget.addWidget(part)
    widget.setSizes(list(extents.values()))
    return widget


def scrolling(layout: QLayout, area: QScrollArea | None = None) -> QScrollArea:
    """Scrolls up and down when the window is too low for it. An `area` given is refilled."""
    content = holder(layout)
    content.setObjectName("scrolled")
    area = area or QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area
