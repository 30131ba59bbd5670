"""Telling many groups apart, by colour and then by tint and shape."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from caseway_desktop import theme

NO_GROUP = -1
_HUES = 7
"""The palette's last colour is grey, which is kept for items in no group."""
_TINTS = (1, 0.5, 0.75)
_CORNERS = (
    ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    ((0, -1.25), (1.2, 0.9), (-1.2, 0.9)),
    ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
)


def group_colour(group: int) -> theme.Colour:
    if group == NO_GROUP:
        return "muted", 0.55
    return group % _HUES, _TINTS[group // _HUES % len(_TINTS)]


def draw_mark(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    group: int,
    alpha: float = 1,
    shaped: bool = True,
) -> None:
    painter.setPen(QPen(theme.colour("surface", alpha), 0.7) if radius > 3 else Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(group_colour(group), alpha))
    if shape := shaped * max(group, 0) // _HUES % (len(_CORNERS) + 1):
        painter.drawPolygon(QPolygonF([centre + QPointF(*c) * radius for c in _CORNERS[shape - 1]]))
    else:
        painter.drawEllipse(QRectF(-radius, -radius, 2 * radius, 2 * radius).translated(centre))
