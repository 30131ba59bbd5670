"""An XML stream as bytes to scan, while libxml2 checks the same bytes on another core.

In well-formed XML, outside comments and the like, every '<' starts a tag. Nothing here judges
well-formedness: no result stands unless libxml2 accepts the file.
"""

import codecs
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway.errors import CasewayError
from caseway.formats import streams, xml
from caseway.formats.streams import Source
from caseway.formats.tables import buffers
from caseway.formats.xml_syntax import SyntaxCheck
from caseway.model import columns

BLOCK = 2**22
MAX_ELEMENT_BYTES = 2**26

TAG = re.compile(
    r"<(?P<closing>/?)(?:[^\s/>:]+:)?(?P<name>[^\s/>]*)"
    r"""(?P<attributes>(?:\s+[^\s=/>]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(?P<empty>/?)""",
    re.A,
)
ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""", re.A)
_ASIDE = rb"<!--.*?-->|<\?.*?\?>"
_ASIDES = re.compile(_ASIDE + rb"|<!\[CDATA\[.*?]]>|(?P<unfinished><[!?].*)", re.S)
_LITERAL = rb""""[^"]*"|'[^']*'"""
_PROLOG = re.compile(
    rb"(?:[^<]|%s)*+(?P<doctype><!DOCTYPE(?:%s|\[(?:%s|%s|[^\]])*+]|[^>])*+>)?"
    % (_ASIDE, _LITERAL, _ASIDE, _LITERAL),
    re.S,
)


class Markup:
    """A file's markup as UTF-8, without its comments, instructions and CDATA sections."""

    finds_repeats = False
    """Whether the reader itself hands each block to the check, saying what need not be shown."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._doctype = b""
        self._syntax = SyntaxCheck()
        self._stream = self._read()

    @contextmanager
    def checked(self) -> Iterator[None]:
        """On leaving, the whole file has been found well-formed, or its fault is raised."""
        try:
            with xml.relocated_errors(self.source):
                try:
                    yield
                except Exception as error:
                    # Bad syntax explains any other failure, so it is looked for and comes first.
                    self._syntax.take_whole()
                    if not isinstance(error, CasewayError):
                        for _ in self._stream:
                            self._syntax.take_whole()
                    self._syntax.wait()
                    raise
                self._syntax.wait()
        finally:
            self._stream.close()
            self._syntax.close()

    def blocks(self) -> Iterator[tuple[bytes, float]]:
        """Markup in blocks that may end anywhere, each with the share of the file read."""
        unfinished = b""
        for number, (block, share) in enumerate(_as_utf8(self.source.name, self._stream)):
            block = unfinished + block if unfinished else block
            if not number:
                block = self._without_prolog(block)
            block, unfinished = _without_asides(block, self.aside)
            self.check_length(len(unfinished))
            yield block, share

    def check_length(self, length: int) -> None:
        if length > MAX_ELEMENT_BYTES:
            raise CasewayError(
                f"{self.source.name} has an event or a header larger than the limit of "
                f"{MAX_ELEMENT_BYTES // 2**20} MB."
            )

    def aside(self, written: bytes) -> bytes:
        """What takes the place of a comment or the like. Blanks keep each position as it was."""
        return b" " * len(written)

    def decoded(self, values: pa.Array) -> pa.Array:
        """Attribute values with their references resolved, by the XML parser."""
        special = buffers.holding(values, b"&\t\r\n")
        if not special.any():
            return values
        codes, written = columns.encode(values.filter(special))
        written = pc.replace_substring(written, '"', "&quot;")
        elements = buffers.bytes_of(pc.binary_join_element_wise('<a v="', written, '"/>', ""))[0]
        root = xml.parse_bytes(b"%s<r>%s</r>" % (self._doctype, elements.tobytes()))
        meant = pa.array([element.get("v") for element in root], pa.string())
        return pc.replace_with_mask(values, pa.array(special), meant.take(codes))

    def lines_at(self, positions: np.ndarray) -> np.ndarray:
        """The line of each position in the markup. This reads the file again."""
        lines, done = np.ones(len(positions), np.int64), 0
        for block, _ in _as_utf8(self.source.name, streams.blocks(self.source, BLOCK)):
            if done > positions.max():
                break
            ends = np.frombuffer(block, np.uint8) == ord("\n" if b"\n" in block else "\r")
            lines += np.searchsorted(np.flatnonzero(ends) + done, positions)
            done += len(block)
        return lines

    def _read(self) -> Generator[tuple[bytes, float], None, None]:
        is_left = self.finds_repeats
        for number, (block, share) in enumerate(streams.blocks(self.source, BLOCK)):
            if not number and _encoding(self.source.name, block) != "utf-8":
                is_left = False
            self._syntax.unchecked += block
            if not is_left:
                self._syntax.take_whole()
            yield block, share
        self._syntax.finish()

    def _without_prolog(self, block: bytes) -> bytes:
        prolog = _PROLOG.match(block)
        assert prolog
        self._doctype = prolog["doctype"] or b""
        if re.search(rb"""<!ENTITY[^"']*("[^"]*|'[^']*)(<|&#0*60;|&#x0*3[cC];)""", self._doctype):
            raise CasewayError(
                f"{self.source.name} declares an entity that stands for whole elements. "
                "Only entities that stand for text are read."
            )
        return b" " * prolog.end() + block[prolog.end() :]


def _as_utf8(name: str, blocks: Iterator[tuple[bytes, float]]) -> Iterator[tuple[bytes, float]]:
    first = next(blocks, None)
    if first is None:
        return
    encoding = _encoding(name, first[0])
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for block, share in chain([first], blocks):
        yield block if encoding == "utf-8" else decoder.decode(block).encode(), share


def _encoding(name: str, beginning: bytes) -> str:
    """As appendix F of the XML specification determines it."""
    for mark, encoding in (
        (codecs.BOM_UTF32_LE, "utf-32"),
        (codecs.BOM_UTF32_BE, "utf-32"),
        (codecs.BOM_UTF16_LE, "utf-16"),
        (codecs.BOM_UTF16_BE, "utf-16"),
        (b"<\0", "utf-16-le"),
        (b"\0<", "utf-16-be"),
    ):
        if beginning.startswith(mark):
            return encoding
    declared = re.match(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""", beginning)
    try:
        return codecs.lookup(declared[1].decode()).name if declared else "utf-8"
    except LookupError as error:
        raise CasewayError(f"{name} declares an {error}. Save it as UTF-8.") from None


def _without_asides(block: bytes, stand_in: Callable[[bytes], bytes]) -> tuple[bytes, bytes]:
    """The block with comments, instructions and CDATA replaced, and any unfinished end of it."""
    unfinished = b""

    def replaced(match: re.Match[bytes]) -> bytes:
        nonlocal unfinished
        unfinished = match["unfinished"] or b""
        return b"" if unfinished else stand_in(match[0])

    if b"!" in block or b"?" in block:
        block = _ASIDES.sub(replaced, block)
    return (block[:-1], b"<") if block.endswith(b"<") else (block, unfinished)
