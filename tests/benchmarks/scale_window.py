"""The jobs of `scale` in one window, each timed until its view is drawn. Run it under a display."""

import contextlib
import json
import multiprocessing
import re
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from tests.benchmarks.scale import NO_REPEAT_SECONDS, PATIENCE_SECONDS
from tests.benchmarks.scale_jobs import jobs_in
from tests.benchmarks.window import StallMeter
from tests.desktop.bench import Bench

from caseway.actions import all_actions
from caseway.actions.steps import Step, is_step
from caseway_desktop.app import open_window


class MemoryMeter(threading.Thread):
    """The most that the window and its children hold, with shared libraries counted for each."""

    def __init__(self):
        super().__init__(daemon=True)
        self.peak = 0.0
        self.start()

    def run(self):
        while True:
            pages = 0
            for process in ("self", *(each.pid for each in multiprocessing.active_children())):
                with contextlib.suppress(OSError):
                    pages += int(Path(f"/proc/{process}/statm").read_text().split()[1])
            self.peak = max(self.peak, pages / 256)
            time.sleep(0.02)


class Trial:
    def __init__(self, family, size, folder, scratch):
        self.where, self.folder = {"family": family, "size": size, "route": "window"}, folder
        self.bench = Bench(scratch, open_window)
        self.session, self.workspace = self.bench.session, self.bench.workspace
        self.bench.settle()
        # As long as a user takes to find a file.
        QTest.qWait(6000)
        self.stalls, self.memory = StallMeter(self.bench), MemoryMeter()
        self.opened, self.long_steps, self.last_job = {}, {}, None
        self.session.jobs.started.connect(partial(setattr, self, "last_job"))

    def wait(self, seconds=PATIENCE_SECONDS):
        """False if work is still going on after so long."""
        deadline, quiet_turns = time.perf_counter() + seconds, 0
        while quiet_turns < 3 and time.perf_counter() < deadline:
            QTest.qWait(1)
            time.sleep(0.002)
            quiet_turns = 0 if self.session.jobs.busy else quiet_turns + 1
        return quiet_turns == 3

    def timed(self, step):
        started = time.perf_counter()
        step()
        if not self.wait():
            self.bench.failures.append("out of patience")
            self.session.jobs.cancel_all()
            self.wait()
        return time.perf_counter() - started

    def cancelled(self, step, after):
        """Seconds from cancelling the step's job, once it has run for a while, until it stops."""
        job = step()
        self.wait(after)
        if not job.isRunning():
            return None
        started = time.perf_counter()
        job.cancel()
        while job.isRunning():
            QTest.qWait(1)
        return time.perf_counter() - started

    def measure(self, name, step, undo=None):
        """With `undo`, the step is also repeated."""
        self.stalls.reset()
        self.memory.peak = 0.0
        facts = {"first": self.timed(step)}
        facts |= {"stall": self.stalls.longest, "megabytes": self.memory.peak}
        if self.bench.failures:
            facts["stopped"] = str(self.bench.failures[0])
        elif undo:
            self.timed(undo)
            if facts["first"] < NO_REPEAT_SECONDS:
                facts["again"] = self.timed(step)
                self.timed(undo)
            # The job alone, since the view that follows it has no button to cancel.
            if self.last_job.seconds > 0.3:
                self.long_steps[name] = step, min(self.last_job.seconds / 3, 2)
        self.bench.failures.clear()
        self.record(name, facts)

    def record(self, name, facts):
        print(json.dumps({**self.where, "job": name, **facts}), flush=True)

    def cancel_each(self):
        """Last of all, since a cancelled child takes what it had imported with it."""
        for name, (step, after) in self.long_steps.items():
            if (seconds := self.cancelled(step, after)) is not None:
                self.record(name, {"cancel": seconds})
            self.timed(self.tidy)

    def item(self, name):
        if name not in self.opened:
            self.timed(partial(self.session.read, self.folder / name))
            self.opened[name] = self.workspace.current
        return self.opened[name]

    def tidy(self):
        kept = {item.id for item in self.opened.values()}
        for each in [*self.workspace.items]:
            if each not in kept and each in self.workspace.items:
                self.workspace.remove(each)
        # What is kept for undo would count against the next job.
        self.workspace._removed.clear()

    def first_look(self, job):
        """Open a file, filter it and draw its map, in an empty window."""
        self.opened.clear()
        self.bench.window.projects.discard()
        self.bench.window.projects.new()
        self.measure(job.name, partial(self.session.read, self.folder / job.files[0]))
        item = self.opened[job.files[0]] = self.workspace.current
        if item.is_a(["EventLog"]):

            def filter_and_draw():
                self.session.filtering.add(item, Step("filter_duration", {"at_least": "1 day"}))
                self.bench.window.views.raise_view("Map")

            self.measure(f"filter and map, after {job.variant}", filter_and_draw)
            self.tidy()

    def show_views(self):
        self.workspace.set_current(next(iter(self.opened.values())).id)
        self.wait()
        views = self.bench.window.views
        for title in views.open_titles():
            # The one in front is drawn already, and was timed with the opening.
            if not views.view(title):
                self.measure(f"view {title}", partial(views.raise_view, title))
        views.raise_view(views.open_titles()[0])
        self.wait()

    def act(self, job):
        action = all_actions()[job.action]
        if job.action == "convert":
            artifact = self.item(job.files[0]).artifact
            self.measure(job.name, partial(self.session.export, artifact, self.folder / job.output))
        elif action.in_window or is_step(action):
            inputs = [*map(self.item, job.files)]
            self.measure(job.name, partial(self.session.run, action, inputs, job.values), self.tidy)


def main(family, size, folder, only):
    jobs = [job for name, job in jobs_in(family, folder).items() if re.search(only, name)]
    application = QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(family, size, folder, Path(scratch))
        for job in (job for job in jobs if job.action == "info"):
            trial.first_look(job)
        if trial.opened:
            trial.show_views()
        for job in jobs:
            trial.act(job)
        trial.cancel_each()
        trial.bench.close()
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
