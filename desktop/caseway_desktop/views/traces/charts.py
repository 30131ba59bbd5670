"""The benchmark's own pictures: the critical-difference diagram, and cost against size."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen, QPolygonF

from caseway.model.traces import EncoderBenchmark
from caseway.wording import number
from caseway_desktop import theme
from caseway_desktop.widgets import axes
from caseway_desktop.widgets.picture import CENTRE, LEFT, RIGHT, Picture, draw_text
from caseway_desktop.widgets.plot import Frame, draw_axes, draw_heading

_BAR_GAP = 5


class CriticalDifference(Picture):
    def __init__(self, result: EncoderBenchmark) -> None:
        super().__init__("Critical-difference diagram")
        self._result = result
        self._names = [
            f"{trial.method} ({rank:.1f})"
            for trial, rank in zip(result.trials, result.mean_ranks, strict=True)
        ]
        lines = (len(self._names) + 1) // 2 + 6
        bars = _BAR_GAP * len(result.cliques())
        self.setMinimumSize(420, lines * self.fontMetrics().height() + bars + 20)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        result, metrics, count = self._result, painter.fontMetrics(), len(self._names)
        if result.critical_difference is None or result.friedman_p is None:
            draw_text(painter, area, "A ranking needs at least two encoders.", "muted", CENTRE)
            return
        p = "< 0.001" if result.friedman_p < 0.001 else f"= {result.friedman_p:.3f}"
        doubt = "are more than" if result.friedman_p < 0.05 else "may be"
        title = f"Mean rank; 1 is best. The differences {doubt} chance (Friedman's p {p})"
        area, line = draw_heading(painter, area, title, ()), metrics.height()
        foot = (
            "A thick bar joins encoders that this test cannot tell apart: those within "
            f"{result.critical_difference:.1f} ranks."
        )
        draw_text(painter, area.adjusted(0, area.height() - line, 0, 0), foot, "muted")
        side = max(map(metrics.horizontalAdvance, self._names)) + 16
        frame = Frame(area.adjusted(side, line + 6, -side, -line - 4), (1, count), (0, 1))
        top = self._paint_axis(painter, frame, line)
        cliques, half = result.cliques(), (count + 1) // 2
        first = top + _BAR_GAP * len(cliques) + line
        step = min((frame.box.bottom() - first) / half, 1.6 * line)
        for place, (name, rank) in enumerate(zip(self._names, result.mean_ranks, strict=True)):
            is_left, x = place < half, frame.x(rank)
            y = first + step * (place if is_left else count - 1 - place)
            edge = frame.box.left() - 6 if is_left else frame.box.right() + 6
            painter.setPen(QPen(theme.colour("muted", 0.6), 1))
            painter.drawPolyline(QPolygonF([QPointF(x, top), QPointF(x, y), QPointF(edge, y)]))
            box = QRectF(area.left() if is_left else edge + 4, y - line / 2, side - 10, line)
            draw_text(painter, box, name, "text", RIGHT if is_left else LEFT)
        painter.setPen(QPen(theme.colour("accent"), 3))
        for level, ends in enumerate(cliques):
            left, right = (frame.x(result.mean_ranks[end]) for end in ends)
            y = top + 7 + _BAR_GAP * level
            painter.drawLine(QLineF(left - 2, y, right + 2, y))

    def _paint_axis(self, painter: QPainter, frame: Frame, line: int) -> float:
        box, count = frame.box, len(self._names)
        for rank in range(1, count + 1, int(30 * count / box.width()) + 1):
            x = frame.x(rank)
            draw_text(
                painter, QRectF(x - 15, box.top() - line - 5, 30, line), str(rank), "muted", CENTRE
            )
            painter.drawLine(QLineF(x, box.top() - 4, x, box.top()))
        painter.drawLine(QLineF(box.topLeft(), box.topRight()))
        return box.top()


class Growth(Picture):
    """One encoder's cost at each size of log."""

    def __init__(self, title: str, sizes: tuple[int, ...]) -> None:
        super().__init__(title)
        self._sizes, self._values = sizes, np.zeros(len(sizes))
        self.setMinimumSize(180, 130)

    def set_values(self, values: np.ndarray) -> None:
        self._values = values
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area, line = (
            draw_heading(painter, area, self.accessibleName(), ()),
            painter.fontMetrics().height(),
        )
        draw_text(painter, area.adjusted(0, area.height() - line, 0, 0), "Cases", "muted", CENTRE)
        wide, high = (0, 1.05 * self._sizes[-1]), (0, 1.15 * float(self._values.max()) or 1)
        frame = draw_axes(
            painter, area.adjusted(0, 0, 0, -line), axes.NUMBER, wide, axes.NUMBER, high
        )
        points = [
            QPointF(frame.x(x), frame.y(y)) for x, y in zip(self._sizes, self._values, strict=True)
        ]
        painter.setPen(QPen(theme.colour(0), 2))
        painter.drawPolyline(QPolygonF(points))
        painter.setBrush(theme.colour(0))
        for point in points:
            painter.drawEllipse(point, 3, 3)

    def describe(self, point: QPointF) -> str:
        pairs = zip(self._sizes, self._values, strict=True)
        return "\n".join(f"{size:,} cases: {number(value)}" for size, value in pairs)
