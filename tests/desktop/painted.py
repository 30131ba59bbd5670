"""Reads the text off a widget, whether a label holds it or a chart paints it."""

import html
import re

from PySide6.QtCore import QBuffer
from PySide6.QtSvg import QSvgGenerator


def painted_in(widget):
    drawing, svg = QBuffer(), QSvgGenerator()
    svg.setOutputDevice(drawing)
    svg.setSize(widget.size())
    widget.render(svg)
    texts = re.findall(r">([^<]+)</text>", bytes(drawing.data()).decode())
    return [html.unescape(text) for text in texts]
