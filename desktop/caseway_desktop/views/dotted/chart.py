"""Dots to zoom, move and select. They are drawn as pixels, so a million cost one pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from caseway.exploration.dotted import Dots, Window, pixels_of, thickened
from caseway_desktop import theme
from caseway_desktop.views.variants.badges import colour_of_rank
from caseway_desktop.widgets.axes import Axis
from caseway_desktop.widgets.picture import CENTRE, Picture, draw_text, wants_shapes
from caseway_desktop.widgets.plot import draw_axes

MOST_COLOURS = 24
_MOST_SHAPES = 20_000
_FADED = 64
"""Added to the shade of a dot that is not selected."""
_ZOOM_STEP = 1.25
_DEEPEST_ZOOM = 1e7
_REACH = 6
_CROWDING = (0.003, 0.025, 0.15)
"""Below each of these shares of covered pixels, the dots grow by one."""
_LONGEST_NAME = 200
_LEGEND_LINES = 3
_PAN_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (60, 0),
    Qt.Key.Key_Right: (-60, 0),
    Qt.Key.Key_Up: (0, 60),
    Qt.Key.Key_Down: (0, -60),
}


@dataclass(frozen=True, eq=False)
class Content:
    dots: Dots
    axis: Axis
    row_names: pa.Array
    """By the codes of `dots.row_codes`."""
    case: np.ndarray
    shades: np.ndarray
    """For each dot, its case and its place in the legend, from 1."""
    legend: Sequence[str]
    rest: str
    """What the shade after the legend's last stands for, if any dot has it."""
    is_scale: bool

    def colours(self) -> list[theme.Colour]:
        count = len(self.legend)
        scale: list[theme.Colour] = [
            ("accent", 0.25 + 0.75 * (n + 1) / count) for n in range(count)
        ]
        # The hues are those of the variants, in tints strong enough for a small dot.
        hues = [(hue, 0.35 + 0.65 * tint) for hue, tint in map(colour_of_rank, range(count))]
        return [*(scale if self.is_scale else hues), ("muted", 0.4)]


class DottedChart(Picture):
    picked = Signal(object, str)
    """The numbers of some dots, which may be none, and words for them."""

    def __init__(self, describe_event: Callable[[int], str]) -> None:
        super().__init__("Dotted chart")
        self.content: Content | None = None
        self.note = "Placing the events…"
        self.sight = Window(0, 1, 0, 1)
        self.plot = QRectF()
        self._describe_event = describe_event
        self._selected: tuple[Dots, np.ndarray] | None = None
        self._layer: tuple[object, np.ndarray] | None = None
        self._gutter = 0.0
        self._legend: list[QRectF] = []
        self._band: list[QPointF] = []
        self._panning_from: QPointF | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(260, 200)

    def set_content(self, content: Content | None, *, keep_window: bool = False) -> None:
        keep_window = keep_window and self.content is not None
        self.content, self._selected, self._layer = content, None, None
        self._gutter = self._widest_name(content) if content else 0
        if not keep_window:
            self.fit()
        self.update()

    def set_selection(self, dots: np.ndarray | None) -> None:
        self._selected = self._layer = None
        if self.content and dots is not None:
            self._selected = self.content.dots.only(dots), self.content.shades[dots]
        self.update()

    def fit(self) -> None:
        if self.content:
            self.sight = self.content.dots.whole
            self.update()

    def zoom(self, across: float, down: float, around: QPointF | None = None) -> None:
        sight, (x, y) = self.sight, self._values_at(around or self.plot.center())
        self._look_at(
            (x - (x - sight.left) / across, x + (sight.right - x) / across),
            (y - (y - sight.top) / down, y + (sight.bottom - y) / down),
        )

    def pan(self, by: QPointF) -> None:
        corners = (self._values_at(c - by) for c in (self.plot.topLeft(), self.plot.bottomRight()))
        self._look_at(*zip(*corners, strict=True))

    def paint(self, painter: QPainter, area: QRectF) -> None:
        if not (content := self.content):
            draw_text(painter, area, self.note, "muted", CENTRE)
            return
        area = area.adjusted(0, 0, 0, -self._paint_legend(painter, area, content))
        sight, rows = self.sight, Axis(lambda *_: self._row_ticks(content, area), str)
        ranges = (sight.left, sight.right), (sight.bottom, sight.top)
        frame = draw_axes(
            painter, area, content.axis, ranges[0], rows, ranges[1], gutter=self._gutter
        )
        self.plot = QRectF(frame.box.toRect())
        if wants_shapes(painter) and len(content.shades) <= _MOST_SHAPES:
            self._paint_shapes(painter, content)
        else:
            self._paint_pixels(painter, content)
        if self._band:
            painter.setPen(QPen(theme.colour("selection"), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(theme.colour("selection", 0.08))
            painter.drawRect(QRectF(*self._band).normalized() & self.plot)

    def describe(self, point: QPointF) -> str:
        near = self._dot_at(point)
        return (
            self._describe_event(self.content.dots.event[near[0]])
            if self.content and len(near)
            else ""
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Some systems turn the wheel sideways while Shift is held.
        factor = _ZOOM_STEP ** ((event.angleDelta().y() or event.angleDelta().x()) / 120)
        across = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        down = not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self.zoom(factor**across, factor**down, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted or event.button() == Qt.MouseButton.MiddleButton:
            self._panning_from = event.position()
        elif event.button() == Qt.MouseButton.LeftButton:
            self._band = [event.position()] * 2

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is not None:
            self.pan(event.position() - self._panning_from)
            self._panning_from = event.position()
        elif self._band:
            self._band[1] = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        band, self._band, self._panning_from = self._band, [], None
        self.update()
        if not band or not (content := self.content):
            return
        point = event.position()
        entry = next((n for n, box in enumerate(self._legend) if box.contains(point)), None)
        if (point - band[0]).manhattanLength() > _REACH:
            box = QRectF(band[0], point).normalized() & self.plot
            self.picked.emit(content.dots.inside(self._window_of(box)), "Boxed on the dotted chart")
        elif entry is not None:
            name = [*content.legend, content.rest][entry]
            self.picked.emit(np.flatnonzero(content.shades == entry + 1), f"With {name}")
        else:
            self.picked.emit(self._dot_at(point), self.describe(point).partition("\n")[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _PAN_KEYS:
            self.pan(QPointF(*_PAN_KEYS[event.key()]))
        elif event.text() in ("+", "=", "-"):
            factor = 1 / _ZOOM_STEP if event.text() == "-" else _ZOOM_STEP
            self.zoom(factor, factor)
        elif event.text() == "0":
            self.fit()
        else:
            super().keyPressEvent(event)

    def _look_at(self, across: tuple[float, ...], down: tuple[float, ...]) -> None:
        if self.content:
            whole, sight = self.content.dots.whole, self.sight
            if across[1] - across[0] < (whole.right - whole.left) / _DEEPEST_ZOOM:
                across = (sight.left, sight.right)
            if down[1] - down[0] < 1:
                down = (sight.top, sight.bottom)
            self.sight = Window(
                *_within(across, whole.left, whole.right), *_within(down, 0, whole.bottom)
            )
            self.update()

    def _values_at(self, point: QPointF) -> tuple[float, float]:
        sight, offset = self.sight, point - self.plot.topLeft()
        return (
            sight.left + offset.x() / max(self.plot.width(), 1) * (sight.right - sight.left),
            sight.top + offset.y() / max(self.plot.height(), 1) * (sight.bottom - sight.top),
        )

    def _window_of(self, box: QRectF) -> Window:
        (left, top), (right, bottom) = map(self._values_at, (box.topLeft(), box.bottomRight()))
        return Window(left, right, top, bottom)

    def _dot_at(self, point: QPointF) -> np.ndarray:
        """The nearest dot within reach, as an array of one or none."""
        if not self.content or not self.plot.contains(point):
            return np.zeros(0, np.int64)
        reach = self._window_of(QRectF(point, point).adjusted(-_REACH, -_REACH, _REACH, _REACH))
        dots, (x, y) = self.content.dots, self._values_at(point)
        near = dots.inside(reach)
        away = np.hypot(
            (dots.x[near] - x) / (reach.right - x), (dots.y[near] - y) / (reach.bottom - y)
        )
        return near[[away.argmin()]] if len(near) else near

    def _paint_pixels(self, painter: QPainter, content: Content) -> None:
        pixels = self._pixels(content, painter.deviceTransform().m11())
        height, width = pixels.shape
        image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(_colour_table(tuple(content.colours()), theme.current()))
        painter.drawImage(
            self.plot, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        )

    def _paint_shapes(self, painter: QPainter, content: Content) -> None:
        colours = _colour_table(tuple(content.colours()), theme.current())
        size, corner = self.plot.size().toSize().toTuple(), self.plot.topLeft()
        layers = [(content.dots, content.shades + np.uint8(_FADED * bool(self._selected)))]
        painter.setPen(Qt.PenStyle.NoPen)
        for dots, shades in layers + ([self._selected] if self._selected else []):
            pixels = pixels_of(dots, shades, self.sight, *size)
            radius = 0.7 + 0.7 * sum(len(content.shades) / pixels.size < n for n in _CROWDING)
            for shade in np.unique(pixels[pixels > 0]).tolist():
                painter.setBrush(QColor.fromRgba(colours[shade]))
                for y, x in np.argwhere(pixels == shade).tolist():
                    painter.drawEllipse(corner + QPointF(x + 0.5, y + 0.5), radius, radius)

    def _pixels(self, content: Content, ratio: float) -> np.ndarray:
        width, height = (max(round(side * ratio), 1) for side in self.plot.size().toTuple())
        state = (self.sight, width, height)
        if not self._layer or self._layer[0] != state:
            pixels = pixels_of(content.dots, content.shades, *state)
            crowding = np.count_nonzero(pixels) * ratio**2 / pixels.size
            radius = round(ratio * sum(crowding < limit for limit in _CROWDING))
            pixels = thickened(pixels, radius)
            if self._selected:
                chosen, shades = self._selected
                front = thickened(pixels_of(chosen, shades, *state), max(radius, 1))
                pixels = front + (front == 0) * (pixels + (pixels > 0) * np.uint8(_FADED))
            self._layer = state, np.ascontiguousarray(pixels)
        return self._layer[1]

    def _name_of_row(self, content: Content, row: int) -> str:
        name = content.row_names[int(content.dots.row_codes[row])].as_py()
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)

    def _widest_name(self, content: Content) -> float:
        """The same at any zoom, so that the plot does not shift under the pointer."""
        rows = np.linspace(0, len(content.dots.row_codes) - 1, 40).astype(int)
        names = (self._name_of_row(content, row) for row in rows)
        return max(map(self.fontMetrics().horizontalAdvance, names)) + 14

    def _row_ticks(self, content: Content, area: QRectF) -> list[tuple[float, str]]:
        sight, line = self.sight, self.fontMetrics().height()
        crowding = (sight.bottom - sight.top) * line / max(area.height() - 2 * line, 1)
        step = 1 if crowding <= 1 else int(2.5 * crowding)
        first = int(np.ceil((sight.top - 0.5) / step)) * step
        rows = range(first, int(sight.bottom + 0.5), step)
        return [(row + 0.5, self._name_of_row(content, row)) for row in rows]

    def _paint_legend(self, painter: QPainter, area: QRectF, content: Content) -> float:
        """Along the bottom. Returns its height."""
        advance, line = painter.fontMetrics().horizontalAdvance, painter.fontMetrics().height() + 3
        names, boxes, at = [*content.legend, *filter(None, [content.rest])], [], QPointF()
        for name in names:
            width = min(advance(name) + 2, _LONGEST_NAME) + 24
            if at.x() and at.x() + width > area.width():
                at = QPointF(0, at.y() + line)
            boxes.append(QRectF(at.x(), at.y(), width, line))
            at += QPointF(width, 0)
        height = min(at.y() + line, max(_LEGEND_LINES, area.height() // 4 // line) * line)
        self._legend = [
            b.translated(area.left(), area.bottom() - height) for b in boxes if b.top() < height
        ]
        for box, name, colour in zip(self._legend, names, content.colours(), strict=False):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colour))
            painter.drawEllipse(QPointF(box.left() + 5, box.center().y()), 4.5, 4.5)
            draw_text(painter, box.adjusted(14, 0, -10, 0), name, "muted")
        return height + 6


@lru_cache(maxsize=4)
def _colour_table(colours: tuple[theme.Colour, ...], _: theme.Theme) -> list[int]:
    table = [0] * 256
    for shade, colour in enumerate(colours, 1):
        table[shade] = theme.colour(colour).rgba()
        table[shade + _FADED] = theme.colour((colour, 0.18)).rgba()
    return table


def _within(wanted: tuple[float, ...], low: float, high: float) -> tuple[float, float]:
    length = min(wanted[1] - wanted[0], high - low)
    start = max(min(wanted[0], high - length), low)
    return start, start + length
