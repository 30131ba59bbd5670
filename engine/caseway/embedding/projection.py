"""Two coordinates for each vector, to draw them."""

import warnings

import numpy as np

from caseway import progress
from caseway.errors import CasewayError
from caseway.model.embedding import unit_rows

_MOST_FITTED = 4000
_ROWS_AT_ONCE = 1000
_FEWEST_FOR_UMAP = 5


def pca(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """The directions' two main components, and the share of the variance that these show."""
    fitted = unit_rows(vectors[:: len(vectors) // _MOST_FITTED + 1])
    centre = fitted.mean(0) if len(fitted) else np.zeros(vectors.shape[1])
    fitted -= centre
    axes = np.random.default_rng(0).standard_normal((vectors.shape[1], 12))
    for _ in range(10):
        axes = np.linalg.qr(fitted.T @ (fitted @ axes))[0]
    reduced = fitted @ axes
    variances, turn = np.linalg.eigh(reduced.T @ reduced)
    axes = axes @ turn[:, ::-1][:, :2]
    points = np.zeros((len(vectors), 2))
    for start in range(0, len(vectors), _MOST_FITTED):
        rows = slice(start, start + _MOST_FITTED)
        points[rows, : axes.shape[1]] = (unit_rows(vectors[rows]) - centre) @ axes
    total = float(np.square(fitted).sum())
    return points, min(1.0, float(variances[-2:].sum()) / total) if total > 1e-12 else 1.0


def umap(vectors: np.ndarray, seed: int = 0) -> np.ndarray:
    """UMAP by cosine distance. Past 4,000 distinct vectors, the rest join their nearest three."""
    distinct, of_item = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) < _FEWEST_FOR_UMAP:
        raise CasewayError(f"UMAP needs at least {_FEWEST_FOR_UMAP} different vectors. Use PCA.")
    directions = unit_rows(distinct).astype(np.float32)
    fitted = np.random.default_rng(seed).permutation(len(distinct))[:_MOST_FITTED]
    anchors = directions[fitted]
    progress.report(0.1, "Arranging points; the first time takes longest")
    placed = _fit_umap(np.maximum(1 - anchors @ anchors.T, 0), seed)
    points = np.zeros((len(distinct), 2))
    points[fitted] = placed
    rest = np.setdiff1d(np.arange(len(distinct)), fitted)
    for start in range(0, len(rest), _ROWS_AT_ONCE):
        progress.report(0.8 + 0.2 * start / len(rest), "Placing the other points")
        rows = rest[start : start + _ROWS_AT_ONCE]
        distances = np.maximum(1 - directions[rows] @ anchors.T, 1e-9)
        nearest = np.argpartition(distances, 3)[:, :3]
        pull = np.take_along_axis(distances, nearest, 1).astype(float)[..., None] ** -2
        points[rows] = (placed[nearest] * pull).sum(1) / pull.sum(1)
    return points[of_item.ravel()]


def _fit_umap(distances: np.ndarray, seed: int) -> np.ndarray:
    with warnings.catch_warnings():
        # It warns of features that are not used here, such as inverse transforms.
        warnings.simplefilter("ignore")
        from umap import UMAP

        neighbours = min(15, len(distances) - 1)
        model = UMAP(neighbours, metric="precomputed", min_dist=0.3, random_state=seed, n_jobs=1)
        return model.fit_transform(distances)
