"""Named values as horizontal bars. A click picks a row."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from caseway import wording
from caseway_desktop import theme
from caseway_desktop.widgets.picture import LEFT, RIGHT, Picture, draw_text
from caseway_desktop.widgets.plot import Series, draw_heading

_WIDE = 480


class BarChart(Picture):
    """Shows as many of its rows as fit, so give it the important ones first."""

    picked = Signal(int)

    def __init__(self, title: str, value_text: Callable[[float], str] = wording.number) -> None:
        super().__init__(title)
        self.title, self.value_text = title, value_text
        self.labels: Sequence[str] = ()
        self.series: Sequence[Series] = ()
        self._nested = False
        self._names_may_rise = True
        self._rows: list[QRectF] = []
        self.setMinimumSize(220, 130)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_data(
        self, labels: Sequence[str], series: Sequence[Series], *, nested: bool = False
    ) -> None:
        """Series lie side by side or, with `nested`, each in front of the last as a part of it."""
        self.labels, self.series, self._nested = labels, series, nested
        self.update()

    def fit_rows(self) -> None:
        """Take just the height that one series needs, with each name beside its bar."""
        self._names_may_rise = False
        line = self.fontMetrics().height()
        self.setFixedHeight(line + 14 + max(line + 5, 17) * len(self.labels))

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area = draw_heading(painter, area, self.title, self.series)
        metrics, line = painter.fontMetrics(), painter.fontMetrics().height()
        lanes = 1 if self._nested else max(len(self.series), 1)
        could_show = self.labels[: int(area.height() / line)]
        widest = max(map(metrics.horizontalAdvance, could_show), default=0) + 10
        # Long names are not worth cutting in a wide chart: they go above their bars.
        names_above = self._names_may_rise and area.width() > _WIDE and widest > 0.55 * area.width()
        height = line + 6 * lanes + 8 if names_above else max(line + 5, 11 * lanes + 6)
        self._place_rows(painter, area, height)
        if not (count := len(self._rows)):
            return
        shown = self.series[:lanes]
        values = [" · ".join(self.value_text(s.values[n]) for s in shown) for n in range(count)]
        value_width = max(map(metrics.horizontalAdvance, values)) + 10
        label_width = min(widest, 0.65 * (area.width() - value_width))
        top = max(float(series.values[:count].max()) for series in self.series) or 1
        for index, box in enumerate(self._rows):
            if names_above:
                name = QRectF(box.left(), box.top(), box.width(), line)
                box = box.adjusted(0, line - 2, 0, -2)
                track = box.adjusted(0, 2, -value_width, -2)
            else:
                name = QRectF(box.left(), box.top(), label_width - 8, height)
                track = box.adjusted(label_width, 3, -value_width, -3)
            draw_text(painter, name, self.labels[index])
            draw_text(painter, box, values[index], "muted", RIGHT)
            for number, series in enumerate(self.series):
                value, thickness = float(series.values[index]), track.height() / lanes
                length = max(track.width() * value / top, 1.5) if value > 0 else 0
                y = track.top() + number % lanes * thickness
                bar = QRectF(track.left(), y, length, thickness - (lanes > 1))
                painter.fillRect(bar, theme.colour(series.colour))

    def printed_size(self) -> QSize:
        """A few bars leave no empty room under them."""
        line = self.fontMetrics().height()
        row = line + 11 * max(len(self.series), 1) + 8
        return QSize(self.width(), min(self.height(), line + 14 + row * len(self.labels)))

    def _place_rows(self, painter: QPainter, area: QRectF, height: float) -> None:
        count = min(len(self.labels), int(area.height() / height))
        if 1 < count < len(self.labels):
            count -= 1
            rest = QRectF(area.left(), area.top() + count * height, area.width(), height)
            draw_text(painter, rest, f"and {len(self.labels) - count:,} more", "muted", LEFT)
        self._rows = [
            QRectF(area.left(), area.top() + n * height, area.width(), height) for n in range(count)
        ]

    def describe(self, point: QPointF) -> str:
        if (index := self._row_at(point)) is None:
            return ""
        values = (f"{s.name}: {self.value_text(s.values[index])}" for s in self.series)
        return "\n".join([self.labels[index], *values])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._row_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self.picked.emit(index)

    def _row_at(self, point: QPointF) -> int | None:
        rows = self._rows[: len(self.labels)]
        return next((index for index, box in enumerate(rows) if box.contains(point)), None)
