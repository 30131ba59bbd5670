"""OCEL as JSON: versions 1.0 and 2.0 in, 2.0 out."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any

from caseway import progress
from caseway.errors import CasewayError
from caseway.formats import streams
from caseway.formats.objects import ocel_records
from caseway.formats.objects.ocel_draft import Draft
from caseway.formats.objects.ocel_records import FROM_THE_START, Record
from caseway.formats.options import ImportOptions
from caseway.formats.xml import refuse_web_page
from caseway.model.object_log import ObjectLog

_MARK = re.compile(r"\s*(.?)\s*", re.S)


class _Cursor:
    """Decodes a large list or map a member at a time, which takes a fifth of the memory."""

    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self._decode = json.JSONDecoder().raw_decode

    def mark(self, expected: str) -> str:
        found = _MARK.match(self.text, self.position)
        assert found
        if not found[1] or found[1] not in expected:
            wanted = " or ".join(map(repr, expected))
            raise json.JSONDecodeError(f"Expecting {wanted}", self.text, found.start(1))
        self.position = found.end()
        return found[1]

    def value(self) -> Any:
        value, self.position = self._decode(self.text, self.position)
        return value

    def members(self, visit: Callable[[str | None], None]) -> None:
        """Call `visit` with the cursor on each member, and with its key if this is a map."""
        closing = "]" if self.mark("[{") == "[" else "}"
        if self.text.startswith(closing, self.position):
            self.mark(closing)
            return
        count = 0
        while True:
            key = None
            if closing == "}":
                key = self.value()
                self.mark(":")
            visit(key)
            if not (count := count + 1) % 8192:
                progress.report(0.8 * self.position / len(self.text), "Reading events and objects")
            if self.mark("," + closing) == closing:
                return


def read(path: Path, options: ImportOptions) -> ObjectLog:
    draft = Draft(path.name)
    cursor = _Cursor(_text_of(path))
    seen = set()

    def section(name: str | None) -> None:
        def member(key: str | None) -> None:
            start = cursor.position
            entry = cursor.value()
            try:
                _SECTIONS[name](draft, entry, key)
            except (AttributeError, KeyError, TypeError):
                line = cursor.text.count("\n", 0, start) + 1
                raise CasewayError(
                    f"{path.name}, line {line}: an entry of '{name}' is not shaped as OCEL asks."
                ) from None

        seen.add(name)
        if name in _SECTIONS and not cursor.text.startswith("null", cursor.position):
            cursor.members(member)
        else:
            cursor.value()

    try:
        cursor.members(section)
        if cursor.position < len(cursor.text):
            raise json.JSONDecodeError("Extra data", cursor.text, cursor.position)
    except json.JSONDecodeError as error:
        cut_short = error.msg.startswith("Unterminated") or not cursor.text[error.pos :].strip()
        cause = "the file ends early and is probably truncated" if cut_short else "not valid JSON"
        raise CasewayError(
            f"{path.name}, line {error.lineno}, column {error.colno}: {cause} ({error.msg})."
        ) from None
    except (RecursionError, ValueError) as error:
        raise CasewayError(f"{path.name} cannot be read as JSON: {error}.") from None
    if seen.isdisjoint({"events", "ocel:events"}):
        raise CasewayError(f"{path.name} is not an OCEL log: it has no 'events' or 'ocel:events'.")
    cursor.text = ""
    return draft.finish(options)


def _text_of(path: Path) -> str:
    content = streams.read_bytes(path)
    refuse_web_page(path.name, content)
    if not content.strip():
        raise CasewayError(f"{path.name} is empty.")
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CasewayError(f"{path.name}, line {line}: not UTF-8. Save it as UTF-8.") from None


def _event(draft: Draft, event: dict[str, Any], _: str | None) -> None:
    name = event.get("id")
    draft.events.append((name, event.get("type"), event.get("time")))
    for attribute in event.get("attributes") or ():
        draft.event_values[str(attribute["name"])].append((name, attribute.get("value")))
    for link in event.get("relationships") or ():
        draft.links.append((name, link["objectId"], link.get("qualifier")))


def _object(draft: Draft, entry: dict[str, Any], _: str | None) -> None:
    name, kind = draft.add_object(entry.get("id"), entry.get("type"))
    for attribute in entry.get("attributes") or ():
        change = (name, attribute.get("time"), attribute.get("value"))
        draft.changes[kind, str(attribute["name"])].append(change)
    for link in entry.get("relationships") or ():
        draft.relations.append((name, link["objectId"], link.get("qualifier")))


def _declare(draft: Draft, owner: str | None, entry: dict[str, Any]) -> None:
    for attribute in entry.get("attributes") or ():
        draft.declared[owner, attribute["name"]] = str(attribute.get("type"))


def _old_event(draft: Draft, event: dict[str, Any], key: str | None) -> None:
    name = event.get("ocel:id", key)
    draft.events.append((name, event.get("ocel:activity"), event.get("ocel:timestamp")))
    for attribute, value in (event.get("ocel:vmap") or {}).items():
        draft.event_values[attribute].append((name, value))
    # pm4py adds the qualifiers of OCEL 2.0 to this layout.
    typed = [(e["ocel:oid"], e.get("ocel:qualifier")) for e in event.get("ocel:typedOmap") or ()]
    plain = [(target, None) for target in event.get("ocel:omap") or ()]
    qualified = {target for target, _ in typed}
    draft.links += [
        (name, to, role) for to, role in typed + [p for p in plain if p[0] not in qualified]
    ]


def _old_object(draft: Draft, entry: dict[str, Any], key: str | None) -> None:
    name, kind = draft.add_object(entry.get("ocel:id", key), entry.get("ocel:type"))
    for attribute, value in (entry.get("ocel:ovmap") or {}).items():
        draft.changes[kind, attribute].append((name, None, value))
    for link in entry.get("ocel:o2o") or ():
        draft.relations.append((name, link["ocel:oid"], link.get("ocel:qualifier")))


def _old_change(draft: Draft, entry: dict[str, Any], _: str | None) -> None:
    name, kind = draft.add_object(entry["ocel:oid"], entry["ocel:type"])
    field = entry["ocel:field"]
    draft.changes[kind, field].append((name, entry["ocel:timestamp"], entry.get(field)))


_SECTIONS: dict[str | None, Callable[[Draft, Any, str | None], None]] = {
    "events": _event,
    "objects": _object,
    "eventTypes": lambda draft, entry, _: _declare(draft, None, entry),
    "objectTypes": lambda draft, entry, _: _declare(draft, entry["name"], entry),
    "ocel:events": _old_event,
    "ocel:objects": _old_object,
    "ocel:objectChanges": _old_change,
}


def write(log: ObjectLog, path: Path) -> None:
    def types(declared: dict[str, dict[str, str]]) -> Iterable[dict[str, Any]]:
        for name, attributes in declared.items():
            yield {
                "name": name,
                "attributes": [{"name": n, "type": t} for n, t in attributes.items()],
            }

    with streams.writing(path) as file:
        _write_list(file, '{"objectTypes"', types(ocel_records.object_types(log)))
        _write_list(file, ',\n"eventTypes"', types(ocel_records.event_types(log)))
        _write_list(file, ',\n"objects"', map(_entry, ocel_records.objects(log)))
        _write_list(file, ',\n"events"', map(_entry, ocel_records.events(log)))
        file.write(b"}\n")


def _entry(record: Record) -> dict[str, Any]:
    entry: dict[str, Any] = {"id": record.id, "type": record.type}
    if record.time:
        entry["time"] = record.time
        entry["attributes"] = [{"name": name, "value": value} for name, value, _ in record.values]
    else:
        entry["attributes"] = [
            {
                "name": name,
                "time": time or FROM_THE_START,
                "value": "null" if value is None else value,
            }
            for name, value, time in record.values
        ]
    entry["relationships"] = [{"objectId": to, "qualifier": role} for to, role in record.related]
    return entry


def _write_list(file: IO[bytes], opening: str, entries: Iterable[dict[str, Any]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    file.write(f"{opening}: [".encode())
    for number, entry in enumerate(entries):
        file.write(f"{',' * bool(number)}\n{encode(entry)}".encode())
    file.write(b"\n]")
