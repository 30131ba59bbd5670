"""Values over bins of time or size. A click or a drag picks bins."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen, QPolygonF

from caseway_desktop import theme
from caseway_desktop.widgets import axes
from caseway_desktop.widgets.picture import CENTRE, Picture, draw_text
from caseway_desktop.widgets.plot import Frame, Series, draw_axes, draw_heading


class Histogram(Picture):
    picked = Signal(int, int)
    """The first bin and the last."""

    def __init__(self, title: str, x_axis: axes.Axis, y_axis: axes.Axis = axes.COUNT) -> None:
        super().__init__(title)
        self.title, self.x_axis, self.y_axis = title, x_axis, y_axis
        self.edges = np.zeros(0)
        self.series: Sequence[Series] = ()
        self.note = ""
        """Shown where there is no data."""
        self._marker: tuple[float, str] | None = None
        self._outlined = False
        self._frame: Frame | None = None
        self._drag: tuple[int, int] | None = None
        self.setMinimumSize(220, 130)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_data(
        self,
        edges: np.ndarray,
        series: Sequence[Series],
        *,
        marker: tuple[float, str] | None = None,
        outlined: bool = False,
    ) -> None:
        """Series are bars, each in front of the last, or with `outlined` see-through steps."""
        self.edges, self.series, self._marker, self._outlined = edges, series, marker, outlined
        self.update()

    def range_of(self, first: int, last: int) -> str:
        """Some bins in words."""
        return " to ".join(self.x_axis.describe(self.edges[i]) for i in (first, last + 1))

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area = draw_heading(painter, area, self.title, self.series)
        if len(self.edges) < 2:
            draw_text(painter, area, self.note, "muted", CENTRE)
            return
        top = max(float(series.values.max()) for series in self.series) or 1
        x_range = (float(self.edges[0]), float(self.edges[-1]))
        frame = draw_axes(painter, area, self.x_axis, x_range, self.y_axis, (0, top * 1.05))
        self._frame = frame
        xs = [frame.x(edge) for edge in self.edges.tolist()]
        for series in self.series:
            (_draw_steps if self._outlined else _draw_bars)(painter, frame, xs, series)
        if self._marker:
            _draw_marker(painter, frame, *self._marker)
        if self._drag:
            left, right = xs[min(self._drag)], xs[max(self._drag) + 1]
            band = QRectF(left, frame.box.top(), right - left, frame.box.height())
            painter.fillRect(band, theme.colour("selection", 0.2))

    def describe(self, point: QPointF) -> str:
        if (index := self._bin_at(point)) is None:
            return ""
        values = (f"{s.name}: {self.y_axis.describe(s.values[index])}" for s in self.series)
        return "\n".join([self.range_of(index, index), *values])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._bin_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self._drag = (index, index)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag and (index := self._bin_at(event.position())) is not None:
            self._drag = (self._drag[0], index)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag:
            self.update()
            self.picked.emit(min(drag), max(drag))

    def _bin_at(self, point: QPointF) -> int | None:
        if not self._frame or len(self.edges) < 2:
            return None
        index = np.searchsorted(self.edges, self._frame.value_at(point.x()), "right") - 1
        return int(np.clip(index, 0, len(self.edges) - 2))


def _draw_bars(painter: QPainter, frame: Frame, xs: list[float], series: Series) -> None:
    fill, floor = theme.colour(series.colour), frame.box.bottom()
    gap = 1 if xs[1] - xs[0] > 4 else 0
    for left, right, value in zip(xs, xs[1:], series.values.tolist(), strict=False):
        if value > 0:
            # A lone case still shows beside thousands.
            height = max(floor - frame.y(value), 1.5)
            width = max(round(right) - round(left) - gap, 1)
            painter.fillRect(QRectF(round(left), floor - height, width, height), fill)


def _draw_steps(painter: QPainter, frame: Frame, xs: list[float], series: Series) -> None:
    steps = zip(xs, xs[1:], series.values.tolist(), strict=False)
    outline = [QPointF(x, frame.y(value)) for left, right, value in steps for x in (left, right)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(series.colour, 0.25))
    painter.drawPolygon(QPolygonF([frame.box.bottomLeft(), *outline, frame.box.bottomRight()]))
    painter.setPen(QPen(theme.colour(series.colour), 1.5))
    painter.drawPolyline(QPolygonF(outline))


def _draw_marker(painter: QPainter, frame: Frame, value: float, text: str) -> None:
    x, metrics = frame.x(value), painter.fontMetrics()
    painter.setPen(QPen(theme.colour("text"), 1, Qt.PenStyle.DashLine))
    painter.drawLine(QLineF(x, frame.box.top(), x, frame.box.bottom()))
    width = metrics.horizontalAdvance(text) + 8
    left = x + 3 if x + width < frame.box.right() else x - width - 3
    box = QRectF(left, frame.box.top(), width, metrics.height())
    painter.fillRect(box, theme.colour("surface", 0.85))
    draw_text(painter, box, text, "text", CENTRE)
