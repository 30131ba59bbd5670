"""Any kind of table file as a raw table."""

import json
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import NeedsChoice, check_row_count
from caseway.formats.streams import Source
from caseway.formats.tables import DELIMITED, WORKBOOKS, buffers, raw
from caseway.formats.tables.buffers import Column
from caseway.formats.tables.raw import RawTable, Recogniser


def read_table(
    file: Path | Source, options: ImportOptions, recognise: Recogniser | None = None
) -> RawTable:
    """A CSV, TSV or Parquet file, or the chosen sheets of a workbook, from the header down."""
    source = streams.as_source(file)
    readers: dict[str, Callable[[Source, ImportOptions, Recogniser | None], RawTable]] = {
        **dict.fromkeys(DELIMITED, _read_delimited),
        **dict.fromkeys(WORKBOOKS, _read_sheets),
        ".parquet": _read_parquet,
    }
    if source.suffix not in readers:
        raise CasewayError(f"{source.name} is not a table. Use {', '.join(readers)}.")
    return readers[source.suffix](source, options, recognise)


def _read_delimited(
    source: Source, options: ImportOptions, recognise: Recogniser | None
) -> RawTable:
    from caseway.formats.tables.delimited import read_delimited

    return read_delimited(source, options, recognise)


def _read_sheets(source: Source, options: ImportOptions, recognise: Recogniser | None) -> RawTable:
    from caseway.formats.tables.workbooks import Workbook

    book = Workbook(source)
    if options.sheet:
        known = {sheet.casefold(): sheet for sheet in book.sheets}
        for sheet in options.sheet:
            if sheet.casefold() not in known:
                sheets = raw.listing(book.sheets)
                raise NeedsChoice(
                    f"{book.name} has no sheet {sheet!r} (--sheet). It has: {sheets}."
                )
        chosen = dict.fromkeys(known[sheet.casefold()] for sheet in options.sheet)
        return raw.stacked([book.table(sheet, options.header_row, recognise) for sheet in chosen])
    tables = [book.table(sheet, options.header_row, recognise) for sheet in book.visible]
    tables = [table for table in tables if table.headers]
    if not tables:
        raise CasewayError(f"{book.name} has no sheet with anything in it.")

    def promise(table: RawTable) -> tuple[bool, int]:
        is_table = len(table) > 0 and len(table.headers) > 1
        return is_table, min(3, recognise(table.headers)) if recognise else 0

    best = [table for table in tables if promise(table) == max(map(promise, tables))]
    if len(best) > 1:
        raise NeedsChoice(
            f"{book.name} has several sheets that may be meant: "
            f"{raw.listing([table.sheet for table in best])}. Choose one with --sheet, or repeat "
            "--sheet to read several as one."
        )
    if others := [table.sheet for table in tables if table is not best[0] and promise(table)[0]]:
        progress.warn(f"{book.name}: read the sheet {best[0].sheet}, not {raw.listing(others)}.")
    return best[0]


def _read_parquet(source: Source, options: ImportOptions, _: Recogniser | None) -> RawTable:
    import pyarrow.parquet

    content = pa.BufferReader(streams.read_bytes(source))
    try:
        file = pyarrow.parquet.ParquetFile(content)
        check_row_count(source.name, file.metadata.num_rows)
        raw.check_width(source.name, len(file.schema_arrow))
        texts = [field.name for field in file.schema_arrow if _is_text(field.type)]
        table = pyarrow.parquet.ParquetFile(content, read_dictionary=texts).read()
    except (pa.ArrowException, OSError) as error:
        raise CasewayError(
            f"{source.name} cannot be read as Parquet; it may be damaged or truncated ({error})."
        ) from None
    table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level_")])
    return RawTable(
        file=source.name,
        headers=tuple(table.column_names),
        columns=tuple(buffers.side_by_side(_flat, table.columns)),
        locate=lambda rows: [(source.name, f"row {row + 1}") for row in rows],
        typed=True,
    )


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _flat(column: pa.ChunkedArray) -> Column:
    """Numbers, booleans and times as they are, and anything else as text."""
    if pa.types.is_dictionary(column.type):
        if _is_text(column.type.value_type):
            return _in_order_of_appearance(buffers.whole(column))
        column = column.cast(column.type.value_type)
    kind, types = column.type, pa.types
    if types.is_integer(kind) and kind != pa.uint64():
        return column
    if any(test(kind) for test in (types.is_floating, types.is_boolean, types.is_decimal)):
        return column
    if types.is_timestamp(kind) or types.is_date(kind):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        values = column.to_pylist()
        texts = [
            None if v is None else json.dumps(v, default=str, ensure_ascii=False) for v in values
        ]
        return pa.array(texts, pa.string())


def _in_order_of_appearance(column: pa.Array) -> pa.Array:
    """A file's own dictionary may be in any order, and hold values that no row has."""
    used = column.indices.dictionary_encode()
    names = column.dictionary.take(used.dictionary).cast(pa.string()).dictionary_encode()
    codes = names.indices.take(used.indices) if len(names.dictionary) < len(names) else used.indices
    return pa.DictionaryArray.from_arrays(codes, names.dictionary, safe=False)
