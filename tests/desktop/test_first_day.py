import pandas as pd
from PySide6.QtTest import QTest
from tests.desktop.maps import click_path, labels_of
from tests.small_logs import traces_of

import caseway
from caseway.model.times import DAY


def test_filter_open_a_path_discover_align_and_export_the_deviating_cases(bench, shared, save_as):
    whole = bench.drop(shared / "logs" / "sepsis.xes.gz").artifact
    bench.view("Map")
    panel, workspace = bench.window.filter_panel, bench.workspace

    next(e for e in panel.add_button.menu().actions() if e.text() == "Duration").trigger()
    typed = panel.editor.fields["at_least"].editor
    QTest.keyClicks(typed, "2 days\r")
    bench.settle()
    long = workspace.current.artifact
    assert 0 < long.n_cases == (whole.case_duration >= 2 * DAY).sum() < whole.n_cases
    assert panel.share.text() == f"{long.n_cases / whole.n_cases:.0%} of cases"

    view, path = bench.view("Map"), ("IV Liquid", "IV Antibiotics")
    on_path = [", ".join(path) in ", ".join(trace) for trace in traces_of(long)]
    assert labels_of(view)[path] == str(sum(on_path))
    click_path(bench, view, *path)
    assert workspace.selection.cases.tolist() == on_path
    assert (
        bench.view("Events")
        .table.count.text()
        .startswith(f"{long.keep_cases(workspace.selection.cases).n_events:,} of")
    )
    bench.click(bench.window.selection_bar.keep)
    log = workspace.current.artifact
    assert (log.n_cases, panel.list.count()) == (sum(on_path), 2)

    net = bench.run("discover").artifact
    aligned = bench.run("align").artifact
    deviating = set(log.case_ids.filter(aligned.case_deviations > 0).to_pylist())
    assert 0 < len(deviating) < log.n_cases

    listing = save_as(bench.folder / "deviations.csv")
    bench.view("Deviations by case").table.export()
    bench.settle()
    assert set(pd.read_csv(listing, keep_default_na=False)["Case"]) == deviating

    table = bench.view("Deviations by case").table
    table.grid.selectAll()
    bench.settle()
    bench.click(bench.window.selection_bar.keep)
    exported = save_as(bench.folder / "deviating.xes")
    bench.window.export_current()
    bench.settle()
    again = caseway.read(exported)
    assert set(again.case_ids.to_pylist()) == deviating
    assert caseway.align(again, net, precision=False)["fitting_cases"] == 0
