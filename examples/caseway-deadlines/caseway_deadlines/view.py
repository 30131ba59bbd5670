"""The view. Only the window and reports import this module."""

import numpy as np

from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets.bar_chart import BarChart
from caseway_desktop.widgets.controls import column, label
from caseway_desktop.widgets.plot import Series


class DeadlineView(View):
    title = "Deadline"
    accepts = ("Deadline",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.chart = BarChart("Late cases, by the step at which their time ran out")
        self.chart.picked.connect(self._select_bar)
        heading = label(f"{self.artifact.caption()} after {self.artifact.days:g} days", "heading")
        self.setLayout(column(heading, (self.chart, 1), margin=14))
        self.compute(self._count, then=self._show)

    def _count(self) -> np.ndarray:
        return np.bincount(self.artifact.missed_at[self.artifact.late])

    def _show(self, counts: np.ndarray) -> None:
        self._codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        names = [self.artifact.activities[code] for code in self._codes]
        self.chart.set_data(names, [Series("Cases", counts[self._codes])])

    def _select_bar(self, bar: int) -> None:
        cases = self.artifact.missed_at == self._codes[bar]
        self.select(cases, f"Late from {self.chart.labels[bar]}")
