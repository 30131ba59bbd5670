import pytest
from tests.small_logs import log_of_traces

import caseway
from caseway.actions.limits import TooLarge
from caseway.embedding.traces import sizes

LOG = log_of_traces(*["abcd", "dcba", "badc", "cadb"] * 25)


def test_wide_vectors_are_refused_before_they_are_made_and_a_sample_fits(monkeypatch):
    monkeypatch.setattr(sizes, "_MOST_CELLS", 800)
    assert caseway.encode_traces(LOG, method="count").vectors.size == 400
    with pytest.raises(TooLarge, match="--sample 57") as refusal:
        caseway.encode_traces(LOG, method="position-profile")
    with pytest.warns(caseway.CasewayWarning, match="57 random cases"):
        some = caseway.encode_traces(LOG, method="position-profile", sample=refusal.value.cases)
    assert 700 < some.vectors.size <= 800


def test_fewer_encoders_or_splits_let_the_benchmark_take_more():
    few, slow = ["count", "hash"], ["count", "doc2vec"]
    most = [sizes.most_benchmarked(LOG, *how) for how in ((slow, 10), (few, 10), (few, 2))]
    assert most[0] < most[1] < most[2]
