"""CSV and TSV, with any usual encoding, separator and line end."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import NeedsChoice
from caseway.formats.streams import Source
from caseway.formats.tables import buffers, raw
from caseway.formats.tables.raw import RawTable, Recogniser
from caseway.formats.tables.writing import without_formula_guard
from caseway.formats.xml import refuse_web_page
from caseway.model.accounting import BadRow
from caseway.wording import counted

_SEPARATORS = ",;\t|"
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)
_BLOCK = 2**22
"""The most bytes in one row."""
Record = tuple[int, int, list[str]]
"""A row's first line, its last line and its cells."""

csv.field_size_limit(_BLOCK)


def read_delimited(
    source: Source, options: ImportOptions, recognise: Recogniser | None = None
) -> RawTable:
    content, encoding = _as_utf8(source, options.encoding)
    refuse_web_page(source.name, content)
    separator = _separator(content, options, recognise)
    sample = _sample(content, separator, options.header_row or 0)
    if not sample:
        raise CasewayError(f"{source.name} has no rows: it is empty from the header on.")
    first, has_header = raw.find_header([cells for _, _, cells in sample], recognise)
    if options.header_row is not None:
        first, has_header = 0, options.header_row > 0
    first_line, last_line, header = sample[first]
    body = [cells for _, _, cells in sample[first + 1 :]]
    width = _width(header, body)
    raw.check_width(source.name, width)
    skipped_lines = last_line if has_header else first_line - 1
    rest = _after_lines(content, skipped_lines)
    columns, is_regular = _columns(source, rest, separator, width, skipped_lines)

    @cache
    def survey() -> tuple[np.ndarray, tuple[BadRow, ...]]:
        return _lines_and_malformed(source, rest, separator, width, skipped_lines)

    headers = [*(header if has_header else []), *[""] * width][:width]
    table = RawTable(
        file=source.name,
        headers=tuple(without_formula_guard(pa.array(headers).cast(pa.string())).to_pylist()),
        columns=columns,
        locate=lambda rows: [(source.name, f"line {line}") for line in survey()[0][rows]],
        separator=separator,
        encoding=encoding,
        header_row=first_line if has_header else 0,
        title_rows=first,
        malformed=() if is_regular else survey()[1],
    )
    return raw.without_blanks(table)


def _as_utf8(source: Source, given: str | None) -> tuple[bytes, str]:
    content = streams.read_bytes(source)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")):
        raise CasewayError(
            f"{source.name} is not text but a workbook, zip or Parquet file. "
            "Give it its own extension."
        )
    evidence = _evidence(content).removesuffix(b"\x1a")
    encoding = given or chardet.detect(evidence, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise CasewayError(f"{source.name} is not a text file: it holds binary data.")
    if encoding in ("ascii", "utf-8") and content.isascii():
        encoding = "utf-8"
    else:
        text, encoding = _decoded(source, content, encoding), codecs.lookup(encoding).name
        content = content if encoding == "utf-8" else text.encode()
    if not given and not encoding.startswith("utf"):
        progress.warn(
            f"{source.name} is not Unicode and was read as {encoding}. "
            "If letters look wrong, name its --encoding."
        )
    # Old DOS programs end a file with Ctrl+Z.
    return content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), encoding


def _decoded(source: Source, content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except LookupError:
        raise NeedsChoice(f"There is no encoding {encoding!r} (--encoding). Try cp1252.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise NeedsChoice(
            f"{source.name}, line {line}: the text is not {encoding}. Name its --encoding."
        ) from None


def _evidence(content: bytes, size: int = 2**16) -> bytes:
    """The part of a file that tells its encoding: where the first accent is, however late."""
    parts = (
        start
        for start in range(0, len(content), size)
        if not content[start : start + size].isascii()
    )
    start = next(parts, 0)
    return content[start : start + 2 * size]


def _separator(content: bytes, options: ImportOptions, recognise: Recogniser | None) -> str:
    if options.separator is not None:
        given = "\t" if options.separator.lower() in ("tab", "\\t") else options.separator
        if len(given.encode()) != 1 or given in '"\r\n':
            raise NeedsChoice(f"--separator must be one character or 'tab', not {given!r}.")
        return given
    if declared := re.match(rb'"?sep=([,;\t|:^~])"?[\r\n]', content, re.I):
        return declared[1].decode()

    def fit(separator: str) -> tuple[int, int, int]:
        rows = [cells for _, _, cells in _sample(content, separator, options.header_row or 0)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda pair: pair[1], default=(0, 0))
        return max(map(recognise, rows), default=0) if recognise else 0, count, width

    return max(_SEPARATORS, key=fit)


def _reader(content: bytes | memoryview, separator: str, strict: bool = False) -> Any:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", "ignore", newline="")
    return csv.reader(lines, delimiter=separator, strict=strict)


def _records(reader: Any) -> Iterator[Record]:
    previous = 0
    for cells in reader:
        yield previous + 1, reader.line_num, cells
        previous = reader.line_num


def _sample(content: bytes, separator: str, from_line: int) -> list[Record]:
    records = _records(_reader(content[: _BLOCK - 1], separator))
    filled = (record for record in records if record[0] >= from_line and "".join(record[2]).strip())
    return list(islice(filled, raw.SAMPLE_ROWS))


def _width(header: list[str], body: list[list[str]]) -> int:
    """The header's cells, unless it and the rows differ only by separators at the end."""
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(header)
    shorter = min(usual, len(header))
    spare = (
        cell
        for row in (header, *body)
        if len(row) in (usual, len(header))
        for cell in row[shorter:]
    )
    return len(header) if "".join(spare).strip() else usual


def _after_lines(content: bytes, count: int) -> memoryview:
    ends = [match.end() for match in islice(re.finditer(rb"\r\n?|\n|\Z", content), count)]
    return memoryview(content)[ends[-1] if ends else 0 :]


def _columns(
    source: Source, body: memoryview, separator: str, width: int, skipped_lines: int
) -> tuple[tuple[pa.ChunkedArray, ...], bool]:
    """Every cell as text, and whether each line was seen to be one row of the right width."""
    names = [str(place) for place in range(width)]
    if not len(body):
        return tuple(pa.chunked_array([], pa.string()) for _ in names), True
    misfits = []
    has_quotes = b'"' in body.obj  # type: ignore[operator]

    def skip(row: Any) -> str:
        misfits.append(row.number)
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=has_quotes, invalid_row_handler=skip
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid as error:
        _lines_and_malformed(source, body, separator, width, skipped_lines)
        raise CasewayError(f"{source.name} cannot be read as a table: {error}") from None
    # Arrow lets a quotation mark that is never closed swallow the rows after it.
    spans_lines = has_quotes and any(
        buffers.holding(chunk, b"\r\n").any() for column in table.columns for chunk in column.chunks
    )
    is_cut = has_quotes and bytes(body[-_BLOCK:]).splitlines()[-1].count(b'"') % 2
    columns = tuple(map(without_formula_guard, table.columns))
    return columns, not (misfits or spans_lines or is_cut)


def _lines_and_malformed(
    source: Source, body: memoryview, separator: str, width: int, skipped_lines: int
) -> tuple[np.ndarray, tuple[BadRow, ...]]:
    """The line of each row that Arrow kept, and the rows that it did not. This is slow."""
    lines, malformed, last = [], [], 0
    try:
        for first, last, cells in _records(_reader(body, separator, strict=True)):  # noqa: B007
            if len(cells) == width:
                lines.append(first + skipped_lines)
            elif "".join(cells).strip():
                cause = f"it has {counted(len(cells), 'cell')} where the header has {width}"
                malformed.append(BadRow(source.name, f"line {first + skipped_lines}", "", cause))
            if first % 2**16 == 0:
                progress.checkpoint()
    except csv.Error as error:
        cause = (
            f"the row is longer than the limit of {_BLOCK // 2**20} MB, or a quotation mark is open"
            if "limit" in str(error)
            else "a quotation mark is out of place or never closed; the file may be truncated"
        )
        raise CasewayError(f"{source.name}, line {last + 1 + skipped_lines}: {cause}.") from None
    return np.array(lines, np.int64), tuple(malformed)
