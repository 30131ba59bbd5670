"""Writing DOCEL, as a workbook or a folder of CSV files."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from caseway.formats.objects import docel_tables as docel
from caseway.formats.tables.raw import distinct
from caseway.formats.tables.times import iso_text
from caseway.formats.tables.writing import write_sheets, write_table
from caseway.model import columns, segments
from caseway.model.object_log import NO_EVENT, History, Links, ObjectLog
from caseway.model.times import NO_TIME

_LONGEST_NAME = 26
"""A sheet's name has 31 characters at most, and may need a number."""


def write_workbook(log: ObjectLog, path: Path) -> None:
    write_sheets(_tables(log), path)


def write_folder(log: ObjectLog, path: Path) -> None:
    path.mkdir()
    for name, table in _tables(log).items():
        write_table(table, path / f"{name}.csv")


def _tables(log: ObjectLog) -> dict[str, pa.Table]:
    tables = [("Events", _events(log))]
    if len(log.relations):
        tables.append((docel.RELATIONS, _links(log, log.relations, "Source", log.object_ids)))
    if any(log.links.qualifiers):
        tables.append((docel.QUALIFIERS, _links(log, log.links, "EID", log.event_ids)))
    tables += [(name, _objects(log, code)) for code, name in enumerate(log.object_types)]
    changing = [h.keep(np.flatnonzero(h.time != NO_TIME)) for h in log.histories]
    tables += [(history.name, _changes(log, history)) for history in changing if len(history.time)]
    safe = [re.sub(r"[^\w -]", "_", name)[:_LONGEST_NAME].strip() or "_" for name, _ in tables]
    # Sheets, and files on some systems, differ by more than letter case.
    unique = distinct([name.lower() for name in safe])
    names = [name + other[len(name.lower()) :] for name, other in zip(safe, unique, strict=True)]
    return dict(zip(names, (table for _, table in tables), strict=True))


def _events(log: ObjectLog) -> pa.Table:
    named = [
        ("EID", log.event_ids),
        ("Activity", columns.text_column(log.activity, log.activities)),
        ("Timestamp", iso_text(log.time, log.offset)),
    ]
    kinds = log.object_type[log.links.target]
    for code, name in enumerate(log.object_types):
        ids = log.object_ids.take(log.links.target[kinds == code])
        lengths = np.bincount(log.links.source[kinds == code], minlength=log.n_events)
        named.append((name, docel.cells_of(ids, segments.offsets_of(lengths))))
    return columns.table_of([*named, *log.attributes.items()])


def _objects(log: ObjectLog, code: int) -> pa.Table:
    first, last = log.type_offsets[code : code + 2]
    named = [(f"{log.object_types[code]} ID", log.object_ids[first:last])]
    for history in log.histories_of(log.object_types[code]):
        if len(static := np.flatnonzero(history.time == NO_TIME)):
            rows = np.full(last - first, -1)
            rows[history.object[static] - first] = static
            named.append((history.name, columns.take(history.values, rows)))
    return columns.table_of(named)


def _changes(log: ObjectLog, history: History) -> pa.Table:
    named = [
        ("Change ID", pa.array([f"v{row + 1}" for row in range(len(history.time))])),
        (history.name, history.values),
        ("EID", columns.take(log.event_ids, history.event)),
        (f"{history.object_type} ID", log.object_ids.take(history.object)),
    ]
    if (history.event == NO_EVENT).any():
        times = np.where(history.event == NO_EVENT, history.time, NO_TIME)
        named.append(("Timestamp", iso_text(times, np.zeros(len(times), np.int16))))
    return columns.table_of(named)


def _links(log: ObjectLog, links: Links, header: str, sources: pa.Array) -> pa.Table:
    return columns.table_of(
        [
            (header, sources.take(links.source)),
            ("Object", log.object_ids.take(links.target)),
            ("Qualifier", columns.text_column(links.qualifier, links.qualifiers)),
        ]
    )
