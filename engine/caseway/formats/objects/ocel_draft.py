"""An OCEL file's content as it is read, and its way into the model."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from caseway.errors import CasewayError
from caseway.formats.logs.rejects import Rejects
from caseway.formats.logs.table_cells import not_a_time
from caseway.formats.objects import linking
from caseway.formats.options import ImportOptions
from caseway.formats.refusals import NeedsChoice, check_row_count, quoted
from caseway.formats.tables import values as typing
from caseway.formats.tables.times import parse_times
from caseway.model import columns
from caseway.model.object_log import NO_EVENT, History, Links, ObjectLog
from caseway.model.times import DAY, NO_TIME

_REAL = ("float", "real", "double")


class Draft:
    """Readers append to its lists. Identifiers are text, and values whatever the file has."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.events: list[tuple[Any, Any, Any]] = []
        """Identifier, activity and time."""
        self.event_values: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        self.object_types: dict[str, str] = {}
        self.changes: dict[tuple[str, str], list[tuple[str, Any, Any]]] = defaultdict(list)
        """By object type and attribute: object, time and value."""
        self.links: list[tuple[Any, Any, Any]] = []
        """Event, object and qualifier."""
        self.relations: list[tuple[Any, Any, Any]] = []
        self.declared: dict[tuple[str | None, str], str] = {}
        """The type that the file gives an attribute of an object type, or of events (None)."""

    def add_object(self, identifier: Any, object_type: Any) -> tuple[str, str]:
        if identifier in (None, "") or object_type in (None, ""):
            lacking = (
                f"object {quoted(identifier)} has no type" if identifier else "an object has no id"
            )
            raise CasewayError(f"{self.file}: {lacking}.")
        identifier, object_type = str(identifier), str(object_type)
        if (known := self.object_types.setdefault(identifier, object_type)) != object_type:
            raise CasewayError(
                f"{self.file}: object {quoted(identifier)} is declared both as {quoted(known)} "
                f"and as {quoted(object_type)}. Give each object an identifier of its own."
            )
        return identifier, object_type

    def finish(self, options: ImportOptions) -> ObjectLog:
        check_row_count(self.file, len(self.events))
        ids, activities, stamps = (_texts(self.events, place) for place in range(3))
        times = parse_times(stamps, options, f"{self.file}, event times")
        rejects = Rejects(len(ids), lambda rows: [(self.file, _place(ids, row)) for row in rows])
        rejects.add(times.bad, "", lambda row: not_a_time(stamps[row]))
        linking.reject_bad_events(rejects, ids, activities, times)
        rejects.settle(options.skip_bad_rows)
        good, number = np.flatnonzero(~rejects.mask), linking.renumbering(rejects)
        object_ids = pa.array(list(self.object_types), pa.string())
        object_type, type_names = columns.encode(pa.array(self.object_types.values(), pa.string()))
        activity, names = columns.encode(activities.take(good))
        attributes = {}
        for name, entries in self.event_values.items():
            rows = np.full(len(ids) + 1, -1)
            rows[linking.positions(_texts(entries, 0), ids)[::-1]] = np.arange(len(entries))[::-1]
            column = _typed(
                [value for _, value in entries], name, self.declared.get((None, name)), options
            )
            attributes[name] = columns.take(column, rows[good])
        first = min(times.utc[good].min(initial=DAY), DAY)
        return ObjectLog.build(
            event_ids=ids.take(good),
            activity=activity,
            activities=names.to_pylist(),
            time=times.utc[good],
            offset=times.offset[good],
            attributes={k: v for k, v in attributes.items() if k not in options.ignore},
            object_ids=object_ids,
            object_type=object_type,
            object_types=type_names.to_pylist(),
            links=self._resolved(self.links, "link", ids, number, object_ids),
            relations=self._resolved(self.relations, "relation", object_ids, None, object_ids),
            histories=[
                self._history(key, object_ids, first, options)
                for key in self.changes
                if key[1] not in options.ignore
            ],
        )

    def _resolved(
        self,
        rows: list[Any],
        noun: str,
        sources: pa.Array,
        number: np.ndarray | None,
        objects: pa.Array,
    ) -> Links:
        starts, ends, qualifiers = (_texts(rows, place) for place in range(3))
        source, target = linking.positions(starts, sources), linking.positions(ends, objects)
        owners = "objects" if number is None else "events"
        linking.warn_of_undeclared(self.file, ends.filter(target < 0), noun, "objects")
        linking.warn_of_undeclared(
            self.file, starts.filter((source < 0) & (target >= 0)), noun, owners
        )
        return linking.qualified_links(
            source if number is None else number[source], target, qualifiers
        )

    def _history(
        self, key: tuple[str, str], object_ids: pa.Array, first: int, options: ImportOptions
    ) -> History:
        entries = self.changes[key]
        objects, stamps = _texts(entries, 0), _texts(entries, 1)
        times = parse_times(stamps, options, f"{self.file}, attribute {key[1]}")
        for row in np.flatnonzero(times.bad).tolist():
            if stamps[row].as_py() != "0":
                raise CasewayError(
                    f"{self.file}, object {quoted(objects[row])}, attribute {key[1]}: "
                    f"{not_a_time(stamps[row])}."
                )
        # The standard dates first values to 1970, which writers shift by their own zone.
        time = np.where(times.utc < first, NO_TIME, times.utc)
        values = _typed([entry[2] for entry in entries], key[1], self.declared.get(key), options)
        history = History(
            *key, linking.positions(objects, object_ids), time, np.full(len(time), NO_EVENT), values
        )
        return history.keep(np.flatnonzero(columns.known(values) | (time != NO_TIME)))


def _place(ids: pa.Array, row: int) -> str:
    return f"event {ids[row].as_py() or f'number {row + 1}'}"


def _texts(rows: Iterable[tuple[Any, ...]], place: int) -> pa.Array:
    return _as_text([row[place] or (None if row[place] == "" else row[place]) for row in rows])


def _as_text(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        return pa.array(map(_spelled, values), pa.string())


def _spelled(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def _typed(values: list[Any], name: str, declared: str | None, options: ImportOptions) -> pa.Array:
    """Writers declare types loosely and quote numbers, so the values have the last word."""
    declared = (declared or "").lower()
    kinds = set(map(type, values)) - {type(None)}
    are_flags = declared.startswith("bool") and all(value in (0, 1, None) for value in values)
    if kinds <= {int, float} and not are_flags:
        is_whole = kinds == {int} and declared not in _REAL
        # Integers too long for their type are identifiers, and stay text.
        with suppress(pa.ArrowInvalid, OverflowError):
            return columns.attribute_column(
                pa.array(values, pa.int64() if is_whole else pa.float64())
            )
    texts = _as_text([None if value in ("null", "") else value for value in values])
    codes, distinct = columns.encode(texts)
    kind = "number" if declared in _REAL else "boolean" if declared.startswith("bool") else None
    for wanted in filter(None, (kind, typing.guess_type(distinct, name).type)):
        if wanted == "time":
            try:
                return columns.take(parse_times(distinct, options, name).to_arrow(), codes)
            except NeedsChoice:
                break
        if wanted != "text":
            converted, bad = typing.converted(distinct, wanted, None)
            if not bad.any():
                return columns.take(converted, codes)
    return columns.text_column(codes, distinct)
