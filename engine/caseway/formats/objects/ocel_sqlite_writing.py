"""Writing OCEL 2.0 as a SQLite database."""

import re
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.objects import ocel_records
from caseway.formats.objects.ocel_records import FROM_THE_START, Records
from caseway.formats.refusals import quoted
from caseway.formats.tables import buffers
from caseway.formats.tables.values import type_of
from caseway.formats.tables.writing import as_text
from caseway.model import columns
from caseway.model.object_log import ObjectLog

ID, TIME, CHANGED = "ocel_id", "ocel_time", "ocel_changed_field"
_COLUMN_TYPES = {"string": "TEXT", "integer": "INTEGER", "float": "REAL", "time": "TIMESTAMP"}
_SCHEMA = """
CREATE TABLE event_map_type (ocel_type TEXT PRIMARY KEY, ocel_type_map TEXT);
CREATE TABLE object_map_type (ocel_type TEXT PRIMARY KEY, ocel_type_map TEXT);
CREATE TABLE event (ocel_id TEXT PRIMARY KEY, ocel_type TEXT REFERENCES event_map_type);
CREATE TABLE object (ocel_id TEXT PRIMARY KEY, ocel_type TEXT REFERENCES object_map_type);
CREATE TABLE event_object (
    ocel_event_id TEXT REFERENCES event, ocel_object_id TEXT REFERENCES object, ocel_qualifier TEXT
);
CREATE TABLE object_object (
    ocel_source_id TEXT REFERENCES object, ocel_target_id TEXT REFERENCES object,
    ocel_qualifier TEXT
);
"""


def sql_name(identifier: str) -> str:
    return "`" + identifier.replace("`", "``") + "`"


def write(log: ObjectLog, path: Path) -> None:
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    try:
        with closing(sqlite3.connect(plain)) as connection, connection:
            connection.executescript(f"PRAGMA journal_mode = OFF; {_SCHEMA}")
            _write(connection, "object", ocel_records.object_types(log), ocel_records.objects(log))
            _write(connection, "event", ocel_records.event_types(log), ocel_records.events(log))
    except sqlite3.Error as error:
        raise CasewayError(f"Cannot write {path.name}: {quoted(error, 200)}. Use .json.") from None
    if plain != path:
        with plain.open("rb") as database, streams.writing(path) as file:
            shutil.copyfileobj(database, file)


def _write(
    connection: sqlite3.Connection,
    kind: str,
    types: dict[str, dict[str, str]],
    records: Iterable[Records],
) -> None:
    taken, inserts = {"object"}, {}
    for name, attributes in types.items():
        suffix = re.sub(r"[^A-Za-z0-9]", "", name.title())
        while not suffix or suffix.lower() in taken:
            suffix += str(len(taken))
        taken.add(suffix.lower())
        fields = [f"{ID} TEXT REFERENCES {kind}", f"{TIME} TIMESTAMP"]
        fields += [f"{CHANGED} TEXT"] * (kind == "object")
        fields += [
            f"{sql_name(n)} {_COLUMN_TYPES.get(t, t.upper())}" for n, t in attributes.items()
        ]
        connection.execute(f"INSERT INTO {kind}_map_type VALUES (?, ?)", (name, suffix))
        connection.execute(f"CREATE TABLE {kind}_{suffix} ({', '.join(fields)})")
        inserts[name] = f"INSERT INTO {kind}_{suffix} VALUES ({', '.join('?' * len(fields))})"
    for batch in records:
        ids, kinds = batch.ids.to_pylist(), batch.types.to_pylist()
        connection.executemany(f"INSERT INTO {kind} VALUES (?, ?)", zip(ids, kinds, strict=True))
        for name, rows in _rows(batch, types):
            connection.executemany(inserts[name], rows)
        owners = batch.ids.take(batch.link_owners)
        links = (column.to_pylist() for column in (owners, batch.linked, batch.qualifiers))
        insert = f"INSERT INTO {kind}_object VALUES (?, ?, ?)"
        connection.executemany(insert, zip(*links, strict=True))


def _rows(batch: Records, types: dict[str, dict[str, str]]) -> Iterator[tuple[str, Iterable[Any]]]:
    """By type: a row with each record's undated values, and then one for each change."""
    codes, names = columns.encode(batch.types)
    undated: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(codes), None))
    changes: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for values in batch.values:
        is_text = type_of(values.cells) in ("time", "text")
        cells = np.array((as_text(values.cells) if is_text else values.cells).to_pylist(), object)
        dated = np.zeros(len(cells), bool) if values.times is None else columns.known(values.times)
        undated[values.name][values.owners[~dated]] = cells[~dated]
        if values.times is not None:
            name = batch.types[values.owners[0]].as_py()
            changes[name] += zip(
                batch.ids.take(values.owners[dated]).to_pylist(),
                values.times.drop_null().to_pylist(),
                repeat(values.name),
                *(cells[dated] if other == values.name else repeat(None) for other in types[name]),
            )
    for name, rows in zip(names.to_pylist(), buffers.groups(codes, len(names)), strict=True):
        marks: list[Iterable[Any]] = [repeat(FROM_THE_START), repeat(None)]
        if batch.times is not None:
            marks = [batch.times.take(rows).to_pylist()]
        own = (undated[attribute][rows] for attribute in types[name])
        yield name, zip(batch.ids.take(rows).to_pylist(), *marks, *own, strict=False)
        yield name, changes[name]
