"""A report's content, apart from the format that it is written in."""

from dataclasses import dataclass

from caseway_desktop.widgets.picture import Picture

WIDTH = 860
"""The width of the page's content, in the pixels in which the views are laid out."""


@dataclass(frozen=True)
class Text:
    text: str
    role: str = "body"
    """'body', 'bullet', 'heading', 'muted' or 'warning'."""


@dataclass(frozen=True)
class Tiles:
    figures: tuple[tuple[str, str], ...]
    """Each figure with its name."""

    @property
    def per_row(self) -> int:
        count = len(self.figures)
        return max(count, 3) if count <= 5 else 5 if count % 5 == 0 or count == 9 else 4


@dataclass(frozen=True)
class Pictures:
    """Side by side."""

    pictures: tuple[Picture, ...]


@dataclass(frozen=True)
class Grid:
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    is_number: tuple[bool, ...]


Block = Text | Tiles | Pictures | Grid


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    recipe: tuple[tuple[str, str], ...] = ()
    """The data, filters and parameters behind it, as labels and values."""


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: tuple[Section, ...]


def paragraphs(text: str) -> list[Text]:
    """A line that starts with a dash is a bullet."""
    lines = filter(None, map(str.strip, text.splitlines()))
    return [Text(line[2:], "bullet") if line.startswith("- ") else Text(line) for line in lines]
