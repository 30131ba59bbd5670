"""Asking where to save."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from caseway_desktop.widgets.controls import tooltip


def name_filter(name: str, suffixes: Sequence[str]) -> str:
    return f"{name} ({' '.join('*' + suffix for suffix in suffixes)})"


def ask_save_path(
    parent: QWidget, name: str, kinds: Mapping[str, Sequence[str]], title: str = "Export"
) -> Path | None:
    """`kinds` maps each format's name to its suffixes. A name typed without one gets the first."""
    filters = {name_filter(kind, suffixes): suffixes for kind, suffixes in kinds.items()}
    suggestion = "".join("-" if letter in '\\/:*?"<>|' else letter for letter in name)
    typed, chosen = QFileDialog.getSaveFileName(parent, title, suggestion, ";;".join(filters))
    if not typed:
        return None
    if typed.lower().endswith(tuple(suffix for each in kinds.values() for suffix in each)):
        return Path(typed)
    path = Path(typed + filters.get(chosen, next(iter(filters.values())))[0])
    # The dialog asked about the name as typed, not about this one.
    if path.exists():
        answer = QMessageBox.question(parent, title, tooltip(f"{path.name} exists. Replace it?"))
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path
