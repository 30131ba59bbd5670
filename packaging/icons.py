"""The icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from product import ICON
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer


def draw(path: Path) -> str:
    """Write an .ico, an .icns or a .png."""
    image = QImage(1024, 1024, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    Image.frombytes("RGBA", image.size().toTuple(), bytes(image.constBits())).save(path)
    return str(path)
