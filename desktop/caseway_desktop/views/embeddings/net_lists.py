"""Nets in a list: a collection to browse, and the matches of a search."""

import numpy as np
import pyarrow as pa

from caseway.model.embedding_results import NetRanking, Ranking
from caseway.model.petri_net import NetCollection
from caseway_desktop.view import View, ViewContext
from caseway_desktop.views.embeddings.items import FORMATS, TIPS
from caseway_desktop.widgets.controls import ElidedLabel, column, panel, row
from caseway_desktop.widgets.graph.canvas import GraphCanvas
from caseway_desktop.widgets.graph.net_diagram import net_diagram
from caseway_desktop.widgets.net_comparison import NetComparison
from caseway_desktop.widgets.panes import one_above
from caseway_desktop.widgets.table import Table


def _headed(table: pa.Table) -> pa.Table:
    return table.rename_columns([name.capitalize() for name in table.column_names])


class NetListView(View):
    title = "Nets"
    accepts = ("NetCollection", "NetEmbedding")
    order = 60

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.nets: NetCollection = getattr(self.artifact, "collection", self.artifact)
        self.table = Table(self.session, self.item.name, "net")
        self.table.picked.connect(self._draw)
        self.canvas = GraphCanvas(self.session.jobs, "Net")
        self.name = ElidedLabel(role="section")
        drawing = panel(column(row((self.name, 1), self.canvas.controls()), (self.canvas, 1)))
        self.setLayout(column(one_above(self.table, drawing, 42)))
        self.compute(self.nets.to_table, then=self._list)

    def _list(self, table: pa.Table) -> None:
        self.table.set_table(_headed(table), tips={"Silent": "Transitions without an activity."})
        self.table.grid.selectRow(0)

    def _draw(self, rows: np.ndarray) -> None:
        self.name.setText(self.nets.names[rows[0]])
        self.canvas.set_diagram(net_diagram(self.nets.nets[rows[0]]))


class RankingView(View):
    title = "Matches"
    accepts = ("Ranking",)
    order = 10

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        ranking: Ranking = self.artifact
        self.table = Table(self.session, self.item.name, "result")
        self.table.toolbar.insertWidget(0, ElidedLabel(f"Most like {ranking.query}", "section"), 2)
        self.table.set_table(_headed(ranking.to_table()), FORMATS, TIPS)
        if isinstance(ranking, NetRanking) and ranking.nets:
            self.comparison = NetComparison(self.session.jobs)
            self.table.picked.connect(self._compare)
            self.setLayout(column(one_above(self.table, self.comparison, 27)))
            self.table.grid.selectRow(0)
        else:
            self.setLayout(column(self.table, margin=10))

    def _compare(self, rows: np.ndarray) -> None:
        ranking: NetRanking = self.artifact
        names, nets = (
            [ranking.query, ranking.names[rows[0]]],
            [ranking.query_net, ranking.nets[rows[0]]],
        )
        self.comparison.compare(names, nets, ranking.ignore_labels)
