"""A widget's view of a diagram: its scale and its origin."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from fca.diagram.diagram import Diagram

ZOOM_STEP = 1.25
_LARGEST_ZOOM = 8.0
_LARGEST_FIT = 1.5


class Viewport(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.diagram: Diagram | None = None
        self.scale, self._origin = 1.0, QPointF()
        self._follows_window = True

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

    def from_screen(self, where: QPointF) -> tuple[float, float]:
        point = (where - self._origin) / self.scale
        return point.x(), point.y()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._follows_window:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _area(self) -> QRectF:
        return QRectF(-self._origin / self.scale, QRectF(self.rect()).size() / self.scale)

    def _fitting_scale(self) -> float:
        assert self.diagram
        width, height = self.diagram.bounds[2:]
        return min((self.width() - 8) / width, (self.height() - 8) / height, _LARGEST_FIT)

    def _centre_on(self, point: QPointF) -> None:
        self._origin = QRectF(self.rect()).center() - point * self.scale
        self.update()
