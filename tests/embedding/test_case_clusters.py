import numpy as np
import pytest
from sklearn.metrics import silhouette_samples
from tests.small_logs import log_of_traces

import caseway

LOG = log_of_traces(*["abcd"] * 60, *["abccd"] * 5, *["axyd"] * 30, *["axyyd"] * 4)


def test_families_of_variants_make_clusters_with_words():
    found = caseway.cluster_cases(LOG, clusters=2)
    assert found.clusters.of_item.tolist() == [0] * 65 + [1] * 34
    assert found.descriptions == ("100% have “c” (others: 0%).", "100% have “y” (others: 0%).")
    assert found.median_seconds == (3 * 3600, 3 * 3600)
    wanted = silhouette_samples(found.directions, found.clusters.of_item)
    np.testing.assert_allclose(found.clusters.silhouettes, wanted, atol=1e-3)


def test_the_number_of_clusters_is_found():
    rng = np.random.default_rng(0)
    traces = ["".join(rng.choice(list(some), 30)) for some in ("abc", "klm", "xyz") * 30]
    assert caseway.cluster_cases(log_of_traces(*traces)).clusters.of_item.tolist() == [0, 1, 2] * 30


def test_too_many_clusters_are_refused():
    with pytest.raises(caseway.CasewayError, match="only 4 different vectors"):
        caseway.cluster_cases(LOG, clusters=5)


def test_similar_cases_come_first():
    found = caseway.similar_cases(LOG, like="c99", method="count", count=4)
    assert found.names == ("c96", "c97", "c98", "c66")
    with pytest.raises(caseway.CasewayError, match="no case “nobody”"):
        caseway.similar_cases(LOG, like="nobody")
