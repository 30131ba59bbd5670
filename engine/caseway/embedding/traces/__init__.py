"""A vector for each case. The encoders follow scikit-learn's interface."""

import importlib
from typing import TYPE_CHECKING, Any

from caseway.errors import CasewayError

if TYPE_CHECKING:
    from caseway.embedding.traces.base import TraceEncoder

# Names rather than classes, so that listing the methods imports nothing.
_PLACES = {
    "one-hot": "counting.OneHot",
    "count": "counting.Count",
    "n-grams": "counting.NGrams",
    "position-profile": "counting.PositionProfile",
    "token-replay": "checking.TokenReplay",
    "alignment": "checking.Alignment",
    "log-skeleton": "checking.LogSkeleton",
    "hash": "counting.Hash",
    "tf-idf": "counting.TfIdf",
    "cbow": "words.Cbow",
    "skip-gram": "words.SkipGram",
    "doc2vec": "words.Doc2Vec",
    "glove": "words.GloVe",
    "deepwalk": "walking.DeepWalk",
    "node2vec": "walking.Node2Vec",
    "walklets": "walking.Walklets",
    "role2vec": "walking.Role2Vec",
    "laplacian-eigenmaps": "factorising.LaplacianEigenmaps",
    "grarep": "factorising.GraRep",
    "hope": "factorising.Hope",
    "boostne": "factorising.BoostNE",
    "diff2vec": "walking.Diff2Vec",
    "glee": "factorising.Glee",
    "netmf": "factorising.NetMF",
    "nmf-admm": "factorising.NmfAdmm",
    "graphwave": "factorising.GraphWave",
    "nodesketch": "factorising.NodeSketch",
    "multi-perspective": "perspectives.MultiPerspective",
}
METHODS = tuple(_PLACES)


def encoder(method: str, **settings: Any) -> "TraceEncoder":
    """An unfitted encoder, with those of the settings that it has and that are not None."""
    if method not in _PLACES:
        raise CasewayError(f"There is no encoder “{method}”. Choose from {', '.join(METHODS)}.")
    module, name = _PLACES[method].split(".")
    made = getattr(importlib.import_module(f"{__name__}.{module}"), name)()
    own = made.get_params()
    return made.set_params(**{k: v for k, v in settings.items() if k in own and v is not None})
