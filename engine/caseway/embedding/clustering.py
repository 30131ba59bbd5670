"""HDBSCAN by cosine distance, and silhouettes, in memory that grows only with the items."""

import numpy as np
from scipy import sparse

from caseway import progress
from caseway.model.embedding import NOISE, Clusters, unit_rows

_CELLS_AT_ONCE = 1 << 22
_LEAST_DISTANCE = 1e-9
"""Stands for 0 and for rounding, since a sparse matrix cannot hold an edge of length 0."""


def usual_min_size(items: int) -> int:
    """The paper's 4, or fewer if that leaves no room for several clusters.

    Among many items each handful of near copies would be a cluster, so it grows with them.
    """
    return max(4, round(items**0.5 / 4)) if items >= 24 else 2


def cluster(vectors: np.ndarray, min_size: int | None = None) -> Clusters:
    """The clusters that scikit-learn's HDBSCAN(metric='cosine') finds. Zero vectors are noise."""
    min_size = min_size or usual_min_size(len(vectors))
    of_item, scores = np.full(len(vectors), NOISE), np.full(len(vectors), np.nan)
    placed = np.flatnonzero(np.any(vectors, axis=1))
    directions = unit_rows(vectors[placed])
    if len(placed) >= 2 * min_size:
        of_item[placed] = largest_first(_hdbscan(directions, min_size))
    scores[placed] = silhouettes(directions, of_item[placed])
    return Clusters(of_item, scores, min_size)


def _hdbscan(directions: np.ndarray, min_size: int) -> np.ndarray:
    from sklearn.cluster import HDBSCAN

    # Given only the spanning tree, scikit-learn need not hold all n² distances.
    tree = _spanning_tree(directions, _core_distances(directions, min_size))
    return HDBSCAN(min_size, min_samples=1, metric="precomputed", copy=False).fit_predict(tree)


def _blocks(directions: np.ndarray) -> list[np.ndarray]:
    return np.array_split(directions, -(-(len(directions) ** 2) // _CELLS_AT_ONCE))


def _core_distances(directions: np.ndarray, neighbours: int) -> np.ndarray:
    """How far each item is from its k-th nearest, counting itself."""
    similarities = []
    for block in _blocks(directions):
        progress.checkpoint()
        similarity = block @ directions.T
        similarity.partition(-neighbours)
        similarities.append(similarity[:, -neighbours].copy())
    return np.maximum(1 - np.concatenate(similarities), _LEAST_DISTANCE)


def _spanning_tree(directions: np.ndarray, core: np.ndarray) -> sparse.csr_matrix:
    """Prim's algorithm on mutual reachability. Joined items are swapped to the end."""
    size = len(core)
    points, core, item = directions.copy(), core.copy(), np.arange(size)
    best, parent = np.full(size, np.inf), np.zeros(size, np.int64)
    for left in range(size - 1, 0, -1):
        if left % 500 == 0:
            progress.report(1 - (left / size) ** 2, "Finding clusters")
        reach = np.maximum(1 - points[:left] @ points[left], core[:left])
        np.maximum(reach, core[left], out=reach)
        closer = np.flatnonzero(reach < best[:left])
        best[closer], parent[closer] = reach[closer], item[left]
        swap = [int(best[:left].argmin()), left - 1]
        for column in (points, core, item, best, parent):
            column[swap] = column[swap[::-1]]
    edges = sparse.csr_matrix((best[:-1], (item[:-1], parent[:-1])), (size, size))
    return edges + edges.T


def largest_first(found: np.ndarray) -> np.ndarray:
    _, first, sizes = np.unique(found[found >= 0], return_index=True, return_counts=True)
    return np.append(np.argsort(np.lexsort((first, -sizes))), NOISE)[found]


def silhouettes(directions: np.ndarray, of_item: np.ndarray) -> np.ndarray:
    """By Euclidean distance between unit vectors, as the paper has it. NaN for noise."""
    from sklearn import config_context
    from sklearn.metrics import silhouette_samples

    scores = np.full(len(of_item), np.nan)
    inside = of_item != NOISE
    if 1 < len(np.unique(of_item[inside])) < inside.sum():
        with config_context(working_memory=_CELLS_AT_ONCE * 8 >> 20):
            scores[inside] = silhouette_samples(directions[inside], of_item[inside])
    return scores
