"""How soon the window is up, and how long its event loop ever stalls. Run it under a display."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import SHARED_DATA, show

FIRST_PAINT = """
import os, sys
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from caseway_desktop.app import open_window
application = QApplication([])
window = open_window(QSettings(sys.argv[1], QSettings.Format.IniFormat))
QTest.qWaitForWindowExposed(window)
window.repaint()
print("up", flush=True)
window.close()
"""


def start_up(folder):
    def once():
        started = time.perf_counter()
        command = [sys.executable, "-c", FIRST_PAINT, folder / "start.ini"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"up\n"
            return time.perf_counter() - started

    show("window up, from the start of Python", sorted(once() for _ in range(5))[2], "s", "1.5 s")


class StallMeter:
    """The longest gap between the ticks of a fast timer."""

    def __init__(self, bench):
        from PySide6.QtCore import Qt, QTimer

        self._bench = bench
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.reset()

    def reset(self):
        self._last, self.longest = time.perf_counter(), 0.0

    def _tick(self):
        now = time.perf_counter()
        self._last, self.longest = now, max(self.longest, now - self._last)

    def measure(self, name, step):
        self.reset()
        started = time.perf_counter()
        step()
        self._bench.settle()
        took = time.perf_counter() - started
        show(f"longest stall: {name} ({took:.2f} s)", 1000 * self.longest, "ms", "100 ms")


def stalls(folder):
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication
    from tests.desktop.bench import Bench

    from caseway_desktop.app import open_window

    application = QApplication([])
    bench = Bench(folder, open_window)
    bench.settle()
    meter = StallMeter(bench)
    meter.measure("open road-fines", lambda: bench.drop(SHARED_DATA / "logs/road-fines.xes.gz"))
    meter.measure("generate a million events", lambda: bench.run("generate", cases=270_000))
    synthetic = bench.workspace.current
    for title in bench.window.views.open_titles():
        meter.measure(f"show {title}", lambda title=title: bench.view(title))
    table = bench.view("Events").table
    bar = table.grid.verticalScrollBar()

    def scroll():
        for place in range(0, bar.maximum(), bar.maximum() // 50):
            bar.setValue(place)
            application.processEvents()

    meter.measure("scroll the table, 50 jumps", scroll)
    meter.measure(
        "sort the table", lambda: table.grid.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    )
    meter.measure("search the table", lambda: table.search.setText("appeal"))
    meter.measure("export", lambda: bench.session.export(synthetic.artifact, folder / "log.csv"))
    meter.measure("score", lambda: bench.run("compare"))
    bench.workspace.set_current(synthetic.id)
    meter.measure("select cases", lambda: bench.view("Overview").activities.picked.emit(1))
    meter.measure("filter them", lambda: bench.click(bench.window.selection_bar.keep))
    assert not bench.failures
    bench.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        stalls(Path(scratch))
