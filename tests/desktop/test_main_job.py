"""Drop a log, look at it, generate, score and export, all through the widgets."""

from collections import Counter

import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel
from tests.desktop.bench import Bench
from tests.small_logs import log_of_traces, traces_of

import caseway
from caseway.actions import all_actions
from caseway_desktop import theme


@pytest.fixture(params=["purchasing", "sample"])
def xes_file(request, tmp_path):
    if request.param == "purchasing":
        return request.getfixturevalue("shared") / "logs/purchasing.xes.gz"
    caseway.sample_log(output=tmp_path / "sample.xes")
    return tmp_path / "sample.xes"


def test_drop_generate_compare_export(bench, xes_file, save_as, tmp_path):
    import pm4py

    real = bench.drop(xes_file)
    overview = bench.window.views.view("Overview")
    assert overview.tiles["cases"].figure.text() == f"{real.artifact.n_cases:,}"
    form = bench.open_form("generate")
    assert "New ids" in [each.text() for each in form.findChildren(QLabel)]
    bench.window.action_panel.show_list()

    synthetic = bench.run("generate", cases=150, first_arrival=real.artifact.span[0])
    assert (synthetic.parent, synthetic.artifact.n_cases) == (real.id, 150)
    path = save_as(tmp_path / "synthetic.xes")
    bench.click(bench.window.workspace_panel.export_button)

    scores = bench.run("compare")
    assert scores.recipe.inputs == (real.id, synthetic.id)
    view = bench.view("Scores")
    assert view.entries["cfld"].text(1) == f"{scores.artifact['cfld']:.3f}"
    for entry in view.entries.values():
        view.list.setCurrentItem(entry)
        bench.settle()
        assert view.charts.count()

    ours, theirs = synthetic.artifact.to_pandas(), pm4py.read_xes(str(path))
    keys = ["case:concept:name", "concept:name", "org:resource"]
    for transition, time in (("start", "start_timestamp"), ("complete", "time:timestamp")):
        read = theirs[theirs["lifecycle:transition"] == transition]
        assert rows(read, [*keys, "time:timestamp"]) == rows(ours, [*keys, time])
    attributes = [name for name in ours.columns[5:] if not name.startswith("start:")]
    assert rows(read, keys + attributes) == rows(ours, keys + attributes)


def rows(frame, names):
    cells = frame[names].astype(object).where(pd.notna(frame[names]), None)
    return Counter(cells.itertuples(index=False, name=None))


def test_a_click_selects_cases_in_every_view_and_becomes_a_filter(bench):
    bench.add(log_of_traces("ab", "ab", "abc"))
    chart = bench.view("Overview").activities
    bench.click(chart, QPoint(20, int(chart._rows[2].center().y())))
    assert bench.window.selection_bar.count.text() == "1 case (33%)"
    assert chart.series[1].values.tolist() == [1, 1, 1]
    assert bench.view("Events").table.count.text() == "3 of 7 events"
    edges = bench.view("Transitions").canvas.scene.diagram.edges
    assert [edge.label for edge in edges if edge.faded] == ["67%"]
    bench.click(bench.window.selection_bar.keep)
    assert traces_of(bench.workspace.current.artifact) == [list("abc")]


def test_a_bar_of_a_score_selects_its_real_cases(bench):
    bench.add(log_of_traces(*["ab"] * 8, "ab", "abc"))
    bench.run("evaluate", method="transition-system", runs=2)
    view = bench.view("Scores")
    chart = view.charts.itemAt(1).widget()
    chart.picked.emit(next(n for n, text in enumerate(chart.labels) if text.startswith("3 steps")))
    bench.settle()
    assert bench.workspace.selection.cases.nonzero()[0].tolist() == [9]
    view.list.setCurrentItem(view.entries["k"])
    assert not view.charts.itemAt(0).widget().to_image().isNull()


def test_the_form_says_what_to_change(bench):
    bench.add(log_of_traces("ab"))
    form = bench.open_form("generate")
    form.fields["cases"].editor.setText("0")
    assert not form.run_button.isEnabled()
    assert "at least 1" in form.problem.text()


def test_every_action_has_a_form(bench):
    bench.add(log_of_traces("ab", "ac"))
    for action in all_actions().values():
        if action.in_window:
            bench.window.action_panel.show_form(action)
            bench.settle()
            form = bench.window.action_panel.form
            assert form.run_button.isEnabled() or form.problem.text()
    bench.failures[:] = [e for e in bench.failures if not isinstance(e, caseway.CasewayError)]


def test_a_broken_file_gets_a_message_that_names_it(bench, tmp_path):
    (tmp_path / "cut.xes").write_text("<log><trace><event>")
    assert bench.drop(tmp_path / "cut.xes") is None
    assert "cut.xes" in bench.window.messages.text.text()
    bench.failures.clear()


def test_theme_and_layout_outlast_the_window(qtbot, tmp_path):
    first = Bench(tmp_path)
    first.add(log_of_traces("ab"))
    first.window.commands["Dark"].trigger()
    first.window.workspace_panel.parent().moveSplitter(260, 1)
    assert first.window.grab().toImage().pixelColor(3, 400).name() == theme.DARK.window
    first.close()
    theme.apply(theme.LIGHT)

    second = Bench(tmp_path)
    second.add(log_of_traces("ab"))
    remembered = second.window.workspace_panel.width()
    second.window.commands["Reset layout"].trigger()
    assert theme.current() is theme.DARK
    assert remembered > second.window.workspace_panel.width()
    second.close()
