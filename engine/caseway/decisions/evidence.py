"""The rows behind a decision, as a view lists them."""

from collections.abc import Sequence

import pyarrow as pa

from caseway.decisions.inputs.sites import Outcomes
from caseway.model import columns
from caseway.model.object_log import ObjectLog
from caseway.model.times import NO_TIME, to_local


def evidence_rows(
    log: ObjectLog, outcomes: Outcomes, inputs: Sequence[tuple[str, pa.Array]], expected: pa.Array
) -> pa.Table:
    events = outcomes.moments.event
    local = to_local(log.time[events], log.offset[events])
    named = [
        ("Object", columns.take(log.object_ids, outcomes.subject)),
        ("Event", log.event_ids.take(events)),
        ("Activity", columns.text_column(log.activity[events], log.activities)),
        ("Time", pa.array(local, pa.timestamp("us"), mask=local == NO_TIME)),
        *inputs,
        ("Logged", outcomes.values),
        ("Expected", expected),
    ]
    return pa.table([values for _, values in named], [name for name, _ in named])
