"""A log as the batches of columns that the three OCEL 2.0 writers share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caseway import progress
from caseway.formats.tables.times import iso_text
from caseway.formats.tables.values import type_of
from caseway.model import columns, segments
from caseway.model.object_log import Links, ObjectLog
from caseway.model.times import NO_TIME

FROM_THE_START = "1970-01-01T00:00:00+00:00"
"""How OCEL 2.0 dates a static value."""
_TYPES = {"text": "string", "number": "float"}
_BATCH = 2**14


@dataclass(frozen=True)
class Values:
    """What the records of a batch have of one attribute."""

    name: str
    owners: np.ndarray
    cells: pa.Array
    times: pa.Array | None
    """Only objects' values have times, and these are null where they are static."""


@dataclass(frozen=True)
class Records:
    """A batch of events, which have times, or of objects. An *owner* is a row of the batch."""

    ids: pa.Array
    types: pa.Array
    times: pa.Array | None
    values: list[Values]
    link_owners: np.ndarray
    linked: pa.Array
    qualifiers: pa.Array

    def listed(self, parts: Sequence[tuple[np.ndarray, pa.Array]], separator: str) -> pa.Array:
        """For each record, the texts that it owns, joined."""
        owners = np.concatenate([np.empty(0, int), *(owners for owners, _ in parts)])
        texts = pa.chunked_array([texts for _, texts in parts], pa.string()).combine_chunks()
        offsets = segments.offsets_of(np.bincount(owners, minlength=len(self.ids)))
        lists = pa.ListArray.from_arrays(offsets, texts.take(np.argsort(owners, kind="stable")))
        return pc.binary_join(lists, separator)


def concatenated(*texts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*texts, "")


def _declared(column: pa.Array) -> str:
    return _TYPES.get(type_of(column), type_of(column))


def event_types(log: ObjectLog) -> dict[str, dict[str, str]]:
    """For each activity, its attributes' types."""
    types: dict[str, dict[str, str]] = {activity: {} for activity in log.activities}
    for name, column in log.attributes.items():
        for code in np.flatnonzero(np.bincount(log.activity[columns.known(column)])):
            types[log.activities[code]][name] = _declared(column)
    return types


def object_types(log: ObjectLog) -> dict[str, dict[str, str]]:
    return {
        kind: {h.name: _declared(h.values) for h in log.histories_of(kind)}
        for kind in log.object_types
    }


def _within(owners: np.ndarray, start: int) -> slice:
    # In the owners' own type, or NumPy would first convert them all.
    return slice(*owners.searchsorted(np.array([start, start + _BATCH], owners.dtype)))


def _links(log: ObjectLog, links: Links, start: int) -> tuple[np.ndarray, pa.Array, pa.Array]:
    rows = _within(links.source, start)
    qualifiers = pa.array(links.qualifiers, pa.string()).take(links.qualifier[rows])
    return links.source[rows] - start, log.object_ids.take(links.target[rows]), qualifiers


def events(log: ObjectLog) -> Iterator[Records]:
    activities = pa.array(log.activities, pa.string())
    for start in range(0, log.n_events, _BATCH):
        progress.report((log.n_objects + start) / (log.n_objects + log.n_events), "Writing events")
        rows = slice(start, start + _BATCH)
        values = [
            Values(name, np.flatnonzero(columns.known(column[rows])), cells, None)
            for name, column in log.attributes.items()
            if len(cells := column[rows].drop_null())
        ]
        times = iso_text(log.time[rows], log.offset[rows])
        types = activities.take(log.activity[rows])
        yield Records(log.event_ids[rows], types, times, values, *_links(log, log.links, start))


def objects(log: ObjectLog) -> Iterator[Records]:
    names, offsets = pa.array(log.object_types, pa.string()), np.append(log.offset, 0)
    for start in range(0, log.n_objects, _BATCH):
        progress.report(start / (log.n_objects + log.n_events), "Writing objects")
        rows, values = slice(start, start + _BATCH), []
        for history in log.histories:
            part = _within(history.object, start)
            if len(time := history.time[part]):
                times = iso_text(time, np.where(time == NO_TIME, 0, offsets[history.event[part]]))
                owners = history.object[part] - start
                values.append(Values(history.name, owners, history.values[part], times))
        types = names.take(log.object_type[rows])
        yield Records(log.object_ids[rows], types, None, values, *_links(log, log.relations, start))
