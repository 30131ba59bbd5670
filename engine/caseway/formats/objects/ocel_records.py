"""A log as the plain records that the three OCEL 2.0 writers share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.formats.tables.times import iso_text
from caseway.formats.tables.values import type_of
from caseway.formats.tables.writing import as_text
from caseway.model import columns
from caseway.model.object_log import Links, ObjectLog
from caseway.model.times import NO_TIME

_TYPES = {"text": "string", "number": "float"}
_BATCH = 2**14


@dataclass(slots=True)
class Record:
    """An event, which has a time, or an object."""

    id: str
    type: str
    time: str | None
    values: list[tuple[str, Any, str | None]]
    """Name, value and, for an object's value that is not static, its time."""
    related: list[tuple[str, str]]


def _declared(column: pa.Array) -> str:
    return _TYPES.get(type_of(column), type_of(column))


def event_types(log: ObjectLog) -> dict[str, dict[str, str]]:
    """For each activity, its attributes' types."""
    types: dict[str, dict[str, str]] = {activity: {} for activity in log.activities}
    for name, column in log.attributes.items():
        for code in np.unique(log.activity[columns.known(column)]):
            types[log.activities[code]][name] = _declared(column)
    return types


def object_types(log: ObjectLog) -> dict[str, dict[str, str]]:
    return {
        kind: {h.name: _declared(h.values) for h in log.histories_of(kind)}
        for kind in log.object_types
    }


def _plain(column: pa.Array) -> list[Any]:
    if pa.types.is_floating(column.type) and not pc.all(pc.is_finite(column)).as_py():
        return [v if v is None or np.isfinite(v) else str(v) for v in column.to_pylist()]
    return (as_text(column) if type_of(column) in ("time", "text") else column).to_pylist()


def _relate(log: ObjectLog, links: Links, records: list[Record], start: int) -> None:
    rows = slice(*np.searchsorted(links.source, [start, start + len(records)]))
    targets = log.object_ids.take(links.target[rows]).to_pylist()
    sources, qualifiers = (links.source[rows] - start).tolist(), links.qualifier[rows].tolist()
    for source, target, qualifier in zip(sources, targets, qualifiers, strict=True):
        records[source].related.append((target, links.qualifiers[qualifier]))


def events(log: ObjectLog) -> Iterator[Record]:
    for start in range(0, log.n_events, _BATCH):
        progress.report(start / log.n_events, "Writing events")
        rows = slice(start, start + _BATCH)
        times = iso_text(log.time[rows], log.offset[rows]).to_pylist()
        named = zip(
            log.event_ids[rows].to_pylist(), log.activity[rows].tolist(), times, strict=True
        )
        records = [Record(name, log.activities[code], time, [], []) for name, code, time in named]
        for name, column in log.attributes.items():
            for record, value in zip(records, _plain(column[rows]), strict=True):
                if value is not None:
                    record.values.append((name, value, None))
        _relate(log, log.links, records, start)
        yield from records


def objects(log: ObjectLog) -> Iterator[Record]:
    for start in range(0, log.n_objects, _BATCH):
        progress.checkpoint()
        rows = slice(start, start + _BATCH)
        named = zip(log.object_ids[rows].to_pylist(), log.object_type[rows].tolist(), strict=True)
        records = [Record(name, log.object_types[code], None, [], []) for name, code in named]
        for history in log.histories:
            part = slice(*np.searchsorted(history.object, [start, start + _BATCH]))
            offset = np.append(log.offset, 0)[history.event[part]]
            times = iso_text(history.time[part], np.where(history.time[part] == NO_TIME, 0, offset))
            owners = (history.object[part] - start).tolist()
            for owner, value, time in zip(
                owners, _plain(history.values[part]), times.to_pylist(), strict=True
            ):
                records[owner].values.append((history.name, value, time))
        _relate(log, log.relations, records, start)
        yield from records


FROM_THE_START = "1970-01-01T00:00:00+00:00"
"""How OCEL 2.0 dates a static value."""
