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


def test_the_leaderboard_fills_one_item_and_generates_with_its_winner(bench):
    log = bench.add(bottleneck(60, workers=3, seed=0)[0])
    captions = []
    bench.workspace.items_changed.connect(
        lambda: captions.append(list(bench.workspace.items.values())[-1].artifact.caption())
    )
    bench.session.run(caseway.leaderboard, [log], {"method": ["agents", "adaptive"], "runs": 1})
    bench.settle()
    assert captions[:2] == ["0 of 2 generators", "1 of 2 generators"]
    assert len(bench.workspace.items) == 2
    view, winner = bench.view("Leaderboard"), bench.workspace.current.artifact.recommended()
    for page in range(view.page.count()):
        view.page.setCurrentIndex(page)
        assert view.table.model.text(1, 0) == "adaptive"
    bench.click(view.use)
    assert bench.workspace.current.recipe.parameters["method"] == winner


def test_a_learning_network_draws_its_curve_and_is_kept(bench, qtbot):
    log = bench.add(bottleneck(60, workers=3, seed=0)[0])
    bench.session.run(caseway.fit_generator, [log], {"method": "lstm"})
    curve = bench.window.job_list.rows[0].curve
    qtbot.waitUntil(curve.isVisible, timeout=60_000)
    assert curve.losses[-1] < curve.losses[0]
    bench.settle()
    assert bench.run("sample_generator", cases=7).artifact.n_cases == 7
