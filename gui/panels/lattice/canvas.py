"""The diagram on screen: zoom, pan, select, and drag nodes and labels."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from fca.diagram.diagram import Diagram
from fca.diagram.figure import Colours, Figure, Marks, figure_of
from fca.diagram.order import RADIUS
from gui.panels.lattice.backdrop import Backdrop
from gui.panels.lattice.painting import paint
from gui.theme import themes
from gui.widgets.text import counted, tip

ZOOM_STEP = 1.25
_LARGEST_ZOOM = 8.0
_LARGEST_FIT = 1.5
_GRAB_PIXELS = 8
_NUDGE_PIXELS = 4
_NAMES_IN_TOOLTIP = 12
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


@dataclass
class _Press:
    """A button held down, on a node, on a label of `node`, or on the background."""

    where: QPointF
    origin: QPointF
    diagram: Diagram
    node: int | None
    label: int | None
    moving: np.ndarray | None
    is_drag: bool = False


class Canvas(QWidget):
    # A node, or None.
    selected = Signal(object)
    activated = Signal(int)
    rearranged = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 160)
        self.setAccessibleName("Line diagram")
        self.diagram: Diagram | None = None
        self.marks = Marks()
        # False while a newer diagram is on its way, which would undo a drag.
        self.draggable = True
        self.scale, self._origin = 1.0, QPointF()
        self._follows_window = True
        self._press: _Press | None = None
        self._figure: Figure | None = None
        self.backdrop = Backdrop(self)
        self.backdrop.sharpened.connect(self.update)
        themes.changed.connect(self._redraw)

    def show_diagram(self, diagram: Diagram, marks: Marks, *, refit: bool) -> None:
        self.diagram, self.marks, self._press = diagram, marks, None
        if refit:
            self.backdrop.forget()
        if refit or (self._follows_window and not self._area().contains(QRectF(*diagram.bounds))):
            self.fit()
        self._redraw()

    def set_marks(self, marks: Marks) -> None:
        if marks != self.marks:
            self.marks = marks
            self._redraw()

    def select(self, node: int | None) -> None:
        self.set_marks(replace(self.marks, selected=node))
        self.selected.emit(node)

    def fit(self) -> None:
        if self.diagram:
            self.scale = self._fitting_scale()
            self._centre_on(QRectF(*self.diagram.bounds).center())
            self._follows_window = True

    def zoom(self, factor: float, anchor: QPointF | None = None) -> None:
        if self.diagram:
            anchor = QRectF(self.rect()).center() if anchor is None else anchor
            scale = float(np.clip(self.scale * factor, self._fitting_scale() / 3, _LARGEST_ZOOM))
            self._origin = anchor - (anchor - self._origin) * (scale / self.scale)
            self.scale, self._follows_window = scale, False
            self.update()

    def reveal(self, node: int) -> None:
        """Bring a node into view, near enough for its labels to be read."""
        assert self.diagram
        readable = 7 / self.diagram.text_size
        if self.scale < readable or not QRectF(self.rect()).contains(self.on_screen(node)):
            self.scale, self._follows_window = max(self.scale, 1.4 * readable), False
            self._centre_on(QPointF(*self.diagram.positions[node]))

    def on_screen(self, node: int) -> QPointF:
        assert self.diagram
        return self.to_screen(*self.diagram.positions[node])

    def to_screen(self, x: float, y: float) -> QPointF:
        return QPointF(x, y) * self.scale + self._origin

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(themes.current.surface))
            if self.diagram is None:
                return
            press, colours = self._press, _screen_colours()
            moving = press.moving if press and press.is_drag else None
            if self._figure is None:
                self._figure = figure_of(self.diagram, self.marks, colours, without=moving)
            painter.translate(self._origin)
            painter.scale(self.scale, self.scale)
            pixels = QRectF(self.rect()).size() * self.devicePixelRatioF()
            self.backdrop.paint(painter, self._figure, self._area(), pixels)
            if moving is not None:
                paint(painter, figure_of(self.diagram, self.marks, colours, moving), self._area())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._follows_window:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.diagram is None or self._press or event.button() == Qt.MouseButton.RightButton:
            return
        pans = event.button() != Qt.MouseButton.LeftButton
        node, label = (None, None) if pans else self._under(event.position())
        moving = None
        if node is not None and self.draggable:
            moving = self._moved_with(node, event.modifiers() if label is None else None)
        self._press = _Press(event.position(), self._origin, self.diagram, node, label, moving)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        press, shapes = self._press, Qt.CursorShape
        if press is None:
            on_node = self._under(event.position())[0] is not None
            self.setCursor(shapes.PointingHandCursor if on_node else shapes.OpenHandCursor)
            return
        shift = event.position() - press.where
        if not press.is_drag:
            if shift.manhattanLength() < QApplication.startDragDistance() / 2:
                return
            press.is_drag = True
            if press.moving is not None:
                self._redraw()
        dx, dy = shift.x() / self.scale, shift.y() / self.scale
        if press.moving is None:
            self._origin, self._follows_window = press.origin + shift, False
        elif press.label is None:
            self.diagram = press.diagram.dragged(press.moving, dx, dy)
        else:
            self.diagram = press.diagram.label_dragged(press.label, dx, dy)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        if press and not press.is_drag:
            self.select(press.node)
        elif press and press.moving is not None and self.diagram and self.draggable:
            self._rearrange(self.diagram.settled(press.label))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        node = self._under(event.position())[0]
        if node is None:
            self.fit()
        else:
            self.activated.emit(node)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node = Qt.Key(event.key()), self.marks.selected
        if key in _ARROWS and node is not None and self.diagram and self.draggable:
            dx, dy = np.array(_ARROWS[key]) * _NUDGE_PIXELS / self.scale
            moving = self._moved_with(node, event.modifiers())
            self._rearrange(self.diagram.dragged(moving, dx, dy).settled())
        elif key in _ARROWS:
            self._origin = self._origin - QPointF(*_ARROWS[key]) * 10 * _NUDGE_PIXELS
            self.update()
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(1 / ZOOM_STEP if key == Qt.Key.Key_Minus else ZOOM_STEP)
        elif key == Qt.Key.Key_0:
            self.fit()
        elif key == Qt.Key.Key_Escape:
            self.select(None)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            node = self._under(QPointF(event.pos()))[0]
            QToolTip.showText(event.globalPos(), "" if node is None else self._about(node), self)
            return True
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _about(self, node: int) -> str:
        assert self.diagram
        part = self.diagram.part
        intent = part.context.attribute_names(part.intents[node])
        names = ", ".join(intent[:_NAMES_IN_TOOLTIP]) + "…" * (len(intent) > _NAMES_IN_TOOLTIP)
        return tip(f"{counted(int(part.supports[node]), 'object')}\n{names}".strip())

    def _under(self, where: QPointF) -> tuple[int | None, int | None]:
        """The node at a place on the screen; for a label, its node and its own index."""
        if self.diagram is None:
            return None, None
        point = (where - self._origin) / self.scale
        node = self.diagram.node_at(point.x(), point.y(), max(RADIUS, _GRAB_PIXELS / self.scale))
        label = self.diagram.label_at(point.x(), point.y())
        if node is not None or label is None:
            return node, None
        return self.diagram.labels[label].node, label

    def _moved_with(self, node: int, modifiers: Qt.KeyboardModifier | None) -> np.ndarray:
        assert self.diagram
        order = self.diagram.part.order
        moving = np.arange(order.size) == node
        if modifiers and modifiers & Qt.KeyboardModifier.ShiftModifier:
            moving |= order.ideal(node)
        if modifiers and modifiers & Qt.KeyboardModifier.ControlModifier:
            moving |= order.filter(node)
        return moving

    def _rearrange(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self._redraw()
        self.rearranged.emit(diagram)

    def _redraw(self) -> None:
        self._figure = None
        self.update()

    def _area(self) -> QRectF:
        return QRectF(-self._origin / self.scale, QRectF(self.rect()).size() / self.scale)

    def _fitting_scale(self) -> float:
        assert self.diagram
        width, height = self.diagram.bounds[2:]
        return min((self.width() - 8) / width, (self.height() - 8) / height, _LARGEST_FIT)

    def _centre_on(self, point: QPointF) -> None:
        self._origin = QRectF(self.rect()).center() - point * self.scale
        self.update()


def _screen_colours() -> Colours:
    theme = themes.current
    return Colours(theme.surface, theme.muted, theme.text, *map(theme.colour, (0, 1, 3)))
