"""From dropped or chosen files to workspace items."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from caseway_desktop.session import Session


def open_paths(parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
    for path in paths:
        session.read(path)
