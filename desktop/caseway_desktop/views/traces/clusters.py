"""Clusters of cases in the scatter, each with its description."""

import numpy as np

from caseway.model.embedding import cluster_name
from caseway.model.traces import CaseClusters
from caseway.wording import duration
from caseway_desktop.view import View, ViewContext
from caseway_desktop.widgets.controls import column, label, panel
from caseway_desktop.widgets.embedding_map import EmbeddingMap
from caseway_desktop.widgets.panes import one_above
from caseway_desktop.widgets.table import Table

_HINT = "Click a cluster, or lasso some points, to select cases and make them a filter."


class CaseClustersView(View):
    title = "Clusters"
    accepts = ("CaseClusters",)
    order = 5

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        found: CaseClusters = self.artifact
        self.map = EmbeddingMap(self, found)
        self.map.scatter.selected.connect(self.select)
        self.map.scatter.picked.connect(
            lambda case: self._select_clusters(self.artifact.clusters.of_item[[case]])
        )
        self.table = Table(self.session, self.item.name, "cluster", toolbar=False)
        self.table.set_table(
            found.cluster_table().rename_columns(
                ["Cluster", "Cases", "Median time", "What sets it apart"]
            ),
            {"Cluster": cluster_name, "Cases": "{:,}".format, "Median time": duration},
            {"Median time": "Half of its cases take less than this from start to end."},
        )
        self.table.grid.horizontalHeader().setStretchLastSection(True)
        self.table.picked.connect(self._select_clusters)
        self.description = label(_HINT, "muted", wrap=True)
        below = panel(column((self.table, 1), self.description))
        self.setLayout(column(one_above(self.map, below, 55)))

    def show_selection(self) -> None:
        self.map.scatter.set_selection(self.selected_cases)

    def _select_clusters(self, clusters: np.ndarray) -> None:
        names = [cluster_name(number) for number in clusters]
        self.description.setText(f"{names[0]}: {self.artifact.descriptions[clusters[0]]}")
        self.select(np.isin(self.artifact.clusters.of_item, clusters), ", ".join(names))
