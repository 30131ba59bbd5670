"""Light and dark. Pictures name colours by role and look them up as they paint."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from importlib import resources
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

Colour = str | int | tuple["Colour", float]
"""A role of Theme ('accent'), a series number, or (colour, strength): a tint of it, 0 to 1."""


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    selection: str
    good: str
    warning: str
    warning_soft: str
    error: str
    error_soft: str
    series: tuple[str, ...]
    """Okabe and Ito's colour-blind-safe palette, adjusted to the background."""


LIGHT = Theme(
    name="light",
    window="#f3f4f6",
    surface="#ffffff",
    raised="#e9ebef",
    border="#d5d9e0",
    text="#1c2430",
    muted="#5d6878",
    accent="#0b6cb0",
    accent_soft="#dcecf8",
    on_accent="#ffffff",
    selection="#d55e00",
    good="#00805e",
    warning="#8a5a00",
    warning_soft="#fdf2d6",
    error="#b3261e",
    error_soft="#fce6e4",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a800", "#6b7280"),
)
DARK = Theme(
    name="dark",
    window="#181b20",
    surface="#22262d",
    raised="#2e333c",
    border="#3b424d",
    text="#e6e9ee",
    muted="#9aa5b4",
    accent="#5cb0ec",
    accent_soft="#223c52",
    on_accent="#0d1620",
    selection="#ff8a3d",
    good="#3cc79e",
    warning="#f0c060",
    warning_soft="#40351a",
    error="#ff9189",
    error_soft="#4a2523",
    series=("#4ba3dd", "#f0b030", "#2dbd94", "#dc92bb", "#9ad4f5", "#f07c30", "#e6dc55", "#a3abb8"),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}

_current = LIGHT


def current() -> Theme:
    return _current


def colour(wanted: Colour, alpha: float = 1.0) -> QColor:
    return QColor(_mixed(_current.name, wanted, alpha))


@lru_cache(maxsize=4096)
def _mixed(_theme: str, wanted: Colour, alpha: float) -> QColor:
    if isinstance(wanted, tuple):
        full, ground, strength = colour(wanted[0]), colour("surface"), wanted[1]
        channels = ((c.red(), c.green(), c.blue()) for c in (full, ground))
        red, green, blue = (round(b + (a - b) * strength) for a, b in zip(*channels, strict=True))
        found = QColor(red, green, blue)
    elif isinstance(wanted, str):
        found = QColor(getattr(_current, wanted))
    else:
        found = QColor(_current.series[wanted % len(_current.series)])
    found.setAlphaF(alpha)
    return found


def ink_on(fill: QColor) -> QColor:
    """The text colour that reads best on a fill."""
    brightness = 0.299 * fill.redF() + 0.587 * fill.greenF() + 0.114 * fill.blueF()
    return QColor(LIGHT.text if brightness > 0.55 else "#ffffff")


def apply(theme: Theme) -> None:
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if theme is _current and application.styleSheet():
        return
    _current = theme
    application.setStyle("Fusion")
    application.setPalette(_palette(theme))
    folder = Path(str(resources.files("caseway_resources")))
    sheet = Template((folder / "window.qss").read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(theme), folder=folder.as_posix()))


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    for value, roles in (
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.muted))
    return palette
