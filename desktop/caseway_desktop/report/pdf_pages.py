"""A report as A4 pages. Text stays text, and pictures stay vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPageSize, QPainter, QPdfWriter, QTextLayout

from caseway_desktop import theme
from caseway_desktop.report.document import (
    WIDTH,
    Block,
    Document,
    Grid,
    Pictures,
    Section,
    Text,
    Tiles,
)
from caseway_desktop.widgets.picture import LEFT, RIGHT, Picture, draw_text

_MARGIN = 80
_HEIGHT = 1260
_TALLEST_PICTURE = 1020
_GAP = 12
_LABEL_WIDTH = 96
_STYLES = {
    "title": (34, True, "text"),
    "section": (23, True, "text"),
    "heading": (15, True, "text"),
    "figure": (22, True, "text"),
    "body": (16, False, "text"),
    "bullet": (16, False, "text"),
    "muted": (13, False, "muted"),
    "warning": (14, False, "warning"),
    "cell": (12, False, "text"),
    "column": (12, True, "muted"),
}


@dataclass(frozen=True)
class _Strip:
    """A slice of a page, as wide as the page, that is never cut."""

    height: float
    draw: Callable[[QPainter], object] = lambda _: None
    holds_next: bool = False
    repeat: "_Strip | None" = None
    """Goes above it if it starts a page: a table's headings."""


def write(document: Document, path: Path) -> None:
    # Qt would not say if the disk were full.
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.title)
    writer.setCreator("Caseway")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(round(QFontMetricsF(QFont()).fontDpi()))
    pages = _pages(document)
    with QPainter(writer) as painter:
        scale = writer.width() / (WIDTH + 2 * _MARGIN)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(scale, scale)
        painter.translate(_MARGIN, _MARGIN)
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            _draw_page(painter, page, document.title, f"{number} of {len(pages)}")
    path.write_bytes(buffer.data().data())


def _draw_page(painter: QPainter, page: Sequence[_Strip], title: str, number: str) -> None:
    top = 0.0
    for strip in page:
        painter.save()
        painter.translate(0, top)
        strip.draw(painter)
        painter.restore()
        top += strip.height
    _write(painter, QRectF(0, _HEIGHT + 24, WIDTH - 100, 20), title, "muted")
    _write(painter, QRectF(0, _HEIGHT + 24, WIDTH, 20), number, "muted", RIGHT)


def _pages(document: Document) -> list[list[_Strip]]:
    title = [*_lines(document.title, "title"), *_lines(document.subtitle, "muted"), _Strip(_GAP)]
    pages = [[*title, _Strip(3, partial(_fill, QRectF(0, 0, WIDTH, 3), "accent"))]]
    for number, section in enumerate(document.sections, 1):
        strips = list(_section(number, section))
        pages[-1].append(_Strip(34))
        if _height(strips) > _HEIGHT and _height(pages[-1]) > 0.7 * _HEIGHT:
            pages.append([])
        # A section that fits on one page is kept on one.
        for run in [strips] if _height(strips) <= _HEIGHT else _runs(strips):
            if _height(pages[-1]) + _height(run) > _HEIGHT:
                pages.append([run[0].repeat] if run[0].repeat else [])
            pages[-1] += run
    return pages


def _height(strips: Sequence[_Strip]) -> float:
    return sum(strip.height for strip in strips)


def _runs(strips: Sequence[_Strip]) -> Iterator[list[_Strip]]:
    run: list[_Strip] = []
    for strip in strips:
        if _height([*run, strip]) > _HEIGHT:
            yield run
            run = []
        run.append(strip)
        if not strip.holds_next or strip is strips[-1]:
            yield run
            run = []


def _section(number: int, section: Section) -> Iterator[_Strip]:
    heading = _lines(f"{number}  {section.title}", "section")
    yield from (replace(strip, holds_next=True) for strip in heading)
    for block in section.blocks:
        yield _Strip(_GAP / 2 if isinstance(block, Text) else _GAP, holds_next=True)
        yield from _block(block)
    if section.recipe:
        yield _Strip(20, partial(_fill, QRectF(0, _GAP, WIDTH, 1), "border"), holds_next=True)
    for label, value in section.recipe:
        lines = _lines(value, "muted", label, _LABEL_WIDTH)
        yield from (replace(strip, holds_next=True) for strip in lines)


def _block(block: Block) -> Iterator[_Strip]:
    match block:
        case Text(text, "bullet"):
            yield from _lines(text, "bullet", "•", 20)
        case Text(text, role):
            yield from _lines(text, role)
        case Tiles(figures):
            for start in range(0, len(figures), block.per_row):
                shown = figures[start : start + block.per_row]
                yield _Strip(74, partial(_tiles, shown, block.per_row))
        case Pictures(pictures):
            sizes = [picture.printed_size() for picture in pictures]
            width = sum(size.width() + _GAP for size in sizes) - _GAP
            height = max(size.height() for size in sizes)
            scale = min(1, WIDTH / max(width, 1), _TALLEST_PICTURE / max(height, 1))
            yield _Strip(height * scale, partial(_pictures, pictures, width, scale))
        case Grid():
            yield from _grid(block)


def _font(style: str) -> QFont:
    font = QFont()
    font.setPixelSize(_STYLES[style][0])
    font.setBold(_STYLES[style][1])
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _wrapped(text: str, style: str, width: float) -> list[str]:
    text = " ".join(text.splitlines())
    layout, units, lines = QTextLayout(text, _font(style)), text.encode("utf-16-le", "replace"), []
    option = layout.textOption()
    option.setWrapMode(option.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width - 2)
        start = 2 * line.textStart()
        lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
    layout.endLayout()
    return lines


def _lines(text: str, style: str, label: str = "", indent: int = 0) -> Iterator[_Strip]:
    height = 1.45 * _STYLES[style][0]

    def draw(line: str, first: str, painter: QPainter) -> None:
        _write(painter, QRectF(0, 0, indent, height), first, style)
        _write(painter, QRectF(indent, 0, WIDTH - indent + _GAP, height), line, style)

    for place, line in enumerate(_wrapped(text, style, WIDTH - indent)):
        yield _Strip(height, partial(draw, line, "" if place else label))


def _write(
    painter: QPainter, box: QRectF, text: str, style: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    painter.setFont(_font(style))
    draw_text(painter, box, text, _STYLES[style][2], align)


def _fill(box: QRectF, colour: str, painter: QPainter) -> None:
    painter.fillRect(box, theme.colour(colour))


def _tiles(figures: Sequence[tuple[str, str]], per_row: int, painter: QPainter) -> None:
    step = (WIDTH + 8) / per_row
    for place, (figure, name) in enumerate(figures):
        _fill(QRectF(place * step, 0, step - 8, 66), "window", painter)
        _write(painter, QRectF(place * step + 10, 8, step - 22, 30), figure, "figure")
        _write(painter, QRectF(place * step + 10, 38, step - 22, 20), name, "muted")


def _pictures(pictures: Sequence[Picture], width: float, scale: float, painter: QPainter) -> None:
    painter.translate((WIDTH - width * scale) / 2, 0)
    painter.scale(scale, scale)
    for picture in pictures:
        painter.save()
        picture.export_to(painter, picture.printed_size())
        painter.restore()
        painter.translate(picture.printed_size().width() + _GAP, 0)


def _grid(grid: Grid) -> Iterator[_Strip]:
    widths = _column_widths(grid)

    def strip(cells: Sequence[str], style: str) -> _Strip:
        texts = [_wrapped(c, style, w - 10)[:8] for c, w in zip(cells, widths, strict=True)]
        height = 16 * max(map(len, texts)) + 9

        def draw(painter: QPainter) -> None:
            for place, lines in enumerate(texts):
                for down, line in enumerate(lines):
                    box = QRectF(sum(widths[:place]) + 5, 4 + 16 * down, widths[place] - 10, 16)
                    _write(painter, box, line, style, RIGHT if grid.is_number[place] else LEFT)
            _fill(QRectF(0, height - 0.6, WIDTH, 0.6), "border", painter)

        return _Strip(height, draw)

    headings = strip(grid.headings, "column") if any(grid.headings) else None
    if headings:
        yield replace(headings, holds_next=True)
    yield from (replace(strip(row, "cell"), repeat=headings) for row in grid.rows)


def _column_widths(grid: Grid) -> list[float]:
    """Narrow columns get what they need, and wide ones share the rest and wrap."""
    plain, bold = (QFontMetricsF(_font(style)).horizontalAdvance for style in ("cell", "column"))
    wanted = [
        max([*map(bold, heading.split()), *map(plain, cells)]) + 14
        for heading, *cells in zip(grid.headings, *grid.rows, strict=True)
    ]
    widths, left = list(wanted), float(WIDTH)
    for done, place in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[place] = min(wanted[place], left / (len(wanted) - done))
        left -= widths[place]
    return [width + left / len(widths) for width in widths]
