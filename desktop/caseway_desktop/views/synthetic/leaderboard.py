"""The generators side by side, and the one to use."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from caseway import wording
from caseway.actions import all_actions
from caseway.model.comparison import ENTROPIES, MEASURES, NOVELTY
from caseway.model.leaderboard import PURPOSES, Leaderboard
from caseway_desktop.view import View, ViewContext
from caseway_desktop.views.synthetic.score_list import VARIETY_MEANING, figure_text
from caseway_desktop.widgets.bar_chart import BarChart
from caseway_desktop.widgets.controls import STRETCH, button, choice, column, label, row
from caseway_desktop.widgets.plot import Series
from caseway_desktop.widgets.table import Table

Column = tuple[str, str, Callable[[float], str]]
"""Its heading, its tooltip, and how its values are worded."""

_COLUMNS: dict[str, Column] = {
    **{
        key: (m.abbreviation, f"{m.name}. {m.meaning} Lower is better.", partial(figure_text, key))
        for key, m in MEASURES.items()
    },
    **{key: (name, VARIETY_MEANING, "{:.2f}".format) for key, name in ENTROPIES.items()},
    "new_variants": ("New paths", f"Cases that {NOVELTY['new_variants']}.", wording.percent),
    "copied_cases": (
        "Copies",
        f"Cases that {NOVELTY['copied_cases']}. Lower is better.",
        wording.percent,
    ),
    "prediction_error": (
        "Prediction error",
        "Of a duration predictor trained on its cases and tested on real ones. Lower is better.",
        wording.percent,
    ),
    "seconds": (
        "Time",
        "To learn, and to generate all its logs. Lower is better.",
        wording.duration,
    ),
}
_PAGES = {
    "Paths and times": ("cfld", "ngram2", "ngram3", "aed", "red", "ced", "ctd", "car"),
    "Resources and attributes": ("cwd", "rbced", "hwd", "dad"),
    "Variety and copying": (*NOVELTY, *ENTROPIES),
    "Prediction and speed": ("prediction_error", "seconds"),
}
_AGAINST_BEST = "Against the best"


class LeaderboardView(View):
    title = "Leaderboard"
    accepts = ("Leaderboard",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.board: Leaderboard = self.artifact
        self.heading = label(role="heading")
        self.use = button("Generate with it", self._generate, "small")
        self.chart = BarChart(
            "Times the best figures, on average. Lower is better.", "{:.2f}×".format
        )
        self.chart.setFixedHeight(34 + 21 * max(len(self.board.entries), 5))
        self.table = Table(self.session, self.item.name, toolbar=False)
        purposes, pages = list(PURPOSES), [*_PAGES, _AGAINST_BEST]
        purpose = self.settings.get("purpose", purposes.index(self.board.purpose))
        self.purpose = choice([each.capitalize() for each in purposes], self._recommend, purpose)
        self.page = choice(pages, self._show_page, self.settings.get("page", 0))
        self.page.setMinimumContentsLength(22)
        basis = (
            f"Means of {wording.counted(self.board.runs, 'log')} each, against the last "
            f"{wording.counted(self.board.test_cases, 'real case')}. Replay copies training cases."
        )
        self.setLayout(
            column(
                row(self.heading, self.use, STRETCH, label("Purpose"), self.purpose),
                self.chart,
                row(self.page, (label(basis, "muted", wrap=True), 1)),
                (self.table, 1),
                margin=12,
            )
        )
        self._recommend(purpose)
        self._show_page(self.page.currentIndex())

    def _recommend(self, index: int) -> None:
        self.settings["purpose"] = index
        standing = self.board.standing(list(PURPOSES.values())[index])
        self._ranked = sorted(standing, key=standing.__getitem__)
        so_far = " so far" * any(not e.figures and not e.failure for e in self.board.entries)
        self.heading.setText(
            f"Best{so_far}: {self._ranked[0]}" if standing else f"No result{so_far}"
        )
        self.use.setEnabled(bool(standing and self.log_item))
        self.chart.set_data(self._ranked, [Series("Ratio", np.array(sorted(standing.values())))])

    def _show_page(self, index: int) -> None:
        self.settings["page"], board = index, self.board
        if keys := _PAGES.get(self.page.itemText(index)):
            rows = [*board.entries, *(r for r in board.references if r.figures.keys() & keys)]
            shown = {_COLUMNS[key]: [entry.figures.get(key) for entry in rows] for key in keys}
        else:
            rows, tip = list(board.entries), "Its figures over the best ones. 1 is best."
            shown = {
                (name.capitalize(), tip, "{:.2f}×".format): [
                    board.standing(keys).get(e.name) for e in rows
                ]
                for name, keys in PURPOSES.items()
            }
        cells = {"Generator": pa.array([entry.name for entry in rows])}
        if any(entry.status for entry in rows):
            cells["Status"] = pa.array([entry.status for entry in rows])
        cells |= {name: pa.array(values, pa.float64()) for (name, _, _), values in shown.items()}
        self.table.set_table(
            pa.table(cells),
            {name: text for name, _, text in shown},
            {name: tip for name, tip, _ in shown},
        )

    def _generate(self) -> None:
        assert self.log_item
        self.session.run(all_actions()["generate"], [self.log_item], {"method": self._ranked[0]})
