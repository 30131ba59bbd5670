from PySide6.QtCore import QPointF
from tests.generation.queues import bottleneck

import caseway


def test_a_what_if_runs_from_its_form(bench):
    bench.add(bottleneck(400, workers=2, seed=0)[0])
    result = bench.run("what_if", role_of="Check", extra_people=1)
    assert result.artifact.changes == ("The role that does Check has 3 people, not 2",)
    figures = bench.view("What-if").figures
    assert "Mean case duration" in figures.describe(
        figures.rect().topLeft().toPointF() + QPointF(9, 40)
    )


def test_the_usefulness_panel_gives_a_verdict(bench):
    bench.add(caseway.predict_durations(bottleneck(200, workers=3, seed=0)[0], runs=2))
    assert "ynthetic cases" in bench.view("Usefulness").verdict.text()
