"""Parts of a view that the user can resize."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from caseway_desktop.widgets.controls import column, panel


def one_above(upper: QWidget, lower: QWidget, share: int) -> QSplitter:
    """Two panes to resize, of which the upper starts with `share` percent."""
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
    for part in (upper, lower):
        splitter.addWidget(panel(column(part, margin=10)))
    splitter.setSizes([100 * share, 100 * (100 - share)])
    return splitter
