"""Gives back the memory of large logs that the window no longer shows."""

import gc

import pyarrow as pa
from PySide6.QtCore import QObject, QTimer

from caseway.workspace.workspace import Workspace

_LARGE_EVENTS = 200_000
_PAUSE_MS = 400


class Sweeper(QObject):
    """Closed views hold their logs in reference cycles.

    Python looks for those by the count of new objects, and a log of a gigabyte is only a few.
    """

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._was_large = workspace, False
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.timer.timeout.connect(self._sweep)
        workspace.current_changed.connect(self._follow_current)

    def _follow_current(self) -> None:
        if self._was_large and not self.timer.isActive():
            self.timer.start()
        sizes = (getattr(item.artifact, "n_events", 0) for item in self._workspace.items.values())
        self._was_large = max(sizes, default=0) >= _LARGE_EVENTS

    def _sweep(self) -> None:
        gc.collect()
        pa.default_memory_pool().release_unused()
