"""Points of any kind to hover, click, lasso and zoom. Many are drawn as pixels, in NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF, QWheelEvent

from caseway_desktop import theme
from caseway_desktop.widgets.marks import NO_GROUP, draw_mark, group_colour
from caseway_desktop.widgets.picture import CENTRE, LEFT, RIGHT, Picture, draw_text

_MOST_SHAPES = 1200
_MOST_NAMES = 50
_MOST_COUNTED = 20_000
_SMALLEST_STACK = 5
_STACK_RADIUS = 40
_REACH = 9
_MARGIN = 20
_FADED = 0.18
_ZOOM_KEYS = {"+": 1.25, "=": 1.25, "-": 0.8}


@dataclass(frozen=True, eq=False)
class Groups:
    """What the points are coloured by."""

    of_item: np.ndarray
    """Codes into `names`, or NO_GROUP."""
    names: Sequence[str]
    unnamed: str = "None"

    def name(self, group: int) -> str:
        return self.unnamed if group == NO_GROUP else self.names[group]


def _stacks(points: np.ndarray) -> dict[int, float]:
    """Equal cases lie on one spot, where thousands would otherwise look like one."""
    stride = len(points) // _MOST_COUNTED + 1
    sample = points[::stride]
    _, firsts, counts = np.unique(sample[:, 0] + 1j * sample[:, 1], True, return_counts=True)
    large = np.flatnonzero(counts >= max(_SMALLEST_STACK, len(sample) / 500))
    radii = 3 + _STACK_RADIUS * np.sqrt(counts[large] / len(sample))
    return dict(zip((firsts[large] * stride).tolist(), radii.tolist(), strict=True))


class Scatter(Picture):
    picked = Signal(int)
    selected = Signal(object, str)
    """A mask over the items and words for it, or None when the user clears it."""

    def __init__(self, name: str, describe_item: Callable[[int], str]) -> None:
        super().__init__(name)
        self.note = "Arranging…"
        self.points = np.zeros((0, 2), np.float32)
        """In a unit square, with y downwards."""
        self.stacks: dict[int, float] = {}
        """An item of each spot that many share, and the radius that stands for their number."""
        self.groups: Groups | None = None
        self.selection: np.ndarray | None = None
        self.ringed: Sequence[int] = ()
        self.hovered: int | None = None
        self._describe_item = describe_item
        self._sizes: list[tuple[int, int]] = []
        self._plot = QRectF()
        self._legend: list[tuple[QRectF, int]] = []
        self._zoom, self._focus = 1.0, np.array([0.5, 0.5])
        self._lasso: list[QPointF] = []
        self._panning_from: QPointF | None = None
        self._layer: tuple[tuple[object, ...], QImage] | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(260, 150)

    def set_points(self, points: np.ndarray) -> None:
        low, span = (points.min(0), np.ptp(points, axis=0)) if len(points) else np.zeros((2, 2))
        unit = (points - low - span / 2) / np.where(span > 1e-9, span, np.inf) * [1, -1] + 0.5
        self.points = np.asfortranarray(unit, np.float32)
        self.stacks = _stacks(self.points)
        self.fit()

    def set_groups(self, groups: Groups) -> None:
        sizes = np.bincount(groups.of_item + 1, minlength=1)
        self.groups = groups
        self._sizes = [(int(at) - 1, int(sizes[at])) for at in np.flatnonzero(sizes)]
        self._changed()

    def set_selection(self, mask: np.ndarray | None) -> None:
        self.selection = mask
        self._changed()

    def ring(self, *items: int) -> None:
        self.ringed = items
        self.update()

    def fit(self) -> None:
        self._zoom, self._focus = 1.0, np.array([0.5, 0.5])
        self._changed()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        offset = (around or self._plot.center()) - self._plot.center()
        fixed = self._focus + np.array([offset.x(), offset.y()]) / self._scale()
        self._zoom = min(max(self._zoom * factor, 1), 5000)
        self._focus = fixed - np.array([offset.x(), offset.y()]) / self._scale()
        if self._zoom == 1:
            self.fit()
        self._changed()

    def position(self, item: int) -> QPointF:
        return QPointF(*(float(axis[0]) for axis in self._on_screen([item])))

    def item_at(self, point: QPointF) -> int | None:
        if not len(self.points) or not self._plot.contains(point):
            return None
        x, y = self._on_screen()
        distances = np.square(x - point.x()) + np.square(y - point.y())
        if distances.min() <= _REACH**2:
            return int(distances.argmin())
        return next(
            (item for item, size in self.stacks.items() if distances[item] <= size**2), None
        )

    def paint(self, painter: QPainter, area: QRectF) -> None:
        if not len(self.points) or not self.groups:
            draw_text(painter, area, self.note, "muted", CENTRE)
            return
        self._plot = area.adjusted(0, 0, -self._paint_legend(painter, area, self.groups), 0)
        painter.setClipRect(self._plot)
        if len(self.points) > _MOST_SHAPES:
            painter.drawImage(self._plot, self._pixels(self.groups))
        else:
            self._paint_shapes(painter, self.groups)
            self._paint_names(painter)
        self._paint_stacks(painter, self.groups)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        hovered = [] if self.hovered is None else [self.hovered]
        for items, colour in ((hovered, "muted"), (self.ringed, "text")):
            painter.setPen(QPen(theme.colour(colour), 2))
            for item in items:
                painter.drawEllipse(self.position(item), 8, 8)
        if len(self._lasso) > 2:
            painter.setPen(QPen(theme.colour("selection"), 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(theme.colour("selection", 0.08))
            painter.drawPolygon(QPolygonF(self._lasso))

    def describe(self, point: QPointF) -> str:
        item = self.item_at(point)
        return "" if item is None else self._describe_item(item)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted or event.button() == Qt.MouseButton.MiddleButton:
            self._panning_from = event.position()
        elif event.button() == Qt.MouseButton.LeftButton:
            self._lasso = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning_from is not None:
            moved, self._panning_from = event.position() - self._panning_from, event.position()
            self._focus = self._focus - np.array([moved.x(), moved.y()]) / self._scale()
            self._changed()
        elif self._lasso:
            self._lasso.append(event.position())
            self.update()
        elif (item := self.item_at(event.position())) != self.hovered:
            self.hovered = item
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        lasso, self._lasso, self._panning_from = QPolygonF(self._lasso), [], None
        extent = lasso.boundingRect()
        if extent.width() + extent.height() > _REACH:
            inside = self._inside(lasso)
            self.selected.emit(inside if inside.any() else None, "Inside the lasso")
        elif not lasso.isEmpty():
            self._click(event.position())
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}.get(Qt.Key(event.key()))
        if step and len(self.points):
            order = np.argsort(self.points[:, 0], kind="stable")
            at = int(np.flatnonzero(order == self.ringed[0])[0]) + step if self.ringed else 0
            self.picked.emit(int(order[at % len(order)]))
        elif event.text() in _ZOOM_KEYS:
            self.zoom(_ZOOM_KEYS[event.text()])
        elif event.text() == "0":
            self.fit()
        else:
            super().keyPressEvent(event)

    def _click(self, point: QPointF) -> None:
        group = next((group for box, group in self._legend if box.contains(point)), None)
        if group is not None and self.groups:
            self.selected.emit(self.groups.of_item == group, self.groups.name(group))
        elif (item := self.item_at(point)) is not None:
            self.picked.emit(item)
        else:
            self.selected.emit(None, "")

    def _changed(self) -> None:
        self._layer = None
        self.update()

    def _scale(self) -> np.ndarray:
        room = np.array([self._plot.width(), self._plot.height()]) - 2 * _MARGIN
        return np.maximum(room, 1) * self._zoom

    def _on_screen(self, items: slice | list[int] = slice(None)) -> list[np.ndarray]:
        centre = (self._plot.center().x(), self._plot.center().y())
        axes = zip(
            self.points[items].T, self._focus.tolist(), self._scale().tolist(), centre, strict=True
        )
        return [(values - focus) * scale + middle for values, focus, scale, middle in axes]

    def _inside(self, lasso: QPolygonF) -> np.ndarray:
        image = QImage(self.size(), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.black)
        with QPainter(image) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.setClipRect(self._plot.adjusted(1, 1, -1, -1))
            painter.drawPolygon(lasso, Qt.FillRule.WindingFill)
        filled = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) & 1
        x, y = self._on_screen()
        rows, columns = (
            np.clip(v, 0, n - 1).astype(int) for v, n in zip((y, x), filled.shape, strict=True)
        )
        return filled[rows, columns] > 0

    def _is_chosen(self) -> np.ndarray:
        return np.ones(len(self.points), bool) if self.selection is None else self.selection

    def _paint_shapes(self, painter: QPainter, groups: Groups) -> None:
        radius, chosen = 5 if len(self.points) < 300 else 3, self._is_chosen()
        x, y = (axis.tolist() for axis in self._on_screen())
        for item in np.argsort(chosen, kind="stable").tolist():
            alpha = 0.9 if chosen[item] else _FADED
            draw_mark(painter, QPointF(x[item], y[item]), radius, int(groups.of_item[item]), alpha)

    def _paint_stacks(self, painter: QPainter, groups: Groups) -> None:
        for item, radius in self.stacks.items():
            colour = group_colour(int(groups.of_item[item]))
            strength = 1 if self.selection is None or self.selection[item] else _FADED
            painter.setPen(QPen(theme.colour(colour, strength), 1))
            painter.setBrush(theme.colour(colour, 0.3 * strength))
            painter.drawEllipse(self.position(item), radius, radius)

    def _paint_names(self, painter: QPainter) -> None:
        """Beside their points, where few are in sight and a name covers nothing."""
        metrics = painter.fontMetrics()
        centres = (
            QPointF(x, y) for x, y in zip(*(a.tolist() for a in self._on_screen()), strict=True)
        )
        seen = {item: centre for item, centre in enumerate(centres) if self._plot.contains(centre)}
        taken = [QRectF(-5, -5, 10, 10).translated(centre) for centre in seen.values()]
        for item, centre in seen.items() if len(seen) <= _MOST_NAMES else ():
            name = self._describe_item(item).partition("\n")[0]
            width, height = min(metrics.horizontalAdvance(name) + 2, 170), metrics.height() - 2
            beside = [(left, -height / 2) for left in (8, -8 - width)]
            for left, top in (*beside, (-6, -6 - height), (-6, 6)):
                box = QRectF(left, top, width, height).translated(centre)
                if self._plot.contains(box) and not any(map(box.intersects, taken)):
                    draw_text(painter, box.adjusted(0, -3, 0, 3), name, "muted")
                    taken.append(box)
                    break

    def _pixels(self, groups: Groups) -> QImage:
        ratio = self.devicePixelRatioF()
        state = (QRectF(self._plot), ratio, theme.current())
        if self._layer and self._layer[0] == state:
            return self._layer[1]
        radius = ratio * (1.5 if len(self.points) > 20_000 * self._zoom else 2.3)
        pad = int(radius) + 1
        width, height = (
            max(int(side * ratio), 1) for side in (self._plot.width(), self._plot.height())
        )
        x, y = self._on_screen()
        x, y = (x - self._plot.left()) * ratio, (y - self._plot.top()) * ratio
        seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        chosen, stride = self._is_chosen(), width + 2 * pad
        pixels = np.full((height + 2 * pad) * stride, theme.colour("surface").rgb(), np.uint32)
        down, across = np.mgrid[-pad : pad + 1, -pad : pad + 1]
        disc = (down * stride + across)[np.hypot(down, across) <= radius]
        for rows, strength in ((seen & ~chosen, _FADED), (seen & chosen, 1.0)):
            hues = [group_colour(group) for group in range(NO_GROUP, len(groups.names))]
            shade = {hue: theme.colour((hue, strength)).rgb() for hue in set(hues)}
            colours = np.array([shade[hue] for hue in hues], np.uint32)[groups.of_item[rows] + 1]
            cells = (y[rows].astype(int) + pad) * stride + x[rows].astype(int) + pad
            pixels[cells[:, None] + disc] = colours[:, None]
        image = QImage(pixels.data, stride, height + 2 * pad, QImage.Format.Format_RGB32)
        self._layer = state, image.copy(pad, pad, width, height)
        return self._layer[1]

    def _paint_legend(self, painter: QPainter, area: QRectF, groups: Groups) -> float:
        """Returns its width."""
        metrics = painter.fontMetrics()
        line = metrics.height() + 4
        room = max(int(area.height() / line), 2)
        shown = self._sizes if len(self._sizes) <= room else self._sizes[: room - 1]
        self._legend = []
        if not groups.names:
            return 0
        digits = metrics.horizontalAdvance(f"{max(size for _, size in self._sizes):,}")
        widest = max(metrics.horizontalAdvance(groups.name(group)) for group, _ in shown)
        width = min(max(widest, 60) + digits + 44, area.width() / 3)
        box = QRectF(area.right() - width + 12, area.top(), width - 12, line)
        painter.setPen(theme.colour("raised"))
        painter.drawLine(QLineF(box.left() - 9, area.top(), box.left() - 9, area.bottom()))
        for group, size in shown:
            spot = QPointF(box.left() + 6, box.center().y())
            draw_mark(painter, spot, 5, group, shaped=len(self.points) <= _MOST_SHAPES)
            draw_text(
                painter, box.adjusted(18, 0, -digits - 6, 0), groups.name(group), "text", LEFT
            )
            draw_text(painter, box, f"{size:,}", "muted", RIGHT)
            self._legend.append((QRectF(box), group))
            box.translate(0, line)
        if len(shown) < len(self._sizes):
            draw_text(painter, box, f"and {len(self._sizes) - len(shown):,} more", "muted", LEFT)
        return width
