"""What the colours and short names of the chevrons stand for."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from caseway_desktop import theme
from caseway_desktop.views.variants.badges import Badges
from caseway_desktop.widgets.picture import CENTRE, Picture, draw_text

_LINES = 3
_MOST_DESCRIBED = 40
_LONGEST_NAME = 200


class Key(Picture):
    def __init__(self, badges: Badges) -> None:
        super().__init__("Key to the activities")
        self._badges = badges
        self._line = self.fontMetrics().height() + 4
        self.setFixedHeight(min(_LINES, 1 + len(badges.names) // 4) * self._line)

    def describe(self, point: QPointF) -> str:
        badges = self._badges
        listed = badges.by_frequency[:_MOST_DESCRIBED]
        return "\n".join(f"{badges.short[code]}: {badges.names[code]}" for code in listed)

    def printed_size(self) -> QSize:
        """With a line for each row of names, since paper has no tooltip."""
        lines, left = 1, 0.0
        for code in self._badges.by_frequency[:_MOST_DESCRIBED]:
            width = self._widths(code, self.fontMetrics().horizontalAdvance)[1]
            lines, left = (lines + 1, 0) if left + width > self.width() else (lines, left)
            left += width + 10
        return QSize(self.width(), (lines + 1) * self._line)

    def _widths(self, code: int, advance: Callable[[str], int]) -> tuple[int, int]:
        """Of the coloured chip, and of the whole entry."""
        chip = advance(self._badges.short[code]) + 8
        return chip, chip + 4 + min(advance(self._badges.names[code]) + 2, _LONGEST_NAME)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        badges, advance = self._badges, painter.fontMetrics().horizontalAdvance
        left, top, height = area.left(), area.top(), self._line - 3
        for shown, code in enumerate(badges.by_frequency):
            chip, width = self._widths(code, advance)
            is_last_line = top + 2 * self._line > area.bottom()
            if left + width > area.right() - 85 * is_last_line:
                if is_last_line:
                    rest = f"and {len(badges.names) - shown:,} more"
                    draw_text(painter, QRectF(left, top, 100, height), rest, "muted")
                    return
                left, top = area.left(), top + self._line
            fill = theme.colour(badges.colours[code])
            painter.fillRect(QRectF(left, top, chip, height), fill)
            painter.setPen(theme.ink_on(fill))
            painter.drawText(QRectF(left, top, chip, height), CENTRE, badges.short[code])
            name = QRectF(left + chip + 4, top, width - chip - 4, height)
            draw_text(painter, name, badges.names[code], "muted")
            left += width + 10
