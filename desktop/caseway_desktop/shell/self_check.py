"""A quick proof that the window, its child processes and Graphviz work on this computer."""

import sys
import time

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from caseway.actions import all_actions
from caseway_desktop.shell.window import MainWindow

_PATIENCE_SECONDS = 120


def settle(window: MainWindow) -> None:
    """Run the event loop until no job is left."""
    deadline, quiet_turns = time.monotonic() + _PATIENCE_SECONDS, 0
    while quiet_turns < 3:
        if time.monotonic() > deadline:
            raise TimeoutError("a job did not end")
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        quiet_turns = 0 if window.session.jobs.busy else quiet_turns + 1
        time.sleep(0.003)


def self_check(window: MainWindow) -> int:
    problems: list[object] = []
    sys.excepthook = lambda _kind, error, _trace: problems.append(repr(error))
    window.session.jobs.ended.connect(lambda job: problems.extend(filter(None, [job.error])))
    window.session.run(all_actions()["sample_log"])
    settle(window)
    titles = window.views.open_titles()
    for title in titles:
        window.views.raise_view(title)
        settle(window)
    window.projects.discard()
    window.close()
    print(f"Failed: {problems}" if problems or not titles else f"Showed {', '.join(titles)}.")
    return int(bool(problems or not titles))
