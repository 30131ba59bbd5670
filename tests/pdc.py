"""Scoring vectors for the PDC 2023 nets as the PetriNet2Vec paper does, with scikit-learn alone."""

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import silhouette_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

PATTERN = "pdc2023_{A}{B}{C}{D}{E}{F}"


def rule_accuracies(names, vectors, classifier, seed=0):
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    rules = np.array([list(name[-6:]) for name in names]).T
    return [cross_val_score(classifier, vectors, rule, cv=folds).mean() for rule in rules]


def paper_scores(names, vectors, seed=0):
    directions = normalize(vectors.astype(float))
    clusters = HDBSCAN(4, metric="cosine", copy=True).fit_predict(directions)
    nearest = KNeighborsClassifier(1, algorithm="brute")
    neighbour = np.argsort(-directions @ directions[names.index("pdc2023_010100")])[1]
    return {
        "silhouette": silhouette_score(directions, clusters),
        "clusters": clusters.max() + 1,
        "noise": (clusters < 0).sum(),
        "accuracy": np.mean(rule_accuracies(names, directions, nearest, seed)),
        "neighbour": names[neighbour] == "pdc2023_010110",
    }
