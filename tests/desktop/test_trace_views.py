import numpy as np
from tests.small_logs import log_of_traces

import caseway
from caseway.embedding.traces import METHODS

LOG = log_of_traces(*["sabcde"] * 120, *["saxde"] * 79, "sacbde")


def test_an_anomaly_is_marked_on_its_timeline_and_can_be_selected(bench):
    bench.add(LOG)
    bench.run("find_anomalies")
    view = bench.view("Anomalies")
    assert view.reason.text().startswith("“c” came before “b”")
    assert (view.timeline.case, view.timeline.marked) == (199, 3)
    assert not view.timeline.to_image().isNull()
    bench.click(view.select_all)
    assert np.flatnonzero(bench.workspace.selection.cases).tolist() == [199]
    for scope, count in (("All cases", 200), ("Selected cases", 1)):
        view.scope.setCurrentText(scope)
        bench.settle()
        assert len(view.table.model.rows) == count


def test_a_cluster_becomes_a_filter(bench):
    bench.add(LOG)
    bench.run("cluster_cases")
    view = bench.view("Clusters")
    view.table.grid.selectRow(1)
    bench.settle()
    assert "have “x”" in view.description.text()
    bench.click(bench.window.selection_bar.keep)
    assert bench.workspace.current.artifact.n_cases == 79


def test_the_form_offers_every_encoder_and_the_result_is_a_map(bench):
    bench.add(LOG)
    editor = bench.open_form("encode_traces").fields["method"].editor
    assert editor.count() == len(METHODS)
    assert bench.run("encode_traces", method="netmf").artifact.method == "netmf"
    assert len(bench.view("Similarity map").map.scatter.points) == LOG.n_cases


def test_the_benchmark_shows_the_chosen_encoder(bench):
    labelled = caseway.inject_anomalies(LOG, share=0.2)
    result = caseway.benchmark_encoders(labelled, method=["count", "n-grams"], splits=2)
    bench.add(result)
    view = bench.view("Encoders")
    view.table.grid.selectRow(1)
    assert view.time.describe(None).startswith("20 cases")
    assert len(view.scatter.points) == 200
    assert not any(p.to_image().isNull() for p in (view.ranking, view.time, view.memory))
