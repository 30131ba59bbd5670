"""A table as the file has it, before any column has a role or a type."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from caseway.errors import CasewayError
from caseway.formats.refusals import NoSuchColumn
from caseway.formats.tables import buffers
from caseway.formats.tables.buffers import Column
from caseway.formats.tables.time_spellings import is_number, spelling_of
from caseway.model.accounting import BadRow

MAX_COLUMNS = 2_000
SAMPLE_ROWS = 200
"""How many rows are searched for the header."""

Recogniser = Callable[[Sequence[str]], int]
"""Given a row, how many of its cells are column names that the caller expects."""
Locator = Callable[[np.ndarray], list[tuple[str, str]]]
"""Given row numbers, each one's file and its place there, such as 'line 3'."""


@dataclass(frozen=True, kw_only=True)
class RawTable:
    """Columns of text, plain or dictionary-encoded, or of the file's own types. No row is blank."""

    file: str
    headers: tuple[str, ...]
    """As written, so perhaps repeated or empty."""
    columns: tuple[Column, ...]
    locate: Locator
    sheet: str = ""
    separator: str = ""
    encoding: str = ""
    header_row: int = 1
    title_rows: int = 0
    typed: bool = False
    """Its text is known to be text, and is not searched for numbers or times."""
    malformed: tuple[BadRow, ...] = ()
    """Rows that are not among the columns, as they have too few or too many cells."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.names.index(name)]

    @property
    def label(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The headers made distinct: 'Column 3' for an empty one, 'time (2)' for a repeat."""
        return distinct(
            [name.strip() or f"Column {place}" for place, name in enumerate(self.headers, 1)]
        )

    def name_for(self, given: str, flag: str) -> str:
        """The column that the user means, in whichever letter case."""
        return matching_name(given, self.names, self.label, flag)

    def taking(self, rows: np.ndarray) -> "RawTable":
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            locate=lambda wanted: self.locate(rows[wanted]),
        )


def matching_name(given: str, names: Sequence[str], file: str, flag: str) -> str:
    if given in names:
        return given
    alike = [name for name in names if name.casefold() == given.strip().casefold()]
    if len(alike) != 1:
        raise NoSuchColumn(f"{file} has no column {given!r} ({flag}). It has: {listing(names)}.")
    return alike[0]


def listing(names: Sequence[str], most: int = 40) -> str:
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """Names with ' (2)', ' (3)' and so on added to the repeats."""
    taken, uses, result = set(names), Counter[str](), []
    for name in names:
        uses[name] += 1
        unique = name
        if uses[name] > 1:
            while (unique := f"{name} ({uses[name]})") in taken:
                uses[name] += 1
            taken.add(unique)
        result.append(unique)
    return tuple(result)


def find_header(rows: Sequence[Sequence[str]], recognise: Recogniser | None) -> tuple[int, bool]:
    """The first row of the table proper, below any title, and whether it holds column names."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    wide = [number for number, count in enumerate(filled) if 2 * count > max(filled)]
    known = [recognise(row) if recognise else 0 for row in rows]
    if max(known, default=0) >= 2:
        return known.index(max(known)), True
    if not wide:
        return 0, False
    shapes = {number: [re.sub(r"\d", "0", cell) for cell in rows[number]] for number in wide}
    timed = [number for number in wide if any(map(spelling_of, shapes[number]))]
    wordy = [n for n in wide[:10] if n not in timed and not any(map(is_number, shapes[n]))]
    if wordy:
        return max(wordy, key=filled.__getitem__), True
    return wide[0], wide[0] not in timed


def check_width(file: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise CasewayError(f"{file} has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")


def without_blanks(table: RawTable) -> RawTable:
    """Drop the rows in which every cell is empty, and the empty columns that have no name."""
    kept = [
        place
        for place, (header, column) in enumerate(zip(table.headers, table.columns, strict=True))
        if header or not buffers.blank(column).all()
    ]
    table = replace(
        table,
        headers=tuple(table.headers[place] for place in kept),
        columns=tuple(table.columns[place] for place in kept),
    )
    blank = np.ones(len(table), bool)
    for column in table.columns:
        blank &= buffers.blank(column)
        if not blank.any():
            return table
    return table.taking(np.flatnonzero(~blank))


def stacked(tables: Sequence[RawTable]) -> RawTable:
    """Tables with the same columns, in any order and letter case, as one."""
    first = tables[0]
    if len(tables) == 1:
        return first
    for table in tables[1:]:
        ours, theirs = ({name.casefold() for name in each.names} for each in (first, table))
        if ours != theirs:
            raise CasewayError(
                f"{table.label} and {first.label} cannot be one log, as only one of them has "
                f"the columns {listing(sorted(ours ^ theirs))}."
            )
    starts = np.cumsum([0, *map(len, tables)])

    def locate(rows: np.ndarray) -> list[tuple[str, str]]:
        part = np.searchsorted(starts, rows, "right") - 1
        found = {n: iter(tables[n].locate(rows[part == n] - starts[n])) for n in set(part.tolist())}
        return [next(found[n]) for n in part.tolist()]

    return replace(
        first,
        columns=tuple(
            _joined([table[table.name_for(name, "--append")] for table in tables])
            for name in first.names
        ),
        locate=locate,
        typed=all(table.typed for table in tables),
        malformed=tuple(row for table in tables for row in table.malformed),
    )


def _joined(parts: list[Column]) -> Column:
    if len({part.type for part in parts}) > 1:
        parts = [part.cast(pa.string()) for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in getattr(part, "chunks", [part])])
