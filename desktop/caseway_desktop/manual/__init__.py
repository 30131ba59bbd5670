"""The manual, shown offline. Its pages are the Markdown files of docs/."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from caseway_desktop.manual.pages import CONTENTS

if TYPE_CHECKING:
    from caseway_desktop.manual.window import ManualWindow

TOUR = "tour.md"
KEYS = "window.md#keys"


def show_manual(beside: QWidget, address: str = CONTENTS) -> "ManualWindow":
    """Bring the manual to the front, at a page or at one of its sections."""
    # Start-up is spared the import of the Markdown parser.
    from caseway_desktop.manual.window import the_window

    manual = the_window()
    manual.setWindowIcon(beside.windowIcon())
    if manual.isMinimized():
        manual.showNormal()
    manual.show()
    manual.raise_()
    manual.activateWindow()
    manual.search.clear()
    manual.browser.go_to(address)
    manual.browser.setFocus()
    return manual
