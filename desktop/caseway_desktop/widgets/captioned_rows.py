"""Rows of a list or a tree that have a caption under their name."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from caseway_desktop import theme
from caseway_desktop.widgets.picture import draw_text

CAPTION = Qt.ItemDataRole.UserRole + 1
"""A row without one is drawn as usual."""
INK = Qt.ItemDataRole.UserRole + 2
"""The colour of the name, if it is not that of text."""
SHORT_NAME = Qt.ItemDataRole.UserRole + 3
"""Shown where the name does not fit."""
Index = QModelIndex | QPersistentModelIndex


class CaptionedRows(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if index.data(CAPTION) is None:
            super().paint(painter, option, index)
            return
        box = QRectF(option.rect)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, theme.colour("accent_soft"))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(box, theme.colour("raised"))
        box.adjust(5, 4, -2, -4)
        half = box.height() / 2
        name = index.data()
        if option.fontMetrics.horizontalAdvance(name) > box.width():
            name = index.data(SHORT_NAME) or name
        draw_text(painter, box.adjusted(0, 0, 0, -half), name, index.data(INK) or "text")
        draw_text(painter, box.adjusted(0, half, 0, 0), index.data(CAPTION), "muted")

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        if index.data(CAPTION) is None:
            return super().sizeHint(option, index)
        return QSize(80, 2 * option.fontMetrics.height() + 10)
