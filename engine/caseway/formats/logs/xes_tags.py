"""XES markup as arrays of tags.

A block is cut at each '<' and equal pieces are found by hashing. A distinct piece is its *value*
and its *shape*, which is everything else; a log has a few dozen shapes, and only those are parsed
one by one.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway.formats.tables import buffers
from caseway.formats.xml_markup import ATTRIBUTE, TAG, Markup
from caseway.model import columns

_SLOT = "\x01"  # No XML holds this character.


@dataclass(frozen=True)
class Shape:
    name: str
    step: int
    """1 if it opens an element, -1 if it closes one, 0 if it does both."""
    attributes: dict[str, str]
    """As written, with their quotes."""
    stands_alone: bool = False
    """It is an empty element that needs no namespace prefix to be declared around it."""


@dataclass(frozen=True)
class Tags:
    """The tags of one block. Each is a `piece`: a code into the distinct ones."""

    position: np.ndarray
    piece: np.ndarray
    shapes: list[Shape]
    shape_of_piece: np.ndarray
    value_of_piece: pa.Array


class Document(Markup):
    """An XES file, in whose tags only the attribute `value` varies much."""

    finds_repeats = True

    def check(self, block: bytes, tags: Tags, is_inside: np.ndarray) -> None:
        """Have a block's first tags checked, saying of each whether it lies inside the root."""
        piece = tags.piece[: len(is_inside)]
        stands_alone = np.array([shape.stands_alone for shape in tags.shapes])[tags.shape_of_piece]
        # Pieces are numbered in order of appearance.
        is_new = np.diff(np.maximum.accumulate(piece), prepend=np.int32(-1)) > 0
        needed = is_new | ~(is_inside & stands_alone.take(piece))
        self._syntax.take(block, tags.position[: len(piece) + 1], needed)

    def tags(self, block: bytes) -> Tags:
        """The tags that are known to be whole, which are all but the last."""
        content = np.frombuffer(block, np.uint8)
        position = np.flatnonzero(content == ord("<")).astype(np.int32)
        if len(position) < 2:
            nothing = np.empty(0, np.int32)
            return Tags(position, nothing, [], nothing, pa.array([], pa.string()))
        piece, pieces = columns.encode(buffers.cut(content, position))
        outlines, values = _split(pieces)
        shape_of_piece, distinct = columns.encode(outlines)
        shapes = list(map(_shape, distinct.to_pylist()))
        irregular = np.flatnonzero(np.array([shape is None for shape in shapes])[shape_of_piece])
        if len(irregular):
            shape_of_piece = shape_of_piece.copy()
            values = self._read_singly(pieces, irregular, shapes, shape_of_piece, values)
        known = [shape or Shape("", 0, {}) for shape in shapes]
        return Tags(position, piece, known, shape_of_piece, values)

    def text_of(self, shape: Shape, attribute: str) -> str:
        written = shape.attributes.get(attribute, "")[1:-1]
        if not re.search("[&\t\r\n]", written):
            return written
        return self.decoded(pa.array([written]))[0].as_py()

    def _read_singly(
        self,
        pieces: pa.Array,
        irregular: np.ndarray,
        shapes: list[Shape | None],
        shape_of_piece: np.ndarray,
        values: pa.Array,
    ) -> pa.Array:
        """Give the right shape and value to the pieces that `_split` cut in the wrong place."""
        numbers: dict[str, int] = {}
        found = []
        for piece, text in zip(irregular, pieces.take(irregular).to_pylist(), strict=True):
            outline, value = _split_exactly(text)
            if outline not in numbers:
                numbers[outline] = len(shapes)
                shapes.append(_shape(outline))
            shape_of_piece[piece] = numbers[outline]
            found.append(value)
        mask = np.zeros(len(pieces), bool)
        mask[irregular] = True
        return pc.replace_with_mask(values, pa.array(mask), pa.array(found, pa.string()))


def _split(pieces: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each piece with a slot in place of its last quoted text, and that text."""
    content, offsets = buffers.bytes_of(pieces)
    sample = content[-4096:].tobytes()
    quote = "'" if sample.count(b"='") > sample.count(b'="') else '"'
    quotes = np.concatenate([[-1, -1], np.flatnonzero(content == ord(quote))])
    after = np.searchsorted(quotes, offsets[1:])
    has_value = quotes[after - 2] >= offsets[:-1]
    cuts = np.append(np.repeat(offsets[:-1], 3), offsets[-1])
    cuts[1::3] = np.where(has_value, quotes[after - 2] + 1, offsets[1:])
    cuts[2::3] = np.where(has_value, quotes[after - 1], offsets[1:])
    parts = buffers.cut(content, cuts)
    before, values, behind = (parts.take(np.arange(n, len(parts), 3)) for n in range(3))
    return pc.binary_join_element_wise(before, behind, _SLOT), values


def _split_exactly(piece: str) -> tuple[str, str]:
    tag = TAG.match(piece)
    assert tag
    for attribute in ATTRIBUTE.finditer(piece, *tag.span("attributes")):
        if attribute[1] == "value":
            start, end = attribute.span(2)
            return piece[: start + 1] + _SLOT + piece[end - 1 : tag.end()], piece[
                start + 1 : end - 1
            ]
    return tag[0], ""


@lru_cache(maxsize=2**12)
def _shape(outline: str) -> Shape | None:
    """None if the slot is not exactly the value, and cuts something else out of the tag."""
    tag = TAG.match(outline)
    assert tag
    attributes = dict(ATTRIBUTE.findall(tag["attributes"]))
    if "value" in attributes:
        if attributes["value"][1:-1] != _SLOT:
            return None
    elif _SLOT in outline.removesuffix(_SLOT):
        return None
    step = -1 if tag["closing"] else 0 if tag["empty"] else 1
    has_prefix = ":" in outline[: tag.end("name")] + "".join(attributes)
    return Shape(tag["name"], step, attributes, step == 0 and not has_prefix)
