"""A thumbnail of a diagram that does not fit: it shows what is in sight, and moves it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTransform

from caseway_desktop import theme
from caseway_desktop.widgets.graph.scene import Scene

_LARGEST = (190, 120)
_MARGIN = 6
_SMALLEST_CANVAS = (380, 240)


class Locator:
    def __init__(self, scene: Scene, canvas: QRectF, in_sight: QRectF) -> None:
        self._scene, self._in_sight, bounds = scene, in_sight, scene.bounds
        scale = min(_LARGEST[0] / bounds.width(), _LARGEST[1] / bounds.height())
        self.box = QRectF(QPointF(), bounds.size() * scale)
        self.box.moveBottomRight(canvas.bottomRight() - QPointF(_MARGIN, _MARGIN))
        shift = self.box.topLeft() - bounds.topLeft() * scale
        self._shrink = QTransform(scale, 0, 0, scale, shift.x(), shift.y())
        has_room = canvas.width() >= _SMALLEST_CANVAS[0] and canvas.height() >= _SMALLEST_CANVAS[1]
        self.is_needed = has_room and not all(in_sight.contains(b.center()) for b in scene.boxes)

    def to_scene(self, point: QPointF) -> QPointF:
        return self._shrink.inverted()[0].map(point)

    def paint(self, painter: QPainter) -> None:
        painter.setPen(theme.colour("border"))
        painter.setBrush(theme.colour("window", 0.94))
        painter.drawRoundedRect(self.box.adjusted(-3, -3, 3, 3), 4, 4)
        for node, box in zip(self._scene.diagram.nodes, self._scene.boxes, strict=True):
            painter.fillRect(self._shrink.mapRect(box), theme.colour(node.outline))
        painter.setPen(QPen(theme.colour("accent"), 1, j=Qt.PenJoinStyle.MiterJoin))
        painter.setBrush(theme.colour("accent", 0.1))
        painter.drawRect(self._shrink.mapRect(self._in_sight).intersected(self.box))
