"""How the program meets the desktop: its name there, and the files that it is asked to open."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    asked_to_open = Signal(list)
    """macOS sends a double-clicked file as an event, where other systems pass an argument."""

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self.setApplicationName("Caseway")
        # Wayland finds the window's icon through the menu entry of this name.
        self.setDesktopFileName("caseway")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.asked_to_open.emit([Path(event.file())])
            return True
        return super().event(event)
