"""OCEL as XML: versions 1.0 and 2.0 in, 2.0 out."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lxml import etree

from caseway.errors import CasewayError
from caseway.formats import streams, xml
from caseway.formats.objects import ocel_records
from caseway.formats.objects.ocel_draft import Draft
from caseway.formats.objects.ocel_records import FROM_THE_START, Record
from caseway.formats.options import ImportOptions
from caseway.model.object_log import ObjectLog

_SIGNS = re.compile(rb"<(\w+:)?(object-types|event-types|events|objects)[\s/>]")


def claims(path: Path) -> bool:
    # Without the zero bytes, UTF-16 reads like ASCII.
    return bool(_SIGNS.search(streams.head(path).replace(b"\0", b"")))


def read(path: Path, options: ImportOptions) -> ObjectLog:
    draft, has_events = Draft(path.name), False
    for element in xml.elements(path, ("event", "object", "event-type", "object-type", "events")):
        name, parent = xml.local_name(element), element.getparent()
        if name == "events":
            has_events = True
        elif name.endswith("-type"):
            owner = element.get("name") if name == "object-type" else None
            for attribute in element.iter("{*}attribute"):
                draft.declared[owner, attribute.get("name")] = attribute.get("type")
        elif parent is not None and element.get("object-id") is None:
            if element.get("id") is None and element.get("type") is None:
                _old_entry(draft, element, name == "event")
            else:
                _entry(draft, element, name == "event")
            element.clear()
            del parent[: parent.index(element)]
    if not has_events:
        raise CasewayError(f"{path.name} is not an OCEL log: it has no <events>.")
    return draft.finish(options)


def _entry(draft: Draft, element: Any, is_event: bool) -> None:
    name, kind = element.get("id"), element.get("type")
    if is_event:
        draft.events.append((name, kind, element.get("time")))
    else:
        draft.add_object(name, kind)
    links = draft.links if is_event else draft.relations
    for group in element:
        if not group.tag.endswith("attributes"):
            links += [(name, link.get("object-id"), link.get("qualifier")) for link in group]
            continue
        for child in group:
            attribute = child.get("name", "")
            if is_event:
                draft.event_values[attribute].append((name, child.text))
            else:
                draft.changes[kind, attribute].append((name, child.get("time"), child.text))


def _old_entry(draft: Draft, element: Any, is_event: bool) -> None:
    fields = {child.get("key", "").removeprefix("ocel:"): child for child in element}

    def field(key: str) -> str | None:
        return fields[key].get("value") if key in fields else None

    name, owner = field("id"), None
    if is_event:
        draft.events.append((name, field("activity"), field("timestamp")))
        draft.links += [(name, link.get("value"), None) for link in fields.get("omap", ())]
    else:
        name, owner = draft.add_object(name, field("type"))
    for child in fields.get("vmap" if is_event else "ovmap", ()):
        attribute, value = child.get("key", ""), child.get("value")
        draft.declared[owner, attribute] = xml.local_name(child)
        if owner is None:
            draft.event_values[attribute].append((name, value))
        else:
            draft.changes[owner, attribute].append((name or "", None, value))


def write(log: ObjectLog, path: Path) -> None:
    sections = {
        "object-types": itertools.starmap(
            _type("object-type"), ocel_records.object_types(log).items()
        ),
        "event-types": itertools.starmap(
            _type("event-type"), ocel_records.event_types(log).items()
        ),
        "objects": map(_element, ocel_records.objects(log)),
        "events": map(_element, ocel_records.events(log)),
    }
    with streams.writing(path) as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<log>\n')
        for tag, elements in sections.items():
            file.write(f"<{tag}>\n".encode())
            file.writelines(_serialised(elements, path))
            file.write(f"</{tag}>\n".encode())
        file.write(b"</log>\n")


def _serialised(elements: Iterable[Any], path: Path) -> Iterable[bytes]:
    try:
        for element in elements:
            yield etree.tostring(element, encoding="UTF-8") + b"\n"
    except ValueError:
        raise CasewayError(
            f"Cannot write {path.name}: the log has a control character, which XML cannot hold. "
            "Use .json or .sqlite."
        ) from None


def _type(tag: str) -> Any:
    def declaration(name: str, attributes: dict[str, str]) -> Any:
        element = etree.Element(tag, name=name)
        group = etree.SubElement(element, "attributes")
        for attribute, kind in attributes.items():
            etree.SubElement(group, "attribute", name=attribute, type=kind)
        return element

    return declaration


def _element(record: Record) -> Any:
    element = etree.Element("event" if record.time else "object", id=record.id, type=record.type)
    if record.time:
        element.set("time", record.time)
    group = etree.SubElement(element, "attributes")
    for name, value, time in record.values:
        attribute = etree.SubElement(group, "attribute", name=name)
        if not record.time:
            attribute.set("time", time or FROM_THE_START)
        text = "null" if value is None else str(value)
        attribute.text = text.lower() if isinstance(value, bool) else text
    group = etree.SubElement(element, "objects")
    for target, qualifier in record.related:
        etree.SubElement(group, "relationship", {"object-id": target, "qualifier": qualifier})
    return element
