"""Reading OCEL 2.0 from a SQLite database."""

import re
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.objects import linking
from caseway.formats.objects.ocel_cells import as_text, joined
from caseway.formats.objects.ocel_draft import Draft
from caseway.formats.objects.ocel_sqlite_writing import CHANGED, ID, TIME, sql_name
from caseway.formats.options import ImportOptions
from caseway.formats.tables import buffers
from caseway.model.object_log import ObjectLog

_SIGNATURE = b"SQLite format 3\0"
_BATCH = 2**12
_OWN_COLUMN = re.compile(r"ocel:|ocel_(id|time|timestamp|type|activity|changed_field)$", re.I)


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

    def read(self, table: str, texts: Sequence[str], values: Sequence[str] = ()) -> list[Any]:
        """Some columns as Arrow text, and then others as lists."""
        if table.lower() not in self.tables:
            raise CasewayError(f"{self.file} is not an OCEL 2.0 log: it has no table {table}.")
        names = ", ".join(map(sql_name, (*texts, *values)))
        cursor = self._connection.execute(f"SELECT {names} FROM {sql_name(table)}")
        found: list[list[Any]] = [[] for _ in (*texts, *values)]
        while rows := cursor.fetchmany(_BATCH):
            progress.checkpoint()
            for place, column in enumerate(found):
                cells = [row[place] for row in rows]
                column += [as_text(cells)] if place < len(texts) else cells
        return [*map(joined, found[: len(texts)]), *found[len(texts) :]]

    def typed(self, kind: str) -> tuple[pa.Array, pa.Array, dict[str, str]]:
        """The identifiers and types of the events or objects, and each type's table."""
        ids, types = self.read(kind, [ID, "ocel_type"])
        names, suffixes = self.read(f"{kind}_map_type", ["ocel_type", "ocel_type_map"])
        for row in np.flatnonzero(~buffers.flags(pc.is_in(types, names)))[:1]:
            raise CasewayError(
                f"{self.file}: {kind} {ids[row]} has the type {types[row]}, which the table "
                f"{kind}_map_type does not list."
            )
        tables = {str(n): f"{kind}_{suffix}" for n, suffix in zip(names, suffixes, strict=True)}
        return ids, types, {n: table for n, table in tables.items() if table.lower() in self.tables}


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
        events = _read_events(database, draft)
        progress.report(0.3, f"Reading {path.name}")
        objects = _read_objects(database, draft)
        progress.report(0.5, f"Reading {path.name}")
        links = ["ocel_event_id", "ocel_object_id", "ocel_qualifier"]
        _add_links(draft, True, events, *database.read("event_object", links))
        if "object_object" in database.tables:
            relations = ["ocel_source_id", "ocel_target_id", "ocel_qualifier"]
            _add_links(draft, False, objects, *database.read("object_object", relations))
    return draft.finish(options)


def _add_links(
    draft: Draft,
    of_events: bool,
    declared: pa.Array,
    sources: pa.Array,
    targets: pa.Array,
    qualifiers: pa.Array,
) -> None:
    owners = linking.positions(sources, declared)
    words = ("link", "events") if of_events else ("relation", "objects")
    linking.warn_of_undeclared(draft.file, sources.filter(owners < 0), *words)
    kept = owners >= 0
    draft.add_links(of_events, owners[kept], targets.filter(kept), qualifiers.filter(kept))


def _attributes(database: _Database, table: str, draft: Draft, owner: str | None) -> list[str]:
    types = {n: t for n, t in database.columns(table).items() if not _OWN_COLUMN.match(n)}
    draft.declared |= {(owner, name): kind for name, kind in types.items()}
    return list(types)


def _read_events(database: _Database, draft: Draft) -> pa.Array:
    ids, activities, tables = database.typed("event")
    attributes = {table: _attributes(database, table, draft, None) for table in tables.values()}
    found = [database.read(table, [ID, TIME], names) for table, names in attributes.items()]
    events = linking.positions(joined([own[0] for own in found]), ids)
    rows = np.full(len(ids) + 1, -1)
    rows[events] = np.arange(len(events))
    times = joined([own[1] for own in found]).take(pa.array(rows[:-1], mask=rows[:-1] < 0))
    draft.add_events(ids, activities, times)
    for names, (own, _, *values) in zip(attributes.values(), found, strict=True):
        owners, events = np.split(events, [len(own)])
        for name, cells in zip(names, values, strict=True):
            draft.add_values(owners, pa.repeat(name, len(cells)), cells)
    return ids


def _read_objects(database: _Database, draft: Draft) -> pa.Array:
    ids, types, tables = database.typed("object")
    draft.add_objects(ids, types)
    undeclared = []
    for kind, table in tables.items():
        if not (names := _attributes(database, table, draft, kind)):
            continue
        present = {name.lower() for name in database.columns(table)}
        marks = [name for name in (ID, TIME, CHANGED) if name in present or name == ID]
        found = database.read(table, marks, names)
        marked, nothing = dict(zip(marks, found, strict=False)), pa.nulls(len(found[0]), ids.type)
        members = np.flatnonzero(buffers.flags(pc.equal(types, kind)))
        owners = np.append(members, -1)[linking.positions(found[0], ids.take(members))]
        undeclared.append(found[0].filter(owners < 0))
        changed = linking.positions(marked.get(CHANGED, nothing), pa.array(names))
        for place, (name, cells) in enumerate(zip(names, found[len(marks) :], strict=True)):
            # A row holds the one value that it says has changed, or else all that it has.
            filled = np.array([cell is not None for cell in cells], bool)
            rows = np.flatnonzero(np.where(changed < 0, filled, changed == place) & (owners >= 0))
            draft.add_changes(
                owners[rows],
                pa.repeat(kind, len(rows)),
                pa.repeat(name, len(rows)),
                marked.get(TIME, nothing).take(rows),
                [cells[row] for row in rows.tolist()],
            )
    linking.warn_of_undeclared(draft.file, joined(undeclared), "attribute row", "objects")
    return ids
