"""Likeness against variety, for each history length."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from caseway.model.comparison import TRADE_OFF_MEANING, TradeOff
from caseway_desktop import theme
from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets import axes
from caseway_desktop.widgets.controls import column, label
from caseway_desktop.widgets.picture import CENTRE, Picture, draw_text
from caseway_desktop.widgets.plot import draw_axes, draw_heading


class TradeOffChart(Picture):
    def __init__(self, trade_off: TradeOff) -> None:
        super().__init__("Choice of k")
        self._trade_off = trade_off
        self._places: list[QPointF] = []

    def paint(self, painter: QPainter, area: QRectF) -> None:
        line = painter.fontMetrics().height()
        area = draw_heading(painter, area, "Sameness of the paths (1 − normalised entropy)", ())
        foot = QRectF(area.left(), area.bottom() - line, area.width(), line)
        draw_text(painter, foot, "Distance from the real paths (CFLD)", "muted", CENTRE)
        ks, xs, ys = zip(*self._trade_off.points, strict=True)
        inner = area.adjusted(0, 0, 0, -line - 4)
        frame = draw_axes(painter, inner, axes.NUMBER, _padded(xs), axes.NUMBER, _padded(ys))
        self._places = [QPointF(frame.x(x), frame.y(y)) for x, y in zip(xs, ys, strict=True)]
        painter.setPen(QPen(theme.colour("border"), 2))
        painter.drawPolyline(QPolygonF(self._places))
        best = self._trade_off.best
        taken: list[QRectF] = []
        for k, place in sorted(zip(ks, self._places, strict=True), key=lambda p: p[0] == best):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("selection" if k == best else 0))
            painter.drawEllipse(place, 5.5, 5.5)
            text = f"k = {k}, best" if k == best else f"k = {k}"
            width = painter.fontMetrics().horizontalAdvance(text)
            box = QRectF(place.x() + 9, place.y() - line, width, line)
            while any(map(box.intersects, taken)):
                box.translate(0, line)
            taken.append(box)
            draw_text(painter, box, text)

    def describe(self, point: QPointF) -> str:
        return "\n".join(
            f"k = {k}: CFLD {distance:.3f}, sameness {sameness:.3f}"
            for (k, distance, sameness), place in zip(
                self._trade_off.points, self._places, strict=False
            )
            if (place - point).manhattanLength() < 14
        )


def _padded(values: tuple[float, ...]) -> tuple[float, float]:
    room = max(max(values) - min(values), 0.02) * 0.25
    return max(min(values) - room, -room / 4), max(values) + room


class TradeOffView(View):
    title = "Choice of k"
    accepts = ("TradeOff",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        heading = label(self.artifact.caption(), "heading")
        chart = TradeOffChart(self.artifact)
        self.setLayout(
            column(heading, label(TRADE_OFF_MEANING, "muted", wrap=True), (chart, 1), margin=14)
        )
