"""The diagram on screen: zoom, pan, select, and drag nodes and labels."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QRubberBand, QToolTip

from fca.diagram.diagram import Diagram
from fca.diagram.editing import GRID, additive_shares, onto_grid
from fca.diagram.figure import Colours, DiagramFigure, Marks, figure_of
from gui.panels.lattice.backdrop import Backdrop
from gui.panels.lattice.painting import paint, paint_grid
from gui.panels.lattice.viewport import ZOOM_STEP, Viewport
from gui.theme import themes
from gui.widgets.text import counted, tip

_GRAB_PIXELS = 8
_NUDGE_PIXELS = 4
_NAMES_IN_TOOLTIP = 12
_LEAST_GRID_PIXELS = 6
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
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
    # Each node's share of the pointer's shift.
    moving: np.ndarray | None
    extends_selection: bool
    is_drag: bool = False


class Canvas(Viewport):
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
        self.marks = Marks()
        # False while a newer diagram is on its way, which would undo a drag.
        self.draggable = True
        self.snaps_to_grid = self.keeps_additive = False
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._press: _Press | None = None
        self._figure: DiagramFigure | None = None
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

    def select(self, node: int | None, *also: int) -> None:
        self.set_marks(replace(self.marks, selected=node, also=also))
        self.selected.emit(node)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(themes.current.surface))
            if self.diagram is None:
                return
            press, colours = self._press, _screen_colours()
            moving = None
            if press and press.is_drag and press.moving is not None:
                # The ovals of a nested diagram lie under everything, and change with any drag.
                moving = (press.moving != 0) | bool(self.diagram.part.factors)
            if self._figure is None:
                self._figure = figure_of(self.diagram, self.marks, colours, without=moving)
            painter.translate(self._origin)
            painter.scale(self.scale, self.scale)
            pixels = QRectF(self.rect()).size() * self.devicePixelRatioF()
            self.backdrop.paint(painter, self._figure, self._area(), pixels)
            if moving is not None:
                paint(painter, figure_of(self.diagram, self.marks, colours, moving), self._area())
                if self.snaps_to_grid and GRID * self.scale >= _LEAST_GRID_PIXELS:
                    paint_grid(painter, self._area(), GRID, themes.current.muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.diagram is None or self._press or event.button() == Qt.MouseButton.RightButton:
            return
        pans = event.button() != Qt.MouseButton.LeftButton
        node, label = (None, None) if pans else self._under(event.position())
        extends = bool(event.modifiers() & (_SHIFT | _CONTROL))
        moving = None
        if node is not None and label is not None:
            moving = np.arange(len(self.diagram.part)) == node
        elif node is not None:
            moving = self._moved_with(node, event.modifiers())
        elif not pans and not extends:
            node = self.diagram.oval_at(*self.from_screen(event.position()))
            moving = None if node is None else self._moved_with(node, event.modifiers(), ovals=True)
        moving = moving if self.draggable else None
        where = event.position()
        self._press = _Press(where, self._origin, self.diagram, node, label, moving, extends)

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
        if press.node is None and press.extends_selection:
            self._band.setGeometry(
                QRect(press.where.toPoint(), event.position().toPoint()).normalized()
            )
            self._band.show()
        elif press.node is None or press.moving is None:
            self._origin, self._follows_window = press.origin + shift, False
        elif press.label is None:
            if self.snaps_to_grid:
                dx, dy = onto_grid(press.diagram, press.node, dx, dy)
            self.diagram = press.diagram.dragged(press.moving, dx, dy)
        else:
            self.diagram = press.diagram.label_dragged(press.label, dx, dy)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        if press and self._band.isVisible():
            self._band.hide()
            self._select_within(QRectF(self._band.geometry()))
        elif press and not press.is_drag and press.extends_selection:
            self._toggle(press.node)
        elif press and not press.is_drag:
            self.select(press.node)
        elif press and press.moving is not None and self.diagram and self.draggable:
            self.rearrange(self.diagram.settled(press.label))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        node = self._under(event.position())[0]
        if node is None and self.diagram:
            node = self.diagram.oval_at(*self.from_screen(event.position()))
        if node is None:
            self.fit()
        else:
            self.activated.emit(node)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, node = Qt.Key(event.key()), self.marks.selected
        if key in _ARROWS and node is not None and self.diagram and self.draggable:
            dx, dy = np.array(_ARROWS[key]) * _NUDGE_PIXELS / self.scale
            if self.snaps_to_grid:
                dx, dy = onto_grid(self.diagram, node, *np.array(_ARROWS[key]) * GRID)
            moving = self._moved_with(node, event.modifiers())
            self.rearrange(self.diagram.dragged(moving, dx, dy).settled())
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
        reach = max(self.diagram.style.radius, _GRAB_PIXELS / self.scale)
        x, y = self.from_screen(where)
        node, label = self.diagram.node_at(x, y, reach), self.diagram.label_at(x, y)
        if node is not None or label is None:
            return node, None
        return self.diagram.labels[label].node, label

    def _moved_with(
        self, node: int, modifiers: Qt.KeyboardModifier, ovals: bool = False
    ) -> np.ndarray:
        assert self.diagram
        order, selection = self.diagram.part.order, self.marks.selection
        nodes = selection if node in selection else (node,)
        if self.keeps_additive and len(nodes) == 1 and not modifiers & (_SHIFT | _CONTROL):
            return additive_shares(order, node)
        moving = np.isin(np.arange(order.size), nodes)
        if modifiers & _SHIFT:
            moving |= order.ideal(node)
        if modifiers & _CONTROL:
            moving |= order.filter(node)
        return self.diagram.linked(moving, ovals)

    def _toggle(self, node: int | None) -> None:
        nodes = [other for other in self.marks.selection if other != node]
        if node is not None and node not in self.marks.selection:
            nodes.append(node)
        self.select(nodes[0] if nodes else None, *nodes[1:])

    def _select_within(self, box: QRectF) -> None:
        assert self.diagram
        low, high = self.from_screen(box.topLeft()), self.from_screen(box.bottomRight())
        inside = ((self.diagram.positions >= low) & (self.diagram.positions <= high)).all(axis=1)
        if nodes := list(dict.fromkeys([*self.marks.selection, *np.flatnonzero(inside).tolist()])):
            self.select(*nodes)

    def rearrange(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self._redraw()
        self.rearranged.emit(diagram)

    def _redraw(self) -> None:
        self._figure = None
        self.update()


def _screen_colours() -> Colours:
    theme = themes.current
    return Colours(theme.surface, theme.muted, theme.text, *map(theme.colour, (0, 1, 3)))
