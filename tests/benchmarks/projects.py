"""Saving and reopening a project of a million events, and writing its report."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.exploring import EVENTS, played_out, with_attributes
from tests.benchmarks.timing import SHARED_DATA, seconds, show, warm_seconds
from tests.benchmarks.window import StallMeter
from tests.workspace.projects import filtered

import caseway
from caseway.actions.steps import Step
from caseway.workspace.project import Project, as_project


def command(*arguments):
    call = [sys.executable, "-m", "caseway", *arguments]
    return seconds(lambda: subprocess.run(call, check=True, capture_output=True))


def in_python(log, path):
    workspace = as_project(log, {}).restore()
    project = Project.of(workspace)
    show(f"save {log.n_events:,} events", warm_seconds(lambda: caseway.write(project, path)))
    show("size of the file", path.stat().st_size / 1e6, "MB")
    show("reopen, Python", warm_seconds(lambda: caseway.read(path)), "s", "1 s")
    show("reopen, `caseway info` with its start-up", command("info", path))
    filtered(workspace, workspace.items[1], Step("filter_variants", {"coverage": 80}))
    caseway.write(Project.of(workspace), both := path.with_stem("filtered"))
    show(
        "reopen with a filtered copy, Python", warm_seconds(lambda: caseway.read(both)), "s", "1 s"
    )


def in_the_window(path):
    from PySide6.QtWidgets import QApplication
    from tests.desktop.bench import Bench

    from caseway_desktop.app import open_window

    application, bench = QApplication([]), Bench(path.parent, open_window)
    bench.settle()
    show(
        "reopen in the window, until the overview is drawn",
        seconds(lambda: bench.drop(path)),
        "s",
        "1 s",
    )
    meter, projects = StallMeter(bench), bench.window.projects
    meter.measure("reopen", lambda: projects.open(path))
    bench.workspace.write(notes="changed")
    meter.measure("autosave", projects.autosave.write)
    meter.measure("save", projects.save)
    bench.close()
    application.quit()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "million.caseway")
        in_python(with_attributes(played_out(30, EVENTS)), path)
        in_the_window(path)
        for source in filter(Path.exists, (SHARED_DATA / "logs" / "purchasing.xes.gz", path)):
            for suffix in (".html", ".pdf"):
                took = command("report", source, "-o", path.with_suffix(suffix))
                show(f"`caseway report {source.name}` as {suffix}", took)
        show("`caseway share`, a million events", command("share", path, "-o", path.with_stem("s")))


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    main()
