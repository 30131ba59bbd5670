"""The places where a log may take a decision, with what was decided each time."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from caseway.decisions.inputs.reading import Reader
from caseway.decisions.inputs.routes import Moments
from caseway.model import columns
from caseway.model.decision_model import NEXT_ACTIVITY, NO_NEXT_ACTIVITY, Site
from caseway.model.object_log import ObjectLog


@dataclass(frozen=True, eq=False)
class Outcomes:
    site: Site
    moments: Moments
    values: pa.Array
    subject: np.ndarray
    """The object that each row is about, or -1."""


def writing_sites(reader: Reader, left_out: Collection[tuple[str | None, str]]) -> Iterator[Site]:
    """Each attribute with each activity that writes it, in the order of the log's columns."""
    log = reader.log
    for (object_type, name), timeline in reader.timelines.items():
        if (object_type, name) not in left_out:
            for code in np.flatnonzero(np.bincount(timeline.writing_activity + 1)[1:]):
                yield Site(log.activities[code], name, object_type)
    for name, values in log.attributes.items():
        if (None, name) not in left_out:
            for code in np.flatnonzero(np.bincount(log.activity[columns.known(values)])):
                yield Site(log.activities[code], name, None)


def routing_sites(log: ObjectLog) -> Iterator[Site]:
    """Each activity with the object types whose own path it lies on.

    A customer or an employee that passes through an activity far more often than an order does
    merely interleaves the orders' paths.
    """
    paths = [_Paths(log, code) for code in range(len(log.object_types))]
    for code, activity in enumerate(log.activities):
        involved = [path for path in paths if path.objects_with[code]]
        for path in involved:
            if path.repeats[code] <= 1.25 * min(other.repeats[code] for other in involved):
                parallel = path.parallel_to(code)
                if code not in parallel:
                    names = tuple(log.activities[other] for other in parallel)
                    yield Site(activity, NEXT_ACTIVITY, path.name, routing=True, parallel=names)


class _Paths:
    """How the objects of one type move between activities."""

    def __init__(self, log: ObjectLog, type_code: int) -> None:
        self.name = log.object_types[type_code]
        self._words = [activity.lower().split() for activity in log.activities]
        rows, size = log.trace_rows(type_code), len(log.activities)
        activity, objects = log.activity[log.trace_events[rows]], log.trace_objects[rows]
        follows = (activity[:-1].astype(np.int64) * size + activity[1:])[
            objects[1:] == objects[:-1]
        ]
        pairs, counts = np.unique(follows, return_counts=True)
        self.successors: dict[int, dict[int, int]] = {}
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            self.successors.setdefault(pair // size, {})[pair % size] = count
        visits = np.unique(activity.astype(np.int64) << 32 | objects, return_counts=True)[0]
        self.objects_with = np.bincount(visits >> 32, minlength=size)
        self._visitors = np.split(visits & 0xFFFFFFFF, np.cumsum(self.objects_with)[:-1])
        self.repeats = np.bincount(activity, minlength=size) / np.maximum(self.objects_with, 1)

    def parallel_to(self, activity: int) -> list[int]:
        """The activities around this one that happen once, before or after another as it falls."""
        counts = self.successors.get(activity, {})
        words = Counter(word for other in counts for word in set(self._words[other]))

        def rank(other: int) -> tuple[int, ...]:
            # Of two that always go together, the one named like the other choices is the choice.
            alike = sum(words[word] - 1 for word in set(self._words[other]))
            return -self.objects_with[other], other == activity, alike, counts.get(other, 0)

        around = sorted({activity, *counts}, key=rank)
        parallel: list[int] = []
        for other in around:
            partners = [a for a in around if a != other and a not in parallel]
            if self.repeats[other] <= 1.02 and any(self._accompanies(other, a) for a in partners):
                parallel.append(other)
        return sorted(parallel)

    def _accompanies(self, first: int, second: int) -> bool:
        """Whether nearly every object that does the second does the first, in either order."""
        orders = [
            self.successors.get(a, {}).get(b, 0) for a, b in ((first, second), (second, first))
        ]
        if min(orders) < max(2, 0.02 * self.objects_with[second]):
            return False
        return bool(np.isin(self._visitors[second], self._visitors[first]).mean() >= 0.95)


def outcomes(reader: Reader, site: Site) -> Outcomes:
    """The rows of a site that have an outcome."""
    log, activity = reader.log, reader.log.activities.index(site.activity)
    if site.routing:
        events, objects, values = _next_activities(log, site, activity)
    elif site.object_type is None:
        events = np.flatnonzero(log.activity == activity)
        objects, values = np.full(len(events), -1), log.attributes[site.attribute].take(events)
    else:
        timeline = reader.timelines[site.object_type, site.attribute]
        rows = timeline.writes(activity, site.shift)
        events, objects = timeline.writer[rows], timeline.history.object[rows]
        values = timeline.history.values.take(rows)
    known = np.flatnonzero(columns.known(values))
    moments = Moments(events[known], objects[known], site.object_type)
    return Outcomes(site, moments, columns.take(values, known), reader.subjects(moments))


def _next_activities(
    log: ObjectLog, site: Site, activity: int
) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    rows = log.trace_rows(log.type_code(site.object_type or ""))
    events, objects = log.trace_events[rows], log.trace_objects[rows]
    counts = np.array([name not in site.parallel for name in log.activities])[log.activity[events]]
    events, objects = events[counts], objects[counts]
    done = log.activity[events]
    here = np.flatnonzero(done == activity)
    goes_on = np.append(objects, -1)[here + 1] == objects[here]
    following = np.where(goes_on, np.append(done, 0)[here + 1], len(log.activities))
    names = [*log.activities, NO_NEXT_ACTIVITY]
    return events[here], objects[here], columns.text_column(following, names)
