"""The scores by perspective, each with the chart that explains it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from caseway import wording
from caseway.evaluation.overlays import Overlay, overlays
from caseway.model.comparison import ENTROPIES, MEASURES, Comparison
from caseway_desktop.view import View, ViewContext
from caseway_desktop.views.trade_off import EXPLANATION, TradeOffChart
from caseway_desktop.widgets import axes
from caseway_desktop.widgets.bar_chart import BarChart
from caseway_desktop.widgets.controls import choice, clear, column, empty_state, label, row, tooltip
from caseway_desktop.widgets.histogram import Histogram
from caseway_desktop.widgets.plot import Series

_KEY = Qt.ItemDataRole.UserRole
_VARIETY, _CHOICE_OF_K = "variety", "k"
_AXES = {
    "date": axes.DATE,
    "duration": axes.DURATION,
    "week": axes.HOUR_OF_WEEK,
    "number": axes.NUMBER,
}
_VARIETY_MEANING = "Entropy in nats. Higher is more varied; close to the real log's is faithful."
_MOST_STACKED = 2


class ScoresView(View):
    title = "Scores"
    accepts = ("Comparison",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.comparison: Comparison = self.artifact
        self.entries: dict[str, QTreeWidgetItem] = {}
        self.list = QTreeWidget()
        self.heading, self.meaning = (
            label(role="heading", wrap=True),
            label(role="muted", wrap=True),
        )
        self._picker, self.charts = column(), column(spacing=14)
        self._fill_list()
        details = column(self.heading, self.meaning, self._picker, (self.charts, 1))
        body = row(self.list, (details, 1), spacing=16)
        self.setLayout(column((body, 1), label(self._basis(), "muted", wrap=True), margin=12))
        self.list.currentItemChanged.connect(lambda entry, _: self._explain(entry.data(0, _KEY)))
        self.list.setCurrentItem(self.entries[self.settings.get("key", "cfld")])

    def _basis(self) -> str:
        real, synthetic, runs = (
            self.comparison.real,
            self.comparison.synthetic,
            len(self.comparison.runs),
        )
        text = f"Scored on {real.n_cases:,} real and {synthetic.n_cases:,} synthetic cases."
        if runs > 1:
            text += f" Mean ± standard deviation of {runs} generated logs; charts show the first."
        return text

    def _fill_list(self) -> None:
        tree = self.list
        tree.setAccessibleName("Scores")
        tree.setProperty("role", "panel")
        tree.setColumnCount(2)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        tree.setIndentation(8)
        rows = [
            (
                m.perspective,
                key,
                m.name,
                self._score(key),
                f"{m.abbreviation}: {m.meaning} Lower is better.",
            )
            for key, m in MEASURES.items()
        ]
        rows.append(("Variety", _VARIETY, "Entropies", "", _VARIETY_MEANING))
        if trade_off := self.comparison.trade_off:
            rows.append(
                ("Variety", _CHOICE_OF_K, "Best history", f"k = {trade_off.best}", EXPLANATION)
            )
        bold, groups = QFont(self.font()), {}
        bold.setWeight(QFont.Weight.DemiBold)
        for perspective, key, name, score, tip in rows:
            if perspective not in groups:
                groups[perspective] = QTreeWidgetItem(tree, [perspective])
                groups[perspective].setFlags(Qt.ItemFlag.ItemIsEnabled)
                groups[perspective].setFont(0, bold)
            entry = self.entries[key] = QTreeWidgetItem(groups[perspective], [name, score])
            entry.setData(0, _KEY, key)
            entry.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for cell in (0, 1):
                entry.setToolTip(cell, tooltip(tip))
        tree.expandAll()
        tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        tree.setFixedWidth(tree.sizeHintForColumn(0) + tree.sizeHintForColumn(1) + 30)

    def _score(self, key: str) -> str:
        mean, spread = self.comparison.mean(key), self.comparison.spread(key)
        if mean is None:
            return "n/a"
        decimals = 0 if mean >= 100 or key == "hwd" else 1 if mean >= 10 else 2 if mean >= 1 else 3
        figures = " ± ".join(
            f"{value:,.{decimals}f}" for value in (mean, spread) if value is not None
        )
        return f"{figures} {MEASURES[key].unit}".strip()

    def _explain(self, key: str | None) -> None:
        if key is None:
            return
        self.settings["key"], comparison = key, self.comparison
        self.session.jobs.cancel(self, "charts")
        clear(self._picker)
        clear(self.charts)
        if key == _VARIETY:
            self._head("How varied the logs are", _VARIETY_MEANING)
            self.charts.addWidget(self._entropy_chart())
        elif key == _CHOICE_OF_K and comparison.trade_off:
            self._head(comparison.trade_off.caption(), EXPLANATION)
            self.charts.addWidget(TradeOffChart(comparison.trade_off))
        else:
            measure = MEASURES[key]
            title = f"{measure.name} ({measure.abbreviation}): {self._score(key)}"
            self._head(title, f"{measure.meaning} Lower is better.")
            if comparison.mean(key) is None:
                need = {"Attributes": "an attribute in common", "Resources": "resources and times"}
                text = (
                    f"This score needs both logs to have {need.get(measure.perspective, 'times')}."
                )
                self.charts.addWidget(empty_state(text))
            else:
                logs = (comparison.real, comparison.synthetic)
                self.compute(overlays, key, *logs, then=self._offer, key="charts")

    def _head(self, title: str, meaning: str) -> None:
        self.heading.setText(title)
        self.meaning.setText(meaning)

    def _entropy_chart(self) -> BarChart:
        pairs = {
            name: (self.comparison.real_entropies[key], self.comparison.mean(key))
            for key, name in ENTROPIES.items()
        }
        known = {name: pair for name, pair in pairs.items() if None not in pair}
        chart = BarChart("Entropy")
        chart.set_data(list(known), _both(*np.array(list(known.values())).T))
        return chart

    def _offer(self, found: list[Overlay]) -> None:
        if len(found) > _MOST_STACKED:
            titles = [overlay.title for overlay in found]
            self._picker.addWidget(choice(titles, lambda index: self._draw([found[index]])))
        self._draw(found if len(found) <= _MOST_STACKED else found[:1])

    def _draw(self, shown: list[Overlay]) -> None:
        clear(self.charts)
        for overlay in shown:
            series, tally = _both(overlay.real, overlay.synthetic), overlay.tally
            if overlay.scale == "names":
                bars = BarChart(overlay.title, wording.percent)
                bars.set_data(tally.labels, series)
                bars.picked.connect(partial(self._select_row, overlay))
                self.charts.addWidget(bars, 1)
            else:
                y_axis = axes.SHARE if overlay.in_shares else axes.NUMBER
                chart = Histogram(overlay.title, _AXES[overlay.scale], y_axis)
                chart.set_data(tally.edges, series, outlined=True)
                chart.picked.connect(partial(self._select_range, overlay, chart))
                self.charts.addWidget(chart, 1)

    def _select_row(self, overlay: Overlay, index: int) -> None:
        self._select_real(overlay, index, index, overlay.tally.labels[index])

    def _select_range(self, overlay: Overlay, chart: Histogram, first: int, last: int) -> None:
        self._select_real(overlay, first, last, f"{overlay.title}: {chart.range_of(first, last)}")

    def _select_real(self, overlay: Overlay, first: int, last: int, description: str) -> None:
        """The scored cases may be a sample or a split, so they are found by id in the whole log."""
        if self.log_item:
            scored, whole = self.comparison.real, self.log_item.artifact

            def cases() -> np.ndarray:
                chosen = overlay.tally.cases_in(first, last, scored.n_cases)
                return whole.cases_named(scored.case_ids.filter(chosen))

            self.select_later(description, cases)


def _both(real: np.ndarray, synthetic: np.ndarray) -> list[Series]:
    return [Series("Real", real, 0), Series("Synthetic", synthetic, 1)]
