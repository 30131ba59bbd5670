"""CSV and TSV, with any usual encoding, separator and line end."""

import re
from collections import Counter
from itertools import islice

import pyarrow as pa

from caseway.errors import CasewayError
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import NeedsChoice
from caseway.formats.streams import Source
from caseway.formats.tables import raw
from caseway.formats.tables.delimited_body import MAX_ROW_BYTES, Body, Record, lines_of, records
from caseway.formats.tables.raw import RawTable, Recogniser
from caseway.formats.tables.text import TextFile
from caseway.formats.tables.writing import without_formula_guard
from caseway.formats.xml import refuse_web_page

_SEPARATORS = ",;\t|"


def read_delimited(
    source: Source, options: ImportOptions, recognise: Recogniser | None = None
) -> RawTable:
    text = TextFile(source, options.encoding)
    beginning = next(text.blocks(), (b"",))[0][: MAX_ROW_BYTES - 1]
    refuse_web_page(source.name, beginning)
    separator = _separator(beginning, options, recognise)
    sample = _sample(beginning, separator, options.header_row or 0)
    if not sample:
        raise CasewayError(f"{source.name} has no rows: it is empty from the header on.")
    first, has_header = raw.find_header([cells for _, _, cells in sample], recognise)
    if options.header_row is not None:
        first, has_header = 0, options.header_row > 0
    first_line, last_line, header = sample[first]
    rows = [cells for _, _, cells in sample[first + 1 :]]
    width = _width(header, rows)
    raw.check_width(source.name, width)
    skipped_lines = last_line if has_header else first_line - 1
    body = Body(text, separator, skipped_lines, width)
    columns, malformed = body.read()
    headers = [*(header if has_header else []), *[""] * width][:width]
    table = RawTable(
        file=source.name,
        headers=tuple(without_formula_guard(pa.array(headers).cast(pa.string())).to_pylist()),
        columns=columns,
        locate=body.locate,
        separator=separator,
        encoding=text.encoding,
        header_row=first_line if has_header else 0,
        title_rows=first,
        malformed=malformed,
    )
    return raw.without_blanks(table)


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


def _sample(content: bytes, separator: str, from_line: int) -> list[Record]:
    found = records(lines_of(content), separator)
    filled = (record for record in found if record[0] >= from_line and "".join(record[2]).strip())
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
