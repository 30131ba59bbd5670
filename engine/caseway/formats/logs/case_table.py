"""Joining a table with a row per case to a log."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.formats.logs import own_columns
from caseway.formats.logs.rejects import Rejects
from caseway.formats.logs.roles import case_columns, usual_names
from caseway.formats.logs.table_cells import Cells
from caseway.formats.logs.table_reading import CASE_LEVEL
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import NeedsChoice, quoted
from caseway.formats.tables import raw, values
from caseway.formats.tables.raw import RawTable
from caseway.formats.tables.reading import read_table
from caseway.model import columns
from caseway.model.event_log import EventLog
from caseway.wording import counted


def read_case_table(path: Path) -> RawTable:
    return read_table(path, ImportOptions(), usual_names)


def with_case_table(log: EventLog, path: Path, options: ImportOptions) -> EventLog:
    table = read_case_table(path)
    key = _key(table, options, log.case_ids)
    names = [name for name in table.names if name != key]
    cells = Cells(table, replace(options, column_type=()), {}, names)
    cells.settle()
    rejects = Rejects(len(table), table.locate, table.malformed)
    attributes = {name: cells.attribute(name, rejects) for name in names}
    codes, ids = values.as_codes(table[key])
    rejects.add(codes < 0, key, "the case id is empty")
    first_rows = np.unique(codes, return_index=True)[1][int((codes < 0).any()) :]
    for column in attributes.values():
        value = columns.encode(column)[0]
        rejects.add(
            value != value[np.append(first_rows, 0)[codes]],
            key,
            lambda row: f"case {quoted(ids[int(codes[row])].as_py())} is listed again, differently",
        )
    rejects.settle(options.skip_bad_rows)
    found = pc.index_in(log.case_ids, ids).fill_null(-1).to_numpy()
    rows = np.append(first_rows, -1)[found]
    _warn_of_strays(table, (found < 0).sum(), len(ids) - (found >= 0).sum())
    bare = [CASE_LEVEL.sub("", own_columns.split_type(name)[0], count=1) for name in names]
    joined = [*log.case_attributes.values(), *(columns.take(c, rows) for c in attributes.values())]
    joined_names = raw.distinct([*log.case_attributes, *bare])
    return replace(log, case_attributes=dict(zip(joined_names, joined, strict=True)))


def _key(table: RawTable, options: ImportOptions, case_ids: pa.Array) -> str:
    """The column that the user names, or the only likely one that holds the log's case ids."""

    def holds_cases(name: str) -> bool:
        return bool(pc.any(pc.is_in(values.as_codes(table[name])[1], case_ids)).as_py())

    if options.case_table_key is not None:
        candidates = [table.name_for(options.case_table_key, "--case-table-key")]
    else:
        same = [name for name in table.names if name.casefold() == (options.case or "").casefold()]
        candidates = same or case_columns(table) or list(table.names)
    matching = list(filter(holds_cases, candidates))
    if len(matching) != 1:
        problem = "several columns hold" if matching else "no likely column holds"
        raise NeedsChoice(
            f"{table.label}: {problem} the log's case ids. Choose one with --case-table-key. "
            f"The columns are: {raw.listing(table.names)}."
        )
    return matching[0]


def _warn_of_strays(table: RawTable, cases_without_row: int, rows_without_case: int) -> None:
    if cases_without_row:
        progress.warn(f"{table.label} has no row for {counted(cases_without_row, 'case')}.")
    if rows_without_case:
        progress.warn(f"{table.label} lists {counted(rows_without_case, 'case')} not in the log.")
