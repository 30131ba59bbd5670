"""Excel and OpenDocument sheets."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.streams import Source
from caseway.formats.tables import raw
from caseway.formats.tables.raw import RawTable, Recogniser
from caseway.formats.xml import refuse_web_page

_MAX_UNPACKED = 2 * streams.GIGABYTE


class Workbook:
    """An open workbook whose sheets are read as they are asked for."""

    def __init__(self, file: Path | Source) -> None:
        source = streams.as_source(file)
        self.name = source.name
        content = streams.read_bytes(source)
        refuse_web_page(self.name, content)
        with self._explaining():
            if zipfile.is_zipfile(io.BytesIO(content)):
                entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
                unpacked = sum(entry.file_size for entry in entries)
                streams.check_size(self.name, unpacked, len(content), _MAX_UNPACKED)
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]

    def table(
        self, sheet: str, header_row: int | None = None, recognise: Recogniser | None = None
    ) -> RawTable:
        """A sheet from its header down. A column of numbers only is numeric, any other is text."""
        rows = self._rows(sheet)
        filled = [n for n, row in enumerate(rows[: 1000 + raw.SAMPLE_ROWS]) if any(map(_text, row))]
        filled = [n for n in filled if n + 1 >= (header_row or 0)][: raw.SAMPLE_ROWS]
        first, has_header = raw.find_header([list(map(_text, rows[n])) for n in filled], recognise)
        if header_row is not None:
            first, has_header = 0, header_row > 0 and bool(filled)
        begin = filled[first] + has_header if filled else len(rows)
        width = len(rows[0]) if rows else 0
        cells = list(zip(*rows[begin:], strict=True)) or [()] * width

        def locate(wanted: np.ndarray) -> list[tuple[str, str]]:
            return [(self.name, f"sheet {sheet}, row {row + begin + 1}") for row in wanted]

        table = RawTable(
            file=self.name,
            sheet=sheet,
            headers=tuple(map(_text, rows[begin - 1])) if has_header else ("",) * width,
            columns=tuple(map(_column, cells)),
            locate=locate,
            header_row=begin if has_header else 0,
            title_rows=first,
        )
        for name, column in zip(table.names, cells, strict=True):
            if _is_half_converted(column):
                progress.warn(
                    f"{table.label}, column {name}: dates up to the 12th are date cells and later "
                    "ones are text, so day and month may have been swapped in the former."
                )
        table = raw.without_blanks(table)
        raw.check_width(table.label, len(table.headers))
        return table

    def _rows(self, name: str) -> list[list[Any]]:
        progress.checkpoint()
        with self._explaining():
            try:
                sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:
                sheet, merged = self._book.get_sheet_by_name(name, load_merged_cells=False), []
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, empty_as_none=True)
        # A cell merged down over several rows, as a case's name often is, belongs to each.
        for (top, left), (bottom, right) in merged:
            if left == right and top < len(rows) and left < len(rows[top]):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        return rows

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except calamine.PasswordError:
            raise CasewayError(f"{self.name} has a password. Save a copy without one.") from None
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            raise CasewayError(
                f"{self.name} cannot be opened as a workbook; it may be damaged, truncated or in "
                f"another format ({error})."
            ) from None


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21:
        return str(int(cell))
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else str(cell).lower()


def _is_half_converted(cells: Sequence[Any]) -> bool:
    """What Excel leaves when it opens a CSV whose dates are in the other country's order."""
    kinds = set(map(type, cells))
    if str not in kinds or kinds.isdisjoint((date, datetime)):
        return False
    texts = (re.match(r"(\d\d?)[/.-](\d\d?)[/.-]", cell) for cell in cells if isinstance(cell, str))
    late = all(text and max(map(int, text.groups())) > 12 for text in texts)
    return late and all(cell.day <= 12 for cell in cells if isinstance(cell, date))


def _column(cells: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and kinds <= {int, float}:
        numbers = np.array(cells, float)
        known = ~np.isnan(numbers)
        if (numbers[known] % 1 == 0).all() and (np.abs(numbers[known]) < 2**53).all():
            numbers = np.where(known, numbers, 0).astype(np.int64)
        return pa.array(numbers, mask=~known)
    if kinds <= {str}:
        return pa.array(cells, pa.string())
    return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())
