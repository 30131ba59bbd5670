"""An embedding as a scatter, with the choice of projection and of colours."""

import numpy as np
from PySide6.QtWidgets import QWidget

from caseway.embedding import projection
from caseway.model import columns
from caseway.model.embedding import NOISE, Embedding, cluster_name
from caseway.wording import counted, percent
from caseway_desktop.jobs.runner import Job
from caseway_desktop.view import View
from caseway_desktop.widgets.controls import (
    ElidedLabel,
    button,
    choice,
    column,
    label,
    row,
    tooltip,
)
from caseway_desktop.widgets.scatter import Groups, Scatter

_GESTURES = "Drag to lasso, scroll to zoom, Shift-drag to pan."
_PROJECTIONS = (
    "PCA is instant and keeps large distances. UMAP keeps neighbours together, takes a few "
    "seconds, and its gaps mean little."
)


class EmbeddingMap(QWidget):
    """Its `scatter` says what the user picks and selects."""

    def __init__(self, view: View, embedding: Embedding) -> None:
        super().__init__()
        self._view, self._settings, self.embedding = view, view.settings, embedding
        self.scatter = Scatter(f"Map of {embedding.noun}s", self._describe)
        self.caption = ElidedLabel(role="muted")
        self._colourings = ([] if embedding.clusters is None else ["Cluster"]) + [*embedding.labels]
        colouring = min(self._settings.get("colouring", 0), len(self._colourings) - 1)
        self.colouring = choice(self._colourings or ["Nothing"], self._colour, max(colouring, 0))
        self.colouring.setAccessibleName("Colour by")
        self.projection = choice(["PCA", "UMAP"], self._project)
        self.projection.setAccessibleName("Projection")
        self.projection.setToolTip(tooltip(_PROJECTIONS))
        self._umap: np.ndarray | None = None
        self.toolbar = row(
            label("Colour by"),
            self.colouring,
            self.projection,
            (self.caption, 1),
            button("Fit", self.scatter.fit, "small", "Show all of it (0)"),
            button("Export…", self.scatter.export, "small", "Save as PNG or SVG"),
        )
        self.setLayout(column(self.toolbar, (self.scatter, 1)))
        self._colour()
        self._project()

    def _colour(self, *_: object) -> None:
        embedding, index = self.embedding, self.colouring.currentIndex()
        self._settings["colouring"] = index
        if embedding.clusters is not None and index == 0:
            found = embedding.clusters.of_item
            names = [cluster_name(number) for number in range(found.max(initial=NOISE) + 1)]
            self.scatter.set_groups(Groups(found, names, cluster_name(NOISE)))
        elif self._colourings:
            name = self._colourings[index]
            codes, values = columns.encode(embedding.labels[name])
            codes, texts = columns.tidy_codes(codes, values.to_pylist())
            self.scatter.set_groups(Groups(codes, [f"{name}: {t}" for t in texts], f"No {name}"))
        else:
            self.scatter.set_groups(Groups(np.zeros(len(embedding), int), ["All"]))

    def _project(self, *_: object) -> None:
        jobs, vectors = self._view.session.jobs, self.embedding.vectors
        if self.projection.currentIndex() == 0:
            jobs.start(projection.pca, vectors, then=self._show_pca, owner=self)
        elif self._umap is not None:
            jobs.cancel(self)
            self._show_umap(self._umap)
        else:
            self.caption.setText("Running UMAP…")
            job = jobs.start(
                projection.umap,
                vectors,
                then=self._show_umap,
                title="Project with UMAP",
                isolated=True,
                owner=self,
            )
            job.finished.connect(self._return_to_pca)

    def _return_to_pca(self) -> None:
        job = self.sender()
        if isinstance(job, Job) and (job.error or job.monitor.cancel_flag[0]):
            self.projection.setCurrentIndex(0)

    def _show_pca(self, result: tuple[np.ndarray, float]) -> None:
        self._show(result[0], f"Shows {percent(result[1])} of the variation.")

    def _show_umap(self, points: np.ndarray) -> None:
        self._umap = points
        self._show(points, "Gaps are not to scale.")

    def _show(self, points: np.ndarray, remark: str) -> None:
        self.scatter.note = f"There are {counted(0, self.embedding.noun)}."
        self.scatter.set_points(points)
        self.caption.setText(f"{remark} Drag to lasso.")
        self.caption.setToolTip(tooltip(f"{remark} {_GESTURES}"))

    def _describe(self, item: int) -> str:
        embedding = self.embedding
        lines = [embedding.names[item].as_py()]
        if embedding.clusters is not None:
            lines.append(cluster_name(embedding.clusters.of_item[item]))
        labels = ((name, values[item].as_py()) for name, values in embedding.labels.items())
        return "\n".join([*lines, *(f"{name}: {text}" for name, text in labels if text)])
