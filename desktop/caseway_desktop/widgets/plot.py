"""What the charts share: a title, a legend and a pair of axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QFont, QPainter

from caseway_desktop import theme
from caseway_desktop.widgets.axes import Axis
from caseway_desktop.widgets.picture import CENTRE, RIGHT, draw_text


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    values: np.ndarray
    colour: theme.Colour = 0


def with_selected(count: Callable[[Any], np.ndarray], cases: np.ndarray | None) -> list[Series]:
    """All cases, with the selected ones in front. `count` takes a mask, or None for all."""
    if cases is None:
        return [Series("All", count(None))]
    return [Series("All", count(None), (0, 0.45)), Series("Selected", count(cases), "selection")]


def draw_heading(painter: QPainter, area: QRectF, title: str, legend: Sequence[Series]) -> QRectF:
    """Draw the title and, for several series, the legend. Returns the room that is left."""
    metrics = painter.fontMetrics()
    height, right = metrics.height() + 6, area.right() - 4
    for series in reversed(legend if len(legend) > 1 else []):
        width = metrics.horizontalAdvance(series.name) + 2
        draw_text(painter, QRectF(right - width, area.top(), width, height), series.name, "muted")
        swatch = QRectF(right - width - 14, area.top() + height / 2 - 5, 10, 10)
        painter.fillRect(swatch, theme.colour(series.colour))
        right -= width + 26
    painter.save()
    font = QFont(painter.font())
    font.setWeight(QFont.Weight.DemiBold)
    painter.setFont(font)
    draw_text(painter, QRectF(area.left(), area.top(), right - area.left(), height), title)
    painter.restore()
    return area.adjusted(0, height + 4, 0, 0)


@dataclass(frozen=True)
class Frame:
    """The rectangle inside the axes, and the values at its sides."""

    box: QRectF
    x_range: tuple[float, float]
    y_range: tuple[float, float]

    def x(self, value: float) -> float:
        low, high = self.x_range
        return self.box.left() + (value - low) / (high - low) * self.box.width()

    def y(self, value: float) -> float:
        low, high = self.y_range
        return self.box.bottom() - (value - low) / (high - low) * self.box.height()

    def value_at(self, x: float) -> float:
        low, high = self.x_range
        return low + (x - self.box.left()) / max(self.box.width(), 1) * (high - low)


def draw_axes(
    painter: QPainter,
    area: QRectF,
    x_axis: Axis,
    x_range: tuple[float, float],
    y_axis: Axis,
    y_range: tuple[float, float],
    gutter: float = 0,
) -> Frame:
    metrics = painter.fontMetrics()
    line = metrics.height()
    y_ticks = y_axis.ticks(*y_range, max(int(area.height() / 45), 2))
    gutter = gutter or max((metrics.horizontalAdvance(text) for _, text in y_ticks), default=0) + 10
    frame = Frame(area.adjusted(gutter, line / 2, -8, -line - 6), x_range, y_range)
    box = frame.box
    for value, text in y_ticks:
        y = round(frame.y(value)) + 0.5
        painter.setPen(theme.colour("raised"))
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
        draw_text(
            painter, QRectF(area.left(), y - line / 2, gutter - 6, line), text, "muted", RIGHT
        )
    taken = area.left() - 8
    for value, text in x_axis.ticks(*x_range, max(int(box.width() / 80), 2)):
        x, width = frame.x(value), metrics.horizontalAdvance(text) + 2
        left = min(max(x - width / 2, area.left()), area.right() - width)
        painter.setPen(theme.colour("border"))
        painter.drawLine(QLineF(x, box.bottom(), x, box.bottom() + 4))
        if left >= taken + 6:
            draw_text(painter, QRectF(left, box.bottom() + 5, width, line), text, "muted", CENTRE)
            taken = left + width
    painter.setPen(theme.colour("border"))
    painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()))
    return frame
