"""A diagram with its geometry: measured, placed, painted and hit-tested."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, product

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QApplication

from caseway_desktop import theme
from caseway_desktop.widgets.graph.diagram import Diagram, Edge, Node
from caseway_desktop.widgets.graph.layout import Layout, Point, Skeleton

_PADDING = (11, 6)
_MARGIN = 24
_MOST_LINES = 3
_FIGURE_WIDTH = 58
_FIXED_SIZES = {"circle": (26.0, 26.0), "bar": (14.0, 34.0)}
_LABEL_STOPS = (0.5, 0.35, 0.65, 0.22, 0.78, 0.12, 0.88)
_CELL = 80
_SHORT_EDGE = 50
_SMALLEST_TEXT_SCALE = 0.28
_CENTRE = int(Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip)
_Sides = tuple[float, float, float, float]


@cache
def _font(size: int) -> QFont:
    font = QFont(QApplication.font())
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@dataclass(frozen=True)
class _Text:
    lines: str
    size: int
    width: float
    height: float


@lru_cache(maxsize=20_000)
def _wrapped(text: str, size: int, width: int) -> _Text:
    metrics, lines = QFontMetricsF(_font(size)), []
    for paragraph in text.splitlines():
        wrapped: list[str] = []
        for word in paragraph.split():
            fits = wrapped and metrics.horizontalAdvance(f"{wrapped[-1]} {word}") <= width
            if fits or len(wrapped) == _MOST_LINES:
                wrapped[-1] += f" {word}"
            else:
                wrapped.append(word)
        lines += [metrics.elidedText(x, Qt.TextElideMode.ElideRight, 1.3 * width) for x in wrapped]
    widest = max(map(metrics.horizontalAdvance, lines), default=0)
    return _Text("\n".join(lines), size, widest, len(lines) * metrics.lineSpacing())


def _texts(node: Node, width: int) -> tuple[_Text, _Text]:
    return _wrapped(node.label, 13, width), _wrapped(node.detail, 11, width)


def size_of(node: Node, text_width: int) -> tuple[float, float]:
    if size := node.size or _FIXED_SIZES.get(node.shape):
        return size
    label, detail = _texts(node, text_width)
    height = max(label.height + detail.height, 16) + 2 * _PADDING[1]
    width = max(label.width, detail.width, 14) + 2 * _PADDING[0]
    width += 0 if node.figure is None else _FIGURE_WIDTH
    return width + (height / 2 if node.shape == "pill" else 0), height


def skeleton_of(diagram: Diagram) -> Skeleton:
    number = {node.key: index for index, node in enumerate(diagram.nodes)}
    return Skeleton(
        tuple(
            (*size_of(n, diagram.text_width), n.shape == "circle", n.rank) for n in diagram.nodes
        ),
        tuple((number[edge.source], number[edge.target], edge.weight) for edge in diagram.edges),
        diagram.direction,
        diagram.gaps,
    )


class Scene:
    """`boxes` and `paths` follow the order of the diagram's nodes and edges."""

    def __init__(self, diagram: Diagram, layout: Layout) -> None:
        self.diagram, self.layout = diagram, layout
        self.boxes = [
            _centred(QPointF(*centre), *size_of(node, diagram.text_width))
            for node, centre in zip(diagram.nodes, layout.centres, strict=True)
        ]
        self.paths = [_path(curve) for curve in layout.curves]
        self._extents = [path.controlPointRect().adjusted(-9, -9, 9, 9) for path in self.paths]
        self._labels = self._place_labels()
        captions = (self._caption_box(n, b) for n, b in zip(diagram.nodes, self.boxes, strict=True))
        bounds = QRectF()
        for box in (*self.boxes, *captions, *self._extents, *self._labels.values()):
            bounds = bounds.united(box)
        self.bounds = bounds.adjusted(-_MARGIN, -_MARGIN / 2, _MARGIN, _MARGIN / 2)

    def item_at(self, point: QPointF, reach: float) -> Node | Edge | None:
        for node, box in zip(self.diagram.nodes, self.boxes, strict=True):
            if box.contains(point):
                return node
        for index, box in self._labels.items():
            if box.contains(point):
                return self.diagram.edges[index]
        near = _centred(point, 2 * reach, 2 * reach)
        for edge, path, extent in zip(self.diagram.edges, self.paths, self._extents, strict=True):
            if extent.intersects(near) and QPainterPathStroker().createStroke(path).intersects(
                near
            ):
                return edge
        return None

    def paint(
        self, painter: QPainter, visible: QRectF, scale: float, marked: Node | Edge | None = None
    ) -> None:
        with_text = scale >= _SMALLEST_TEXT_SCALE
        # The first edge lies on top, as it is also the first that a click finds.
        for index, edge in reversed(list(enumerate(self.diagram.edges))):
            if self._extents[index].intersects(visible):
                self._paint_edge(painter, index, edge is marked)
        for index, box in self._labels.items() if with_text else ():
            if box.intersects(visible):
                edge = self.diagram.edges[index]
                painter.setOpacity(0.3 if edge.faded else 1)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("surface", 0.9))
                painter.drawRoundedRect(box, 4, 4)
                painter.setPen(theme.colour("selection" if edge is marked else "text"))
                _paint_text(painter, box, _wrapped(edge.label, 11, self.diagram.text_width))
        for node, box in zip(self.diagram.nodes, self.boxes, strict=True):
            if box.adjusted(-90, 0, 90, 50).intersects(visible):
                self._paint_node(painter, node, box, node is marked, with_text)
        painter.setOpacity(1)

    def _paint_edge(self, painter: QPainter, index: int, is_marked: bool) -> None:
        edge, curve = self.diagram.edges[index], self.layout.curves[index]
        ink = theme.colour("selection" if is_marked else edge.colour)
        pen = QPen(ink, edge.width + is_marked, c=Qt.PenCapStyle.FlatCap)
        if edge.dashed:
            pen.setStyle(Qt.PenStyle.DashLine)
        painter.setOpacity(0.2 if edge.faded else 1)
        painter.strokePath(self.paths[index], pen)
        base, tip = QPointF(*curve[-2]), QPointF(*curve[-1])
        if length := QLineF(base, tip).length():
            along = (tip - base) / length
            across = QPointF(-along.y(), along.x()) * (3.2 + 0.7 * edge.width)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPolygon(QPolygonF([tip, base - along + across, base - along - across]))

    def _paint_node(
        self, painter: QPainter, node: Node, box: QRectF, is_marked: bool, with_text: bool
    ) -> None:
        fill = theme.colour(node.fill)
        outline = theme.colour("selection" if is_marked else node.outline)
        painter.setOpacity(0.3 if node.faded else 1)
        painter.setPen(QPen(outline, max(node.outline_width, 2.5 * is_marked)))
        painter.setBrush(fill)
        painter.drawPath(_outline(node, box))
        if not with_text:
            return
        label, detail = _texts(node, self.diagram.text_width)
        painter.setPen(theme.ink_on(fill))
        if node.shape in _FIXED_SIZES:
            _paint_text(painter, box, detail)
            painter.setPen(theme.colour("text"))
            _paint_text(painter, self._caption_box(node, box), label)
            return
        if node.figure:
            box = box.adjusted(0, 0, -_FIGURE_WIDTH, 0)
            slot = QRectF(box.right() - 4, box.top(), _FIGURE_WIDTH, box.height())
            _paint_text(painter, slot, _wrapped(node.figure, 11, 2 * _FIGURE_WIDTH))
            rule = painter.pen().color()
            rule.setAlphaF(0.22)
            painter.fillRect(QRectF(slot.left() - 2, box.top() + 5, 1, box.height() - 10), rule)
        top = box.center().y() - (label.height + detail.height) / 2
        _paint_text(painter, QRectF(box.left(), top, box.width(), label.height), label)
        painter.setOpacity(painter.opacity() * 0.88)
        below = QRectF(box.left(), top + label.height, box.width(), detail.height)
        _paint_text(painter, below, detail)

    def _caption_box(self, node: Node, box: QRectF) -> QRectF:
        if node.shape not in _FIXED_SIZES or not node.label:
            return QRectF()
        text = _texts(node, self.diagram.text_width)[0]
        return QRectF(box.center().x() - text.width / 2, box.bottom() + 2, text.width, text.height)

    def _place_labels(self) -> dict[int, QRectF]:
        """Each label where it covers least, the heaviest edges choosing first."""
        taken: defaultdict[tuple[int, int], list[_Sides]] = defaultdict(list)

        def claim(box: QRectF) -> None:
            sides = _sides(box)
            for cell in _cells(*sides):
                taken[cell].append(sides)

        def covered(box: QRectF) -> float:
            left, top, right, bottom = _sides(box)
            return sum(
                (min(right, x1) - max(left, x0)) * (min(bottom, y1) - max(top, y0))
                for cell in _cells(left, top, right, bottom)
                for x0, y0, x1, y1 in taken[cell]
                if x0 < right and left < x1 and y0 < bottom and top < y1
            )

        edges, placed = self.diagram.edges, {}
        between = {(edge.source, edge.target): index for index, edge in enumerate(edges)}
        alike = Counter((edge.source, edge.target) for edge in edges)
        labelled = [index for index, edge in enumerate(edges) if edge.label]
        for box in self.boxes if labelled else ():
            claim(box.adjusted(-2, -6, 2, 2))
        for index in range(len(edges)) if labelled else ():
            for box in self._arrow_boxes(index):
                claim(box)
        for index in sorted(labelled, key=lambda index: -edges[index].width):
            text = _wrapped(edges[index].label, 11, self.diagram.text_width)
            tried = []
            is_parallel = alike[edges[index].source, edges[index].target] > 1
            for point in self._label_places(index, text, between, is_parallel):
                box = _centred(point, text.width + 6, text.height)
                tried.append((covered(box), box))
                if not tried[-1][0]:
                    break
            placed[index] = min(tried, key=lambda attempt: attempt[0])[1]
            claim(placed[index].adjusted(-3, -1, 3, 1))
        return placed

    def _arrow_boxes(self, index: int) -> Iterator[QRectF]:
        """What no label should hide: an arrow's head, and all of a short one."""
        curve, path = self.layout.curves[index], self.paths[index]
        yield _centred((QPointF(*curve[-2]) + QPointF(*curve[-1])) / 2, 8, 8)
        if (path.currentPosition() - QPointF(*curve[0])).manhattanLength() < _SHORT_EDGE:
            yield from (_centred(path.pointAtPercent(stop), 3, 6) for stop in (0.25, 0.55, 0.85))

    def _label_places(
        self,
        index: int,
        text: _Text,
        between: Mapping[tuple[Hashable, Hashable], int],
        is_parallel: bool,
    ) -> Iterator[QPointF]:
        """On the line or else beside it, but beside it first where it would hide most of it."""
        edge, path = self.diagram.edges[index], self.paths[index]
        whole = path.pointAtPercent(1) - path.pointAtPercent(0)
        is_loop = edge.source == edge.target
        aside = QPointF(text.width / 2 + 6 + edge.width / 2, 0)
        if abs(whole.x()) > 2 * abs(whole.y()) and not is_loop:
            aside = QPointF(0, text.height / 2 + 2 + edge.width / 2)
        on_line = (path.pointAtPercent(stop) for stop in _LABEL_STOPS)
        beside = (path.pointAtPercent(s) + aside * way for s in (0.6, 0.3) for way in (1, -1))
        if is_loop:
            yield path.pointAtPercent(0.3) + aside
        elif (back := between.get((edge.target, edge.source))) is not None:
            # Of two edges side by side, each has its label on the outer side.
            apart = path.pointAtPercent(0.5) - self.paths[back].pointAtPercent(0.5)
            if apart.manhattanLength() < 3 * text.height:
                way = math.copysign(1, QPointF.dotProduct(apart, aside))
                # Its arrow is no part of a path, so the middle of a short one is near its end.
                stops = (*_LABEL_STOPS[:3], 0.8, 0.95)
                yield from (path.pointAtPercent(s) + aside * way for s in stops)
        is_short = is_loop or whole.manhattanLength() < 2.6 * text.height
        yield from chain(beside, on_line) if is_short else chain(on_line, beside)
        if is_parallel or is_short:
            # Parallel edges compete for the same places, and a short slanted one has few.
            steps = product((1, 1.7), _LABEL_STOPS[:5], (1, -1))
            yield from (path.pointAtPercent(s) + aside * far * way for far, s, way in steps)
        elif aside.y():
            # Between two rows of boxes, a flat edge may have room only to its left or right.
            shifts = (QPointF(way * text.width, 0) for way in (0.7, -0.7, 1.1, -1.1))
            yield from (path.pointAtPercent(0.5) + shift for shift in shifts)


def _sides(box: QRectF) -> _Sides:
    return box.left(), box.top(), box.right(), box.bottom()


def _cells(left: float, top: float, right: float, bottom: float) -> Iterator[tuple[int, int]]:
    across = range(int(left // _CELL), int(right // _CELL) + 1)
    return product(across, range(int(top // _CELL), int(bottom // _CELL) + 1))


def _centred(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def _path(curve: tuple[Point, ...]) -> QPainterPath:
    path = QPainterPath(QPointF(*curve[0]))
    for index in range(1, len(curve) - 3, 3):
        path.cubicTo(*curve[index], *curve[index + 1], *curve[index + 2])
    return path


def _paint_text(painter: QPainter, box: QRectF, text: _Text) -> None:
    if text.lines:
        painter.setFont(_font(text.size))
        painter.drawText(box, _CENTRE, text.lines)


def _outline(node: Node, box: QRectF) -> QPainterPath:
    path = QPainterPath()
    left, top, right, bottom = box.left(), box.top(), box.right(), box.bottom()
    if node.shape == "circle":
        path.addEllipse(box)
    elif node.shape == "clipped":
        corners = [(left + 10, top), (right, top), (right, bottom - 10), (right - 10, bottom)]
        corners += [(left, bottom), (left, top + 10)]
        path.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
    elif node.shape == "note":
        path.addPolygon(QPolygonF([box.bottomLeft(), box.topLeft(), box.topRight()]))
        path.lineTo(right, bottom)
        path.cubicTo(box.center().x(), bottom - 10, box.center().x(), bottom + 10, left, bottom)
    else:
        radius = {"rounded": 6, "pill": box.height() / 2}.get(node.shape, 0)
        path.addRoundedRect(box, radius, radius)
    path.closeSubpath()
    return path
