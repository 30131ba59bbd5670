"""Logs small enough to check on paper."""

import numpy as np
import pyarrow as pa

from caseway.model import columns
from caseway.model.event_log import EventLog
from caseway.model.times import HOUR, NO_TIME

MONDAY = int(np.datetime64("2024-01-01", "us").astype(np.int64))


def log_of_rows(rows, attributes=None, case_attributes=None):
    """Rows are (case, activity, start, end[, resource]), times in hours after MONDAY or None."""

    def coded(position):
        values = [row[position] if position < len(row) else None for row in rows]
        codes, names = columns.encode(pa.array(values, pa.string()))
        return codes, names.to_pylist()

    def times(position):
        hours = [row[position] for row in rows]
        return np.array([NO_TIME if h is None else MONDAY + round(h * HOUR) for h in hours], int)

    (case, case_ids), (activity, activities), (resource, resources) = map(coded, (0, 1, 4))
    return EventLog.build(
        case=case,
        case_ids=case_ids,
        activity=activity,
        activities=activities,
        resource=resource,
        resources=resources,
        start=times(2),
        end=times(3),
        attributes={name: pa.array(values) for name, values in (attributes or {}).items()},
        case_attributes={k: pa.array(values) for k, values in (case_attributes or {}).items()},
    )


def log_of_traces(*traces, **attributes):
    """A case a day, an instant an hour: log_of_traces("abc", "ac")."""
    rows = [
        (f"c{case + 1}", activity, 24 * case + step, 24 * case + step)
        for case, trace in enumerate(traces)
        for step, activity in enumerate(trace)
    ]
    return log_of_rows(rows, **attributes)


def traces_of(log):
    """Each case's activities, as a list of names."""
    names = [log.activities[code] for code in log.activity]
    return [names[a:b] for a, b in zip(log.case_offsets[:-1], log.case_offsets[1:], strict=True)]


def content_of(log):
    """Everything that a log holds as plain values, for telling whether two logs are equal."""

    def named(codes, names):
        return [names[code] if code >= 0 else None for code in codes]

    def typed(table):
        filled = {name: c for name, c in table.items() if c.null_count < len(c)}
        return {name: (str(c.type), c.to_pylist()) for name, c in filled.items()}

    return {
        "case": log.case_ids.take(log.case).to_pylist(),
        "activity": named(log.activity, log.activities),
        "resource": named(log.resource, log.resources),
        "lifecycle": named(log.lifecycle, log.lifecycles),
        "start": (log.start.tolist(), (log.start_offset * log.timed).tolist()),
        "end": (log.end.tolist(), (log.end_offset * log.timed).tolist()),
        "attributes": typed(log.attributes),
        "case_attributes": typed(log.case_attributes),
    }
