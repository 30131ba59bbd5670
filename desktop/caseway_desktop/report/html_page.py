"""A report as one HTML file that loads nothing and runs nothing."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from html import escape
from importlib import resources
from pathlib import Path
from string import Template

from caseway_desktop import theme
from caseway_desktop.report.document import Block, Document, Grid, Pictures, Section, Text, Tiles
from caseway_desktop.widgets.picture import Picture

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_TAG = re.compile(r"<[^>]*>")


def write(document: Document, path: Path) -> None:
    sheet = Template((resources.files("caseway_resources") / "report.css").read_text("utf-8"))
    numbered, pictures = list(enumerate(document.sections, 1)), itertools.count(1)
    links = (f'<li><a href="#s{n}">{escape(section.title)}</a></li>' for n, section in numbered)
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _element("title", document.title),
        f"<style>{sheet.substitute(asdict(theme.LIGHT))}</style></head><body><main><header>",
        _element("h1", document.title) + _element("p", document.subtitle, "muted"),
        f"</header><nav><ol>{''.join(links)}</ol></nav>" if len(numbered) > 2 else "</header>",
        *(_section(number, section, pictures) for number, section in numbered),
        "</main></body></html>\n",
    ]
    path.write_text("\n".join(parts), "utf-8", "replace")


def _element(tag: str, text: str, role: str = "") -> str:
    return f"<{tag}{f' class={role}' if role else ''}>{escape(text)}</{tag}>"


def _section(number: int, section: Section, pictures: Iterator[int]) -> str:
    blocks = "\n".join(_block(block, pictures) for block in section.blocks)
    lines = "".join(_element("dt", name) + _element("dd", value) for name, value in section.recipe)
    heading = f"<h2><span>{number}</span>{escape(section.title)}</h2>"
    return f'<section id="s{number}">{heading}{blocks}{lines and f"<dl>{lines}</dl>"}</section>'


def _block(block: Block, pictures: Iterator[int]) -> str:
    match block:
        case Text(text, role):
            return _element("h3" if role == "heading" else "p", text, role)
        case Tiles(figures):
            tiles = "".join(f"<div>{_element('b', f)}{escape(name)}</div>" for f, name in figures)
            return f'<div class="tiles" style="--across: {block.per_row}">{tiles}</div>'
        case Pictures(shown):
            return f"<figure>{''.join(_drawing(each, next(pictures)) for each in shown)}</figure>"
        case Grid(headings, rows, is_number):
            head = _row("th", headings, is_number) if any(headings) else ""
            body = "".join(_row("td", row, is_number) for row in rows)
            return f'<div class="grid"><table>{head}{body}</table></div>'


def _row(tag: str, cells: Iterable[str], is_number: Iterable[bool]) -> str:
    pairs = zip(cells, is_number, strict=True)
    return f"<tr>{''.join(_element(tag, cell, 'number' * flag) for cell, flag in pairs)}</tr>"


def _drawing(picture: Picture, number: int) -> str:
    size = picture.printed_size()
    drawing = picture.to_svg(size).decode()
    body = drawing[drawing.index("<defs>") :]
    # Each drawing numbers its ids from the start, and here they share one page.
    body = _TAG.sub(lambda tag: re.sub(r'( id="|url\(#)', rf"\1p{number}-", tag[0]), body)
    width, height = size.width(), size.height()
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width}" role="img" '
        f'aria-label="{escape(picture.accessibleName())}">{body}'
    )
