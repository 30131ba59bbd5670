"""OCEL 2.0 as a SQLite database."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.objects import linking, ocel_records
from caseway.formats.objects.ocel_draft import Draft
from caseway.formats.objects.ocel_records import FROM_THE_START, Record
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import quoted
from caseway.model.object_log import ObjectLog

_SIGNATURE = b"SQLite format 3\0"
_ID, _TIME, _CHANGED = "ocel_id", "ocel_time", "ocel_changed_field"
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


def _name(identifier: str) -> str:
    return "`" + identifier.replace("`", "``") + "`"


class _Database:
    def __init__(self, file: str, connection: sqlite3.Connection) -> None:
        self.file, self._connection = file, connection
        found = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        self.tables = {name.lower() for (name,) in found}

    def columns(self, table: str) -> dict[str, str]:
        """Each column's declared type."""
        return dict(
            self._connection.execute("SELECT name, type FROM pragma_table_info(?)", [table])
        )

    def rows(self, table: str, *columns: str) -> list[tuple[Any, ...]]:
        progress.checkpoint()
        if table.lower() not in self.tables:
            raise CasewayError(f"{self.file} is not an OCEL 2.0 log: it has no table {table}.")
        query = f"SELECT {', '.join(map(_name, columns))} FROM {_name(table)}"
        return self._connection.execute(query).fetchall()

    def optional_rows(self, table: str, *columns: str) -> list[tuple[Any, ...]]:
        return self.rows(table, *columns) if table in self.tables else []

    def typed(self, kind: str) -> tuple[list[tuple[Any, ...]], dict[str, str]]:
        """The events or objects, and each type's table."""
        members = self.rows(kind, _ID, "ocel_type")
        mapped = self.rows(f"{kind}_map_type", "ocel_type", "ocel_type_map")
        tables = {str(name): f"{kind}_{suffix}" for name, suffix in mapped}
        for identifier, name in members:
            if str(name) not in tables:
                raise CasewayError(
                    f"{self.file}: {kind} {identifier} has the type {name}, which the table "
                    f"{kind}_map_type does not list."
                )
        return members, {n: table for n, table in tables.items() if table.lower() in self.tables}


@contextmanager
def _opened(path: Path) -> Iterator[_Database]:
    if not streams.head(path).startswith(_SIGNATURE):
        raise CasewayError(f"{path.name} is not a SQLite database.")
    with tempfile.TemporaryDirectory() as scratch, path.open("rb") as file:
        plain = path
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            plain = Path(scratch, "unpacked")
            with plain.open("wb") as unpacked:
                unpacked.writelines(
                    b for b, _ in streams.blocks(path, limit=streams.MAX_LOADED_BYTES)
                )
        try:
            with closing(
                sqlite3.connect(f"{plain.resolve().as_uri()}?mode=ro", uri=True)
            ) as connection:
                yield _Database(path.name, connection)
        except sqlite3.Error as error:
            raise CasewayError(
                f"{path.name} cannot be read as an OCEL 2.0 database: {error}."
            ) from None


def read(path: Path, options: ImportOptions) -> ObjectLog:
    draft = Draft(path.name)
    with _opened(path) as database:
        _read_events(database, draft)
        progress.report(0.4, f"Reading {path.name}")
        _read_objects(database, draft)
        link = ("ocel_event_id", "ocel_object_id", "ocel_qualifier")
        draft.links = database.rows("event_object", *link)
        relation = ("ocel_source_id", "ocel_target_id", "ocel_qualifier")
        draft.relations = database.optional_rows("object_object", *relation)
    return draft.finish(options)


def _attributes(database: _Database, table: str, draft: Draft, owner: str | None) -> list[str]:
    types = {n: t for n, t in database.columns(table).items() if not re.match("ocel[_:]", n, re.I)}
    draft.declared |= {(owner, name): kind for name, kind in types.items()}
    return list(types)


def _read_events(database: _Database, draft: Draft) -> None:
    events, tables = database.typed("event")
    times: dict[Any, Any] = {}
    for table in tables.values():
        times |= database.rows(table, _ID, _TIME)
        for name in _attributes(database, table, draft, None):
            draft.event_values[name] += database.rows(table, _ID, name)
    draft.events = [(name, activity, times.get(name)) for name, activity in events]


def _read_objects(database: _Database, draft: Draft) -> None:
    objects, tables = database.typed("object")
    for name, kind in objects:
        draft.add_object(name, kind)
    undeclared = []
    for kind, table in tables.items():
        present = {name.lower() for name in database.columns(table)}
        names = _attributes(database, table, draft, kind)
        extras = [name if name in present else _ID for name in (_TIME, _CHANGED)]
        for owner, time, changed, *values in (
            database.rows(table, _ID, *extras, *names) if names else ()
        ):
            if draft.object_types.get(owner := str(owner)) != kind:
                undeclared.append(owner)
                continue
            time = time if _TIME in present else None
            if _CHANGED in present and changed in names:
                draft.changes[kind, changed].append((owner, time, values[names.index(changed)]))
                continue
            for name, value in zip(names, values, strict=True):
                if value is not None:
                    draft.changes[kind, name].append((owner, time, value))
    linking.warn_of_undeclared(draft.file, pa.array(undeclared), "attribute row", "objects")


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
    records: Iterable[Record],
) -> None:
    taken, inserts = {"object"}, {}
    for name, attributes in types.items():
        suffix = re.sub(r"[^A-Za-z0-9]", "", name.title())
        while not suffix or suffix.lower() in taken:
            suffix += str(len(taken))
        taken.add(suffix.lower())
        fields = [f"{_ID} TEXT REFERENCES {kind}", f"{_TIME} TIMESTAMP"]
        fields += [f"{_CHANGED} TEXT"] * (kind == "object")
        fields += [f"{_name(n)} {_COLUMN_TYPES.get(t, t.upper())}" for n, t in attributes.items()]
        connection.execute(f"INSERT INTO {kind}_map_type VALUES (?, ?)", (name, suffix))
        connection.execute(f"CREATE TABLE {kind}_{suffix} ({', '.join(fields)})")
        inserts[name] = f"INSERT INTO {kind}_{suffix} VALUES ({', '.join('?' * len(fields))})"
    for record in records:
        connection.execute(f"INSERT INTO {kind} VALUES (?, ?)", (record.id, record.type))
        connection.executemany(inserts[record.type], _rows(record, list(types[record.type])))
        related = [(record.id, *link) for link in record.related]
        connection.executemany(f"INSERT INTO {kind}_object VALUES (?, ?, ?)", related)


def _rows(record: Record, names: list[str]) -> Iterator[tuple[Any, ...]]:
    static = {name: value for name, value, time in record.values if time is None}
    first = (record.time,) if record.time else (FROM_THE_START, None)
    yield record.id, *first, *map(static.get, names)
    for name, value, time in record.values:
        if time is not None:
            yield record.id, time, name, *(value if other == name else None for other in names)
