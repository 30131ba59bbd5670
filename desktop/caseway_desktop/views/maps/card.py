"""All the figures of the activity or path that was clicked, in a corner of the map."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from caseway_desktop.widgets.controls import clear, column, label, panel
from caseway_desktop.widgets.graph.canvas import GraphCanvas

_MARGIN = 6
_LONGEST_TITLE = 160


class Card(QFrame):
    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__(canvas)
        self.setObjectName("card")
        self.rows: Sequence[Sequence[str]] = ()
        self._canvas = canvas
        self._content = column(margin=9, spacing=5)
        self.setLayout(self._content)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()
        canvas.installEventFilter(self)

    def present(self, title: str, rows: Sequence[Sequence[str]], *below: QWidget) -> None:
        self.rows = rows
        clear(self._content)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(2)
        for line, (name, *values) in enumerate(rows):
            grid.addWidget(label(name, "muted"), line, 0)
            for place, value in enumerate(values, 1):
                grid.addWidget(label(value), line, place, Qt.AlignmentFlag.AlignRight)
        figures = panel(grid)
        for part in (label(title[:_LONGEST_TITLE], "section", wrap=True), figures, *below):
            self._content.addWidget(part)
            part.show()
        width = max(part.sizeHint().width() for part in (figures, *below)) + 22
        self.setFixedSize(max(width, 190), self._content.totalHeightForWidth(max(width, 190)))
        self._place()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        """In the corner where it hides the fewest boxes."""
        canvas = self._canvas
        right, bottom = canvas.width() - self.width(), canvas.height() - self.height()
        corners = (right - _MARGIN, _MARGIN), (_MARGIN, _MARGIN), (_MARGIN, bottom - _MARGIN)

        def hidden(corner: tuple[int, int]) -> int:
            area = QRectF(canvas.to_scene(QPointF(*corner)), self.size().toSizeF() / canvas.scale)
            return sum(map(area.intersects, canvas.scene.boxes)) if canvas.scene else 0

        self.move(*min(corners, key=hidden))
