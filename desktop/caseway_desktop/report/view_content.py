"""Takes from any view what belongs on paper, and turns its controls into words."""

import itertools
import re
from collections.abc import Iterator

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QCheckBox,
    QComboBox,
    QLabel,
    QLayout,
    QLineEdit,
    QSlider,
    QWidget,
)

from caseway.wording import counted
from caseway_desktop.report.document import Block, Grid, Pictures, Text, Tiles
from caseway_desktop.view import View
from caseway_desktop.widgets.controls import SCREEN_ONLY, Tile
from caseway_desktop.widgets.picture import Picture
from caseway_desktop.widgets.table import Table

_MOST_ROWS = 25
_MOST_COLUMNS = 10
_CONTROLS = (QComboBox, QSlider, QCheckBox)
_WHOLE = (Tile, Picture, QAbstractItemView, QLabel, QAbstractButton, QLineEdit, *_CONTROLS)
_INSTRUCTION = re.compile(r"(?:^|(?<=\.) )(?:Click|Drag|Scroll|Shift-drag|Double-click) [^.]*\.?")
_ROOT = QModelIndex()
_ROLES = {"heading": "heading", "section": "heading", "warning": "warning", "error": "warning"}


def of(view: View) -> tuple[list[Block], list[str]]:
    """Its content in reading order, and the state of its controls."""
    parts = list(_parts(view))
    choices: list[str] = []
    spoken: set[QLabel] = set()
    for place, part in enumerate(parts):
        if isinstance(part, _CONTROLS):
            words, labels = _choice(parts, place)
            choices += filter(None, [words])
            spoken |= labels
    shown = [
        part
        for part in parts
        if isinstance(part, Tile | Picture | Table | QAbstractItemView)
        or (isinstance(part, QLabel) and part not in spoken and part.text() != view.item.name)
    ]
    blocks: list[Block] = []
    for _, run in itertools.groupby(shown, _group):
        blocks += _blocks(list(run))
    return blocks or [Text("There is nothing to list.", "muted")], choices


def _parts(holder: QWidget | QLayout) -> Iterator[QWidget]:
    if isinstance(holder, QLayout):
        for entry in filter(None, map(holder.itemAt, range(holder.count()))):
            if inner := entry.widget() or entry.layout():
                yield from _parts(inner)
    elif not holder.isVisible() or holder.property(SCREEN_ONLY):
        return
    elif isinstance(holder, Table):
        # Its toolbar may say which rows it lists.
        yield from (part for part in _parts(holder.toolbar) if isinstance(part, _CONTROLS))
        yield holder
    elif isinstance(holder, _WHOLE):
        yield holder
    elif layout := holder.layout():
        yield from _parts(layout)
    else:
        inside = [child for child in holder.children() if isinstance(child, QWidget)]
        for child in sorted(inside, key=lambda child: (child.y(), child.x())):
            yield from _parts(child)


def _box(widget: QWidget) -> QRect:
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def _choice(parts: list[QWidget], place: int) -> tuple[str, set[QLabel]]:
    """A control in words, and the labels beside it that those words use."""
    control = parts[place]
    if isinstance(control, QCheckBox):
        return control.text().replace("&&", "&") if control.isChecked() else "", set()

    def beside(offset: int) -> QLabel | None:
        other = parts[place + offset] if 0 <= place + offset < len(parts) else None
        if not isinstance(other, QLabel) or len(other.text()) > 24:
            return None
        return other if abs(_box(other).center().y() - _box(control).center().y()) < 8 else None

    name, figure = beside(-1), None if isinstance(control, QComboBox) else beside(1)
    if isinstance(control, QComboBox):
        value = control.currentText()
    else:
        value = figure.text() if figure else str(control.property("value"))
    title = name.text() if name else control.accessibleName()
    return f"{title}: {value}" if title else value, set(filter(None, [name, figure]))


def _group(part: QWidget) -> object:
    """Tiles go together, and so do pictures that are side by side and fit as they are."""
    if isinstance(part, Picture) and part.printed_size().width() == part.width():
        return _box(part).top()
    return Tile if isinstance(part, Tile) else part


def _blocks(run: list[QWidget]) -> Iterator[Block]:
    first = run[0]
    if isinstance(first, Tile):
        tiles = (tile for tile in run if isinstance(tile, Tile))
        yield Tiles(tuple((tile.figure.text(), tile.name.text()) for tile in tiles))
    elif isinstance(first, Picture):
        yield Pictures(tuple(picture for picture in run if isinstance(picture, Picture)))
    elif isinstance(first, QLabel):
        if text := _INSTRUCTION.sub("", first.text()).strip():
            yield Text(text, _ROLES.get(first.property("role"), "muted"))
    elif isinstance(first, Table | QAbstractItemView):
        yield from _listed(first.grid if isinstance(first, Table) else first)


def _listed(listing: QAbstractItemView) -> Iterator[Block]:
    model = listing.model()
    # A list's model keeps its one column to itself.
    width = 1 if listing.inherits("QListView") else model.columnCount()
    firsts = list(
        itertools.islice(_rows(model, _ROOT, 0, listing.inherits("QTreeView")), 3 * _MOST_ROWS)
    )
    total = max(model.rowCount(), len(firsts))
    firsts = firsts[:_MOST_ROWS] if len(firsts) <= model.rowCount() else firsts
    if not firsts:
        return
    columns = range(min(width, _MOST_COLUMNS))
    across = Qt.Orientation.Horizontal
    rows = tuple(
        tuple(
            "\u2003" * depth * (c == 0) + str(index.siblingAtColumn(c).data() or "")
            for c in columns
        )
        for index, depth in firsts
    )
    numbers = (all(re.match(r"[-+−<>–]?\d|$", row[c]) for row in rows) and c > 0 for c in columns)
    headings = (str(model.headerData(c, across) or "") if width > 1 else "" for c in columns)
    yield Grid(tuple(headings), rows, tuple(numbers))
    cuts = [
        f"{shown:,} of {counted(whole, noun)}"
        for shown, whole, noun in ((len(rows), total, "row"), (len(columns), width, "column"))
        if shown < whole
    ]
    if cuts:
        yield Text(f"The first {' and '.join(cuts)}.", "muted")


def _rows(
    model: QAbstractItemModel, parent: QModelIndex, depth: int, is_tree: bool
) -> Iterator[tuple[QModelIndex, int]]:
    for row in range(model.rowCount(parent)):
        index = model.index(row, 0, parent)
        yield index, depth
        if is_tree:
            yield from _rows(model, index, depth + 1, is_tree)
