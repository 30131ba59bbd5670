"""The survey's measures of a vector space, and Demšar's ranking."""

import numpy as np
from scipy import stats
from sklearn.metrics import euclidean_distances

_EXPLAINED, _SIGNIFICANCE = 0.95, 0.05


def principal_components(vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """The two main components, and T4: the share of dimensions that holds 95% of the variance."""
    centred = vectors - vectors.mean(0, dtype=np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    held = np.maximum(variances[::-1], 0).cumsum()
    needed = int(np.searchsorted(held, _EXPLAINED * held[-1])) + 1
    points = centred @ axes[:, ::-1][:, :2]
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1]))), needed / len(held)


def n2(vectors: np.ndarray, classes: np.ndarray) -> float:
    """r / (1 + r), r being the distances to nearest friends over those to nearest enemies."""
    distances = euclidean_distances(vectors.astype(np.float64))
    np.fill_diagonal(distances, np.inf)
    same = classes[:, None] == classes
    friend, enemy = (np.where(kin, distances, np.inf).min(1) for kin in (same, ~same))
    both = np.isfinite(friend + enemy)
    total = (friend + enemy)[both].sum()
    return float(friend[both].sum() / total) if total > 1e-9 else 0.5


def ranking(scores: np.ndarray) -> tuple[np.ndarray, float | None, float | None]:
    """From methods × splits: mean ranks, Friedman's p and Nemenyi's critical difference."""
    methods, splits = scores.shape
    ranks = stats.rankdata(-scores, axis=0)
    if methods < 2:
        return ranks.mean(1), None, None
    # SciPy's test refuses two methods. This is its statistic, corrected for ties.
    spread = np.square(ranks - ranks.mean()).sum()
    between = np.square(ranks.sum(1) - splits * ranks.mean()).sum()
    p = stats.chi2.sf((methods - 1) * between / spread, methods - 1) if spread else 1.0
    q = stats.studentized_range.ppf(1 - _SIGNIFICANCE, methods, np.inf) / np.sqrt(2)
    return ranks.mean(1), float(p), float(q * np.sqrt(methods * (methods + 1) / (6 * splits)))
