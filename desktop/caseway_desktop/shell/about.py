"""Help → About: the version, the compute device and the licence."""

import importlib.metadata
import sys
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from caseway.compute import describe_device
from caseway_desktop.jobs.runner import Jobs
from caseway_desktop.widgets.controls import column, label, row

_LICENCE = (
    "Free software under the GNU Affero General Public License, version 3 or later. "
    "It comes with no warranty."
)


class AboutBox(QDialog):
    def __init__(self, parent: QWidget, jobs: Jobs) -> None:
        super().__init__(parent)
        self.setWindowTitle("About Caseway")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        icon = label()
        icon.setPixmap(parent.windowIcon().pixmap(64))
        icon.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.version = label(f"Caseway {importlib.metadata.version('caseway')}", "title")
        self.device = label("Looking…")
        self.device.setMinimumWidth(380)
        for fact in (self.version, self.device):
            fact.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        device = column(label("Compute device", "muted"), self.device, spacing=2)
        facts = column(self.version, device, label(_LICENCE, "muted", wrap=True), spacing=14)
        self.setLayout(column(row(icon, (facts, 1), spacing=18), self._buttons(), margin=20))
        # Asking torch takes seconds and holds the GIL.
        jobs.start(
            describe_device,
            isolated=True,
            owner=self,
            then=self.device.setText,
            on_error=lambda job: self.device.setText(job.explanation),
        )

    def _buttons(self) -> QDialogButtonBox:
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        if bundle := getattr(sys, "_MEIPASS", None):
            notices = QUrl.fromLocalFile(Path(bundle, "THIRD-PARTY-NOTICES.txt"))
            show = buttons.addButton("Third-party licences", QDialogButtonBox.ButtonRole.HelpRole)
            show.clicked.connect(lambda: QDesktopServices.openUrl(notices))
        return buttons
