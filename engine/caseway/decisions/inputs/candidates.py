"""Everything that a decision could have depended on, the most likely first."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from caseway import progress
from caseway.decisions.inputs.reading import Attribute, Reader, Reading
from caseway.decisions.inputs.routes import Moments, Reach
from caseway.decisions.rules.features import Feature
from caseway.model import columns
from caseway.model.decision_model import COUNT, Site, Source, Step

_MOST_PAIRS = 2_000_000
_MOST_REMOTE = 30
"""Objects per row that a second step may reach."""
_MOST_ANY_VALUES = 8

Route = tuple[Step, ...]


@dataclass(eq=False)
class Candidate:
    reading: Reading
    feature: Feature
    twins: list[Source] = field(default_factory=list)
    """Less preferred sources with the very same values."""
    usable: bool = True
    """False for a quirk of the recording, which is only ever named as an equivalent."""

    @property
    def source(self) -> Source:
        return self.reading.source


def candidates(
    reader: Reader, site: Site, moments: Moments, unusable: Collection[Attribute]
) -> list[Candidate]:
    """The inputs that vary over these rows."""
    whole, partial = routes(reader, site, moments)
    readings = []
    for route, reach in whole.items():
        progress.checkpoint()
        for sources in _sources(reader, site, moments, route, reach):
            if (sources[0].object_type, sources[0].attribute) not in unusable:
                readings += reader.read_along(sources, moments, reach)
    # Of attributes written together, the later column tends to follow from the earlier.
    readings.reverse()
    readings.sort(key=lambda reading: _preference(reading, moments))
    quirks = [
        reader.read_along([Source(COUNT, reach.object_type, route, COUNT)], moments, reach)[0]
        for route, reach in partial.items()
    ]
    found: dict[tuple[bytes, str], Candidate] = {}
    for reading in readings + quirks:
        feature = Feature.of(reading.values)
        if feature.size + feature.has_missing > 1:
            levels = feature.levels.tobytes().hex() if feature.numeric else repr(feature.levels)
            key = (feature.codes.tobytes(), levels)
            if key in found:
                found[key].twins.append(reading.source)
            else:
                found[key] = Candidate(reading, feature, usable=reading not in quirks)
    return list(found.values())


def _preference(reading: Reading, moments: Moments) -> tuple[float, ...]:
    """Recorded before missing, others before the output's own past, and recent before old."""
    dated = reading.written >= 0
    age = (moments.event - reading.written)[dated].mean() if dated.any() else np.inf
    gaps = reading.values.null_count > 0.25 * len(moments)
    source = reading.source
    return source.previous, gaps, age, bool(source.aggregate), len(source.route)


def _sources(
    reader: Reader, site: Site, moments: Moments, route: Route, reach: Reach
) -> Iterator[list[Source]]:
    kind = reach.object_type
    if not route:
        for name, column in reader.log.attributes.items():
            if (None, name) != (site.object_type, site.attribute):
                is_absent = column.take(moments.event).null_count == len(moments)
                yield [Source(name, None, earlier=is_absent)]
    elif not (route[-1].kind == "met" and _is_shared(reach)):
        yield [Source(COUNT, kind, route, COUNT)]
    for history in reader.log.histories_of(kind):
        name, values = history.name, history.values
        if reach.leads_to_one:
            is_output = not route and not site.routing and name == site.attribute
            yield [Source(name, kind, route, previous=is_output)]
        elif columns.is_number(values):
            yield [Source(name, kind, route, how) for how in ("max", "min", "sum")]
        elif pa.types.is_boolean(values.type):
            yield [Source(name, kind, route, "any", value) for value in (False, True)]
        elif columns.is_text(values) and len(values.dictionary) <= _MOST_ANY_VALUES:
            yield [
                Source(name, kind, route, "any", v) for v in sorted(values.dictionary.to_pylist())
            ]


def _is_shared(reach: Reach) -> bool:
    """How many employees an order has met only says how far it has come."""
    return len(reach.object) > 4 * len(np.unique(reach.object, return_counts=True)[0])


def routes(
    reader: Reader, site: Site, moments: Moments
) -> tuple[dict[Route, Reach], dict[Route, Reach]]:
    """Routes of up to two steps that reach different objects, and those that only reach fewer."""
    router = reader.router
    own = router.follow((), moments)
    found: dict[Route, Reach] = {(): own}
    partial: dict[Route, Reach] = {}

    def extend(route: Route, start: Reach, step: Step, only_to_one: bool, most: int) -> None:
        if router.size(start, step, moments) > most:
            return
        reach = router.step(start, step, moments)
        if not len(reach.row) or (only_to_one and not reach.leads_to_one):
            return
        for known, other in list(found.items()):
            if known and other.object_type == reach.object_type:
                if np.array_equal(other.keys, reach.keys):
                    return
                if other.leads_to_one and reach.leads_to_one:
                    if _within(reach, other):
                        partial[(*route, step)] = reach
                        return
                    if _within(other, reach):
                        partial[known] = found.pop(known)
        found[(*route, step)] = reach

    for step in router.object_steps(site.object_type) if site.object_type else []:
        extend((), own, step, False, _MOST_PAIRS)
    for step in router.event_steps(reader.log.activities.index(site.activity)):
        extend((), own, step, step.object_type == site.object_type, _MOST_PAIRS)
    near = {reach.object_type for reach in found.values()}
    for route, start in list(found.items())[1:]:
        for step in router.object_steps(route[-1].object_type):
            is_near, declared = step.object_type in near, step.kind != "met"
            if start.leads_to_one and (declared or not is_near):
                extend(route, start, step, is_near, _MOST_REMOTE * len(moments))
            elif declared and not is_near:
                extend(route, start, step, False, len(start.row))
    return found, partial


def _within(part: Reach, whole: Reach) -> bool:
    positions = np.minimum(np.searchsorted(whole.keys, part.keys), len(whole.keys) - 1)
    return bool((whole.keys[positions] == part.keys).all())
