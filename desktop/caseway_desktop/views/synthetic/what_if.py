"""A simulated change beside the process as it is."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from caseway import wording
from caseway.model.what_if import Estimate, Figure, WhatIf
from caseway_desktop import theme
from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets.controls import column, label, scrolling
from caseway_desktop.widgets.picture import LEFT, RIGHT, Picture, draw_text
from caseway_desktop.widgets.plot import Series, draw_heading

_ROW = 46
_MEANINGS = {
    "Waiting in queues": "Everyone who could do the step was busy.",
    "Waiting for working hours": "Whoever did the step was off duty.",
    "Waiting for others": "Delays that no resource explains, such as a customer's reply.",
    "Utilisation": "The share of its hours on duty that the role is busy. Near 100%, queues grow.",
}


def _amount(figure: Figure, value: float) -> str:
    return wording.percent(value) if figure.unit == "share" else wording.duration(value * 3600)


def _with_margin(figure: Figure, estimate: Estimate) -> str:
    return f"{_amount(figure, estimate.mean)} ± {_amount(figure, estimate.margin)}"


def _effect(figure: Figure) -> str:
    if not figure.is_clear:
        return "no clear change"
    size = _amount(figure, abs(figure.difference.mean)).replace("%", " points")
    return f"{'+' if figure.difference.mean > 0 else '−'}{size}"


class _Figures(Picture):
    """A pair of bars for each figure, with whiskers for the intervals."""

    def __init__(self, figures: tuple[Figure, ...]) -> None:
        super().__init__("What-if")
        self._figures = figures
        self._top = 0.0
        self.setMinimumHeight(_ROW * len(figures) + 40)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        legend = [Series(name, np.zeros(0), n) for n, name in enumerate(("As it is", "Changed"))]
        area = draw_heading(painter, area, "Means with their 95% intervals", legend)
        self._top, width = area.top(), area.width()
        for index, figure in enumerate(self._figures):
            row = QRectF(area.left(), area.top() + index * _ROW, width, _ROW)
            painter.setPen(theme.colour("raised"))
            painter.drawLine(QLineF(row.topLeft(), row.topRight()))
            is_part = figure.name.startswith("Waiting") and figure.name in _MEANINGS
            painter.setPen(theme.colour("text"))
            name = row.adjusted(16 * is_part, 0, -0.66 * width, 0)
            painter.drawText(name, LEFT | Qt.TextFlag.TextWordWrap, figure.name)
            better = "good" if figure.difference.mean < 0 else "error"
            tone = "muted" if not figure.is_clear else better if figure.unit == "hours" else "text"
            draw_text(painter, row.adjusted(0.8 * width, 0, -4, 0), _effect(figure), tone, RIGHT)
            alike = [each for each in self._figures if each.unit == figure.unit]
            most = (
                max(e.mean + e.margin for each in alike for e in (each.current, each.changed)) or 1
            )
            for lane, estimate in enumerate((figure.current, figure.changed)):
                track = QRectF(
                    row.left() + 0.35 * width, row.top() + 7 + 17 * lane, 0.29 * width, 15
                )
                _draw_bar(painter, track, estimate, most, lane)
                text = QRectF(track.right(), track.top(), 0.13 * width, track.height())
                draw_text(painter, text, _amount(figure, estimate.mean), "muted", RIGHT)

    def describe(self, point: QPointF) -> str:
        index = int((point.y() - self._top) // _ROW)
        if not 0 <= index < len(self._figures):
            return ""
        figure = self._figures[index]
        meaning = next((text for key, text in _MEANINGS.items() if figure.name.startswith(key)), "")
        return (
            f"{figure.name}. {meaning or 'Lower is better.'}"
            f"\nAs it is: {_with_margin(figure, figure.current)}"
            f"\nChanged: {_with_margin(figure, figure.changed)}"
            f"\nDifference: {_effect(figure)} (± {_amount(figure, figure.difference.margin)})"
        )


def _draw_bar(painter: QPainter, track: QRectF, estimate: Estimate, most: float, lane: int) -> None:
    scale, middle = track.width() / most, track.center().y()
    bar = QRectF(track.left(), track.top() + 2, estimate.mean * scale, track.height() - 4)
    painter.fillRect(bar, theme.colour(lane))
    low, high = (
        max(bar.right() - estimate.margin * scale, bar.left()),
        bar.right() + estimate.margin * scale,
    )
    painter.setPen(QPen(theme.colour("text"), 1.2))
    painter.drawLine(QLineF(low, middle, high, middle))


class WhatIfView(View):
    title = "What-if"
    accepts = ("WhatIf",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        result: WhatIf = self.artifact
        self.figures = _Figures(result.figures)
        basis = (
            f"{result.runs} runs of {wording.counted(result.cases, 'case')} each. The intervals "
            "show how the simulation scatters, not how far the model may be from reality."
        )
        self.setLayout(
            column(
                label(result.caption(), "heading"),
                label("".join(f"{change}. " for change in result.changes), wrap=True),
                (scrolling(self.figures), 1),
                label(basis, "muted", wrap=True),
                margin=14,
            )
        )
