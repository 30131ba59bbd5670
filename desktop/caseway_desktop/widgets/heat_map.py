"""A matrix as coloured cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QImage, QMouseEvent, QPainter

from caseway import wording
from caseway_desktop import theme
from caseway_desktop.widgets.picture import CENTRE, LEFT, RIGHT, Picture, draw_text, wants_shapes
from caseway_desktop.widgets.plot import draw_heading

_SHADES = 101
_LARGEST_CELL = (140, 96)
_KEY_WIDTH = 52
_MOST_SHAPES = 10_000


@dataclass(frozen=True, eq=False)
class Matrix:
    values: np.ndarray
    """NaN leaves a cell blank."""
    rows: Sequence[str]
    columns: Sequence[str]
    limits: tuple[float, float] = (0, 1)
    """Values below zero get a second colour."""
    text: Callable[[int, int], str] | None = None
    """What a cell says, where there is room; by default its value."""
    groups: Sequence[tuple[int, str]] = ()
    """Runs of columns, as the first column and a name. They replace the columns' own names."""
    key: bool = True

    def cell_text(self, row: int, column: int) -> str:
        return self.text(row, column) if self.text else f"{self.values[row, column]:.2f}"


class HeatMap(Picture):
    picked = Signal(int, int)

    def __init__(self, title: str, matrix: Matrix | None = None) -> None:
        super().__init__(title)
        self.title, self.matrix = title, matrix
        self._cells = QRectF()
        self._image: tuple[tuple[object, ...], QImage] | None = None
        self.setMinimumSize(200, 150)

    def set_matrix(self, title: str, matrix: Matrix) -> None:
        self.title, self.matrix = title, matrix
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        area = draw_heading(painter, area, self.title, ())
        if not (matrix := self.matrix) or not matrix.values.size:
            return
        metrics = QFontMetricsF(painter.font())
        rows, columns = matrix.values.shape
        left = min(_widest(metrics, matrix.rows) + 8, area.width() / 4)
        width = min(area.width() - left - _KEY_WIDTH * matrix.key, columns * _LARGEST_CELL[0])
        upright = not matrix.groups and _widest(metrics, matrix.columns) + 4 > width / columns
        foot = (
            min(_widest(metrics, matrix.columns), area.height() / 4)
            if upright
            else metrics.height()
        )
        height = min(area.height() - foot - 6, rows * _LARGEST_CELL[1])
        cells = self._cells = QRectF(area.left() + left, area.top(), width, height)
        _draw_cells(painter, cells, self._coloured(matrix))
        self._paint_values(painter, matrix, metrics)
        for row, y in _spaced(rows, height, metrics.height() - 2):
            box = QRectF(area.left(), cells.top() + y - 10, left - 6, 20)
            draw_text(painter, box, matrix.rows[row], "muted", RIGHT)
        if matrix.groups:
            self._paint_groups(painter, matrix, metrics)
        else:
            self._paint_columns(painter, matrix, foot, upright)
        if matrix.key:
            self._paint_key(painter, matrix)

    def _coloured(self, matrix: Matrix) -> QImage:
        if not self._image or self._image[0] != (matrix, theme.current()):
            self._image = (matrix, theme.current()), _image_of(matrix.values, matrix.limits)
        return self._image[1]

    def _paint_values(self, painter: QPainter, matrix: Matrix, metrics: QFontMetricsF) -> None:
        rows, columns = matrix.values.shape
        width, height = self._cells.width() / columns, self._cells.height() / rows
        if width < 2.4 * metrics.height() or height < metrics.height():
            return
        for row, column in np.ndindex(rows, columns):
            box = QRectF(0, 0, width, height).translated(self._cells.topLeft())
            box.translate(column * width, row * height)
            painter.setPen(theme.colour("surface"))
            painter.drawRect(box)
            painter.setPen(theme.ink_on(self._coloured(matrix).pixelColor(column, row)))
            painter.drawText(box, CENTRE, matrix.cell_text(row, column))

    def _paint_columns(self, painter: QPainter, matrix: Matrix, foot: float, upright: bool) -> None:
        cells, count = self._cells, len(matrix.columns)
        for column, x in _spaced(count, cells.width(), painter.fontMetrics().height() - 2):
            painter.save()
            painter.translate(cells.left() + x, cells.bottom() + 4)
            if upright:
                painter.rotate(-90)
                draw_text(
                    painter, QRectF(-foot, -10, foot, 20), matrix.columns[column], "muted", RIGHT
                )
            else:
                width = cells.width() / count
                box = QRectF(-width / 2, 0, width, foot)
                draw_text(painter, box, matrix.columns[column], "muted", CENTRE)
            painter.restore()

    def _paint_groups(self, painter: QPainter, matrix: Matrix, metrics: QFontMetricsF) -> None:
        cells, count = self._cells, len(matrix.columns)
        ends = [*(first for first, _ in matrix.groups[1:]), count]
        for (first, name), end in zip(matrix.groups, ends, strict=True):
            left, right = (cells.left() + cells.width() * at / count for at in (first, end))
            if first and right - left > 4:
                painter.setPen(theme.colour("text"))
                painter.drawLine(QLineF(left, cells.top(), left, cells.bottom() + 4))
            box = QRectF(left, cells.bottom() + 4, right - left, metrics.height())
            if metrics.horizontalAdvance(name) < box.width():
                draw_text(painter, box, name, "muted", CENTRE)

    def _paint_key(self, painter: QPainter, matrix: Matrix) -> None:
        low, high = matrix.limits
        bar = QRectF(self._cells.right() + 8, self._cells.top(), 9, min(self._cells.height(), 160))
        _draw_cells(
            painter, bar, _image_of(np.linspace(high, low, _SHADES)[:, None], matrix.limits)
        )
        for value, top in ((high, bar.top() - 3), (low, bar.bottom() - 15)):
            box = QRectF(bar.right() + 3, top, _KEY_WIDTH - 18, 18)
            draw_text(painter, box, wording.number(round(value, 2)), "muted", LEFT)

    def describe(self, point: QPointF) -> str:
        if not self.matrix or not (cell := self._cell_at(point)):
            return ""
        names = f"{self.matrix.rows[cell[0]]} · {self.matrix.columns[cell[1]]}"
        return f"{names}\n{self.matrix.cell_text(*cell)}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (
            cell := self._cell_at(event.position())
        ):
            self.picked.emit(*cell)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        if not self.matrix or not self._cells.contains(point):
            return None
        rows, columns = self.matrix.values.shape
        inside = point - self._cells.topLeft()
        row, column = inside.y() / self._cells.height(), inside.x() / self._cells.width()
        return min(int(row * rows), rows - 1), min(int(column * columns), columns - 1)


def _widest(metrics: QFontMetricsF, names: Sequence[str]) -> float:
    return max(map(metrics.horizontalAdvance, sorted(names, key=len)[-20:])) + 2


def _spaced(count: int, length: float, least: float) -> list[tuple[int, float]]:
    """As many evenly chosen cells as can be named, each with the offset of its middle."""
    stride = max(1, int(np.ceil(least * count / max(length, 1))))
    return [(index, (index + 0.5) * length / count) for index in range(0, count, stride)]


def _image_of(values: np.ndarray, limits: tuple[float, float]) -> QImage:
    low, high = limits
    shades = [
        theme.colour(("accent", level) if level >= 0 else (1, -level)).rgb()
        for level in np.linspace(-1, 1, 2 * _SHADES - 1).tolist()
    ]
    floor = max(low, 0)
    level = np.nan_to_num((values - floor) / (max(high - floor, -low) or 1))
    shade = np.rint((np.clip(level, -(low < 0), 1) + 1) * (_SHADES - 1)).astype(int)
    pixels = np.ascontiguousarray(np.array(shades, np.uint32)[shade])
    height, width = pixels.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_RGB32).copy()


def _draw_cells(painter: QPainter, box: QRectF, image: QImage) -> None:
    columns, rows = image.width(), image.height()
    if not wants_shapes(painter) or not 0 < columns * rows <= _MOST_SHAPES:
        painter.drawImage(box, image)
        return
    width, height = box.width() / columns, box.height() / rows
    for row, column in np.ndindex(rows, columns):
        # Each reaches under the next, or a viewer would show seams.
        cell = QRectF(box.left() + column * width, box.top() + row * height, width + 1, height + 1)
        painter.fillRect(cell & box, image.pixelColor(column, row))
