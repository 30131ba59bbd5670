"""Anomalies, cases that are alike, and the benchmark of trace encoders."""

from caseway_desktop.views.traces.anomalies import AnomaliesView
from caseway_desktop.views.traces.benchmark import BenchmarkView
from caseway_desktop.views.traces.cases import CaseMapView, SimilarCasesView
from caseway_desktop.views.traces.clusters import CaseClustersView

__all__ = ["AnomaliesView", "BenchmarkView", "CaseClustersView", "CaseMapView", "SimilarCasesView"]
